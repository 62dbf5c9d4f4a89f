cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Before, instead and after hooks for C and C++")
# Raised when a program that was linked with the last release can no longer run with this one.
set(WEFT_SOVERSION 1)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(WeftBuildSettings)
if(NOT WEFT_RUNTIME_ONLY)
  include(WeftLlvm)
endif()

add_subdirectory(common)
add_subdirectory(runtime)
if(WEFT_RUNTIME_ONLY)
  return()
endif()
add_subdirectory(pass)
add_subdirectory(codemap)
add_subdirectory(tools)
include(WeftPackage)

if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  if(BUILD_TESTING)
    add_subdirectory(test)
  endif()
endif()
