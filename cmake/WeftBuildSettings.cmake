# How every part of Weft is compiled, and the libraries that several parts use.

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(WEFT_RUNTIME_ONLY "Build only the runtime, as for another CPU" OFF)
set(WEFT_LLVM_VERSIONS "22;21;20;19;18" CACHE STRING "LLVM versions to build a plugin for, newest first")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Inside another project Weft is a tool, not a part. That project's sanitizers or C++ library would
# make a plugin that Clang cannot load, and its debug flags a slow runtime.
if(NOT PROJECT_IS_TOP_LEVEL)
  foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS
                   LINK_DIRECTORIES LINK_LIBRARIES)
    set_property(DIRECTORY PROPERTY ${property} "")
  endforeach()
  foreach(kind C CXX EXE_LINKER SHARED_LINKER MODULE_LINKER)
    set(CMAKE_${kind}_FLAGS "")
    foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
      string(TOUPPER "${configuration}" configuration)
      set(CMAKE_${kind}_FLAGS_${configuration} "")
    endforeach()
  endforeach()
  set(CMAKE_C_FLAGS "-O3 -DNDEBUG")
  set(CMAKE_CXX_FLAGS "-O3 -DNDEBUG")
  foreach(setting INTERPROCEDURAL_OPTIMIZATION UNITY_BUILD COMPILE_WARNING_AS_ERROR)
    set(CMAKE_${setting} OFF)
  endforeach()
  set(CMAKE_DEBUG_POSTFIX "")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${WEFT_WERROR}>:-Werror>)
# GCC's unique symbols cannot be made local to libweft.a.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
# g++ 12 sees an overlap in every `"text" + std::string`.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)
endif()
add_compile_definitions(WEFT_VERSION="${PROJECT_VERSION}")
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")

# The build tree is laid out as an installation, so the tools find each other in either.
# A generator expression stops multi-configuration generators from adding a folder of their own.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
if(PROJECT_SOURCE_DIR STREQUAL PROJECT_BINARY_DIR)
  message(FATAL_ERROR "Weft cannot be built in its source folder. Run: cmake -S . -B build")
endif()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/weft" DESTINATION include)

# pkg-config would describe this machine's libraries, and the runtime finds its own zstd.
if(NOT WEFT_RUNTIME_ONLY)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(WeftZstd REQUIRED IMPORTED_TARGET libzstd)
  pkg_check_modules(WeftXxhash REQUIRED libxxhash)
endif()

# Sets `variable` to the C++ sources in the given folders.
function(weft_sources variable)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Parsing the same large headers for every file would take most of the build, and of the linter's
# run. Only Clang's precompiled headers serve both.
function(weft_precompile target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND PROJECT_IS_TOP_LEVEL)
    target_precompile_headers(${target} PRIVATE ${ARGN})
  endif()
endfunction()
set(WEFT_TOOL_HEADERS <algorithm> <filesystem> <functional> <map> <memory> <optional> <span> <string>
    <unordered_map> <variant> <vector> <fmt/format.h>)
