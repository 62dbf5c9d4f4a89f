# weft_weave(TARGET [SCOPE term...] [LIGHT [term...]] [CALLS term...] [MODULE name] [GATE kind])
#
# Compiles the target's C and C++ with the plugin and links the runtime. Every compile-time option
# is a keyword, and one that is left out takes its value from the variable WEFT_KEY.

cmake_policy(VERSION 3.25)

function(_weft_prefix result)
  get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." REALPATH)
  set(${result} "${prefix}" PARENT_SCOPE)
endfunction()

function(_weft_clang_versions result)
  set(${result} "@WEFT_BUILT_LLVM_VERSIONS@" PARENT_SCOPE)
endfunction()

# As with CFLAGS, what the environment says at the first configuration stays for later builds.
foreach(_weft_key SCOPE LIGHT CALLS MODULE GATE)
  if(NOT DEFINED WEFT_${_weft_key} AND DEFINED ENV{WEFT_${_weft_key}})
    set(WEFT_${_weft_key} "$ENV{WEFT_${_weft_key}}" CACHE STRING "A compile-time option of Weft")
  endif()
endforeach()

# Under add_subdirectory() Weft is a part of the same build.
function(_weft_build_first target)
  if(TARGET weft_products)
    add_dependencies(${target} weft_products)
  endif()
endfunction()

function(_weft_check_compiler target language suffixes)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.(${suffixes})>*$")
  foreach(fact ID VERSION)
    get_directory_property(${fact} DIRECTORY "${folder}" DEFINITION CMAKE_${language}_COMPILER_${fact})
  endforeach()
  string(REGEX MATCH "^[0-9]+" major "${VERSION}")
  _weft_clang_versions(versions)
  if(NOT sources OR NOT ID OR (ID STREQUAL "Clang" AND major IN_LIST versions))
    return()
  endif()
  list(GET versions 0 newest)
  list(JOIN versions " or " versions)
  message(FATAL_ERROR " Weft needs Clang ${versions}, but ${target} is compiled by ${ID} ${VERSION}. "
    "Install clang-${newest} and configure a new folder with CC=clang-${newest} CXX=clang++-${newest}.")
endfunction()

# Compilers run in the build tree, so a rules file is given by its full path.
function(_weft_join_terms result terms)
  list(JOIN terms "," text)
  set(start "(^ *-? *|[,\n] *-? *)")
  string(REGEX REPLACE "${start}\"(-?)[@]" "\\1\\2@\"" text "${text}")
  string(REGEX REPLACE "${start}[@]\"([^/])" "\\1@\"${CMAKE_CURRENT_SOURCE_DIR}/\\2" text "${text}")
  string(REGEX REPLACE "${start}[@]([^/\",\n]([^,\n]*[^,\n ])?)"
    "\\1@\"${CMAKE_CURRENT_SOURCE_DIR}/\\2\"" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(_weft_add_compile_flag target flag)
  string(REPLACE ">" "$<ANGLE-R>" flag "${flag}")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flag}>")
endfunction()

# The launcher adds what is known only at build time: a digest of the rules files and the plugin
# for a compiler cache, the plugin as a dependency, and the flags that this kind of link needs.
# It goes in front of any launcher of the project's, such as ccache.
function(_weft_add_launcher target prefix kind)
  foreach(step C_${kind} CXX_${kind})
    get_property(launcher TARGET ${target} PROPERTY ${step}_LAUNCHER)
    if(NOT "--weft-launch" IN_LIST launcher)
      set_property(TARGET ${target} PROPERTY ${step}_LAUNCHER
        "${prefix}/bin/weft-cc" --weft-launch ${launcher})
    endif()
  endforeach()
endfunction()

