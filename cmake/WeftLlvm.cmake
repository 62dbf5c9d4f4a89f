# Finds each LLVM that gets a plugin. The tools link a few static libraries of the newest.

set(WEFT_BUILT_LLVM_VERSIONS "")
foreach(version ${WEFT_LLVM_VERSIONS})
  find_program(WEFT_LLVM_CONFIG_${version} NAMES llvm-config-${version} llvm-config)
  if(NOT WEFT_LLVM_CONFIG_${version})
    continue()
  endif()
  execute_process(COMMAND "${WEFT_LLVM_CONFIG_${version}}" --version --includedir --libdir
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REGEX MATCH "^${version}\\.[^\n]*\n([^\n]*)\n(.*)" matched "${answer}")
  set(headers "${CMAKE_MATCH_1}")
  if(NOT matched OR NOT EXISTS "${headers}/llvm/IR/Module.h" OR NOT EXISTS "${headers}/clang/AST/Decl.h")
    unset(WEFT_LLVM_CONFIG_${version} CACHE)
    continue()
  endif()
  set(WEFT_LLVM_HEADERS_${version} "${headers}")
  set(WEFT_LLVM_LIBRARY_FOLDER_${version} "${CMAKE_MATCH_2}")
  if(NOT WEFT_BUILT_LLVM_VERSIONS)
    set(WEFT_LLVM_CONFIG "${WEFT_LLVM_CONFIG_${version}}")
    set(WEFT_LLVM_HEADERS "${headers}")
    set(WEFT_LLVM_LIBRARY_FOLDER "${CMAKE_MATCH_2}")
  endif()
  list(APPEND WEFT_BUILT_LLVM_VERSIONS ${version})
endforeach()

if(NOT WEFT_BUILT_LLVM_VERSIONS)
  list(JOIN WEFT_LLVM_VERSIONS " or " wanted)
  message(FATAL_ERROR "Weft needs the headers of LLVM and Clang ${wanted}. "
    "Install llvm-N-dev and libclang-N-dev, or llvm-devel and clang-devel.")
endif()
list(JOIN WEFT_BUILT_LLVM_VERSIONS " or " WEFT_BUILT_LLVM_TEXT)
message(STATUS "Weft: building plugins for LLVM ${WEFT_BUILT_LLVM_TEXT}")

# Sets `variable` to the static libraries of the given LLVM components.
function(weft_llvm_libraries variable)
  execute_process(COMMAND "${WEFT_LLVM_CONFIG}" --link-static --libnames ${ARGN}
    OUTPUT_VARIABLE names OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(names)
  list(TRANSFORM names PREPEND "${WEFT_LLVM_LIBRARY_FOLDER}/")
  # Before glibc 2.34, these are not part of libc.
  set(${variable} ${names} -lpthread -ldl -lrt PARENT_SCOPE)
endfunction()
