# An old-fashioned project that knows nothing of Weft.
cmake_minimum_required(VERSION 3.5)
project(Plain C)

include(CheckFunctionExists)
check_function_exists(puts HAVE_PUTS)
if(NOT HAVE_PUTS)
  message(FATAL_ERROR "a configure check went wrong")
endif()

add_subdirectory(geometry)
add_executable(app main.c)
target_link_libraries(app geometry)
add_library(headers INTERFACE)
add_custom_target(nothing)
install(TARGETS app geometry EXPORT Plain)
install(EXPORT Plain DESTINATION lib/cmake)