# Sets `result` to the RULE_LAUNCH_COMPILE that applies to the target.
function(_weft_compile_rule result target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_property(rule TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE)
  while(NOT rule AND folder)
    get_property(rule DIRECTORY "${folder}" PROPERTY RULE_LAUNCH_COMPILE)
    get_directory_property(folder DIRECTORY "${folder}" PARENT_DIRECTORY)
  endwhile()
  if(NOT rule)
    get_property(rule GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  endif()
  set(${result} "${rule}" PARENT_SCOPE)
endfunction()

# Runs once the project has set the target's sources and launchers.
function(_weft_finish_target target weaves)
  _weft_check_compiler(${target} C "c")
  _weft_check_compiler(${target} CXX "C|cc|cpp|cxx|c\\+\\+|cppm")
  _weft_prefix(prefix)
  _weft_compile_rule(rule ${target})
  if(NOT rule)
    _weft_add_launcher(${target} "${prefix}" COMPILER)
  elseif(NOT rule MATCHES "--weft-launch")
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE
      "\"${prefix}/bin/weft-cc\" --weft-launch ${rule}")
  endif()
  if(weaves OR weaves STREQUAL "")
    _weft_add_launcher(${target} "${prefix}" LINKER)
  endif()
endfunction()

# Flags rather than Weft::weft: the linker then takes the static runtime under -static, an installed
# program still finds the shared one, and an exported library needs no find_package(Weft).
function(_weft_link_runtime target prefix)
  set(flags "-L\"${prefix}/lib/weft\" -Wl,--push-state,--as-needed -lweft -Wl,--pop-state")
  # This comes before CMake's own search path. After it, installing would leave an empty entry,
  # which means the current folder.
  set(search_path "SHELL:-Xlinker -rpath -Xlinker \"${prefix}/lib/weft\"")
  get_property(options TARGET ${target} PROPERTY LINK_OPTIONS)
  # glibc refuses to start a static PIE that has a search path.
  if(prefix STREQUAL "/usr" OR "${CMAKE_EXE_LINKER_FLAGS} ${options}" MATCHES "-static-pie")
    set(search_path "")
  endif()

  set(uses "LINK")
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    list(APPEND uses INTERFACE_LINK)
  endif()
  # target_link_libraries() would clash with a project that uses its other signature.
  foreach(use IN LISTS uses)
    set_property(TARGET ${target} APPEND PROPERTY ${use}_LIBRARIES "${flags}")
    set_property(TARGET ${target} APPEND PROPERTY ${use}_OPTIONS ${search_path})
  endforeach()
endfunction()

function(_weft_can_weave result target)
  set(${result} FALSE PARENT_SCOPE)
  if(TARGET ${target})
    get_target_property(type ${target} TYPE)
    get_target_property(imported ${target} IMPORTED)
    if(NOT imported AND type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(weft_weave target)
  _weft_can_weave(possible "${target}")
  if(NOT possible)
    message(FATAL_ERROR " weft_weave: ${target} is not an executable or library that this project "
      "compiles. Call it after add_executable() or add_library().")
  endif()
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()

  set(keys "@option_keys@")
  string(TOUPPER "${keys}" keywords)
  string(REPLACE "-" "_" keywords "${keywords}")
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "${keywords}")
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR " weft_weave: '${given_UNPARSED_ARGUMENTS}' has no keyword. "
      "Put SCOPE, LIGHT or CALLS before the terms.")
  endif()

  _weft_prefix(prefix)
  _weft_add_compile_flag(${target} "-fplugin=${prefix}/lib/weft/weft.so")
  _weft_add_compile_flag(${target} "-fpass-plugin=${prefix}/lib/weft/weft.so")
  _weft_add_compile_flag(${target} "-idirafter${prefix}/include")
  if(NOT WEFT_MODULE)
    set(WEFT_MODULE ${target})
  endif()
  foreach(key keyword IN ZIP_LISTS keys keywords)
    if(NOT DEFINED given_${keyword})
      set(given_${keyword} "${WEFT_${keyword}}")
    endif()
    _weft_join_terms(value "${given_${keyword}}")
    if(keyword IN_LIST given_KEYWORDS_MISSING_VALUES)
      _weft_add_compile_flag(${target} "-fplugin-arg-weft-${key}")
    elseif(NOT value STREQUAL "")
      _weft_add_compile_flag(${target} "-fplugin-arg-weft-${key}=${value}")
    endif()
  endforeach()

  cmake_language(EVAL CODE [[cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"]]
    " CALL _weft_finish_target ${target} \"${given_WEAVE}\")")
  _weft_link_runtime(${target} "${prefix}")
  _weft_build_first(${target})
  set_property(TARGET ${target} PROPERTY WEFT_WOVEN TRUE)
endfunction()
