# Weaves every target of a project that knows nothing of Weft:
#
#   cmake --toolchain THIS_FILE [-DWEFT_SCOPE=...] [-DWEFT_TOOLCHAIN_FILE=YOUR_OWN] ...

# CMake reads a toolchain file again for each try_compile(), without the cache.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WEFT_TOOLCHAIN_FILE WEFT_CLANG)

# --toolchain overrides the environment's choice, which is then the one to chain to.
set(WEFT_TOOLCHAIN_FILE "$ENV{CMAKE_TOOLCHAIN_FILE}" CACHE FILEPATH "The project's own toolchain file")
if(WEFT_TOOLCHAIN_FILE)
  get_filename_component(_weft_chained "${WEFT_TOOLCHAIN_FILE}" REALPATH)
  get_filename_component(_weft_self "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
  if(NOT _weft_chained STREQUAL _weft_self)
    include("${WEFT_TOOLCHAIN_FILE}")
  endif()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/WeftWeave.cmake")
set(Weft_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "Where find_package(Weft) looks")

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# A compiler that the user chose stays, and is checked with the targets.
function(_weft_choose_compiler language variable driver)
  if(CMAKE_${language}_COMPILER OR NOT "$ENV{${variable}}" STREQUAL "")
    return()
  endif()
  if(NOT WEFT_CLANG)
    set(WEFT_CLANG "$ENV{WEFT_CLANG}")
  endif()
  _weft_clang_versions(names)
  list(TRANSFORM names PREPEND ${driver}-)
  list(APPEND names ${driver})
  if(WEFT_CLANG)
    string(REGEX REPLACE "clang(\\+\\+)?([^/]*)$" "${driver}\\2" names "${WEFT_CLANG}")
  endif()
  find_program(weft_compiler NAMES ${names} NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(NOT weft_compiler)
    list(GET names 0 wanted)
    message(FATAL_ERROR " Weft needs ${wanted}, which is not on PATH. Install it, or name another "
      "Clang with -DWEFT_CLANG=.")
  endif()
  set(CMAKE_${language}_COMPILER "${weft_compiler}" CACHE FILEPATH "The ${language} compiler")
endfunction()

function(_weft_weave_folder folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    _weft_can_weave(possible ${target})
    get_target_property(woven ${target} WEFT_WOVEN)
    if(possible AND NOT woven)
      weft_weave(${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _weft_weave_folder("${child}")
  endforeach()
endfunction()

# Deferring twice puts this after the project's own deferred calls. Configure checks stay unwoven.
function(_weft_weave_project_later)
  get_property(in_check GLOBAL PROPERTY IN_TRY_COMPILE)
  if(NOT in_check)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL cmake_language DEFER CALL _weft_weave_folder "${CMAKE_SOURCE_DIR}")
  endif()
endfunction()

cmake_policy(POP)

_weft_choose_compiler(C CC clang)
_weft_choose_compiler(CXX CXX clang++)
_weft_weave_project_later()
