# The loader, and for each LLVM a plugin for Clang and a pass-only one for opt and lld. None links
# LLVM: the program that loads it supplies the symbols.
add_custom_target(weft_plugin ALL)

function(weft_add_plugin_file target file_name)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file_name}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/weft")
  install(TARGETS ${target} LIBRARY DESTINATION lib/weft)
  add_dependencies(weft_plugin ${target})
endfunction()

function(weft_add_plugin_objects target include_folder)
  weft_sources(sources ${ARGN})
  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} SYSTEM PRIVATE "${include_folder}")
  # The time goes in LLVM's libraries, so more optimisation here would only slow the build.
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti $<$<CONFIG:Release>:-O1>)
  # g++ sees a null `this` on a path in Clang's headers that is never taken.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)
endfunction()

set(built_versions "")
foreach(version ${WEFT_LLVM_VERSIONS})
  find_program(WEFT_LLVM_CONFIG_${version} NAMES llvm-config-${version} llvm-config)
  if(NOT WEFT_LLVM_CONFIG_${version})
    continue()
  endif()
  execute_process(COMMAND "${WEFT_LLVM_CONFIG_${version}}" --version --includedir
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REGEX MATCH "^${version}\\.[^\n]*\n(.*)" matched "${answer}")
  set(headers "${CMAKE_MATCH_1}")
  if(NOT matched OR NOT EXISTS "${headers}/llvm/IR/Module.h" OR NOT EXISTS "${headers}/clang/AST/Decl.h")
    unset(WEFT_LLVM_CONFIG_${version} CACHE)
    continue()
  endif()
  list(APPEND built_versions ${version})

  weft_add_plugin_objects(weft_pass_objects_${version} "${headers}" . weave optimiser
    ../common/abi/symbols)
  weft_add_plugin_objects(weft_clang_objects_${version} "${headers}" clang)
  weft_precompile(weft_pass_objects_${version} <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
    <llvm/IR/IntrinsicInst.h> <llvm/IR/DiagnosticInfo.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)
  weft_precompile(weft_clang_objects_${version} <clang/AST/ASTContext.h> <clang/AST/Attr.h>
    <clang/AST/DeclTemplate.h> <clang/Frontend/CompilerInstance.h> <llvm/IR/Module.h>)
  weft_add_plugin_file(weft_pass_${version} weft-${version}-pass)
  weft_add_plugin_file(weft_clang_${version} weft-${version})
  target_link_libraries(weft_pass_${version} PRIVATE weft_pass_objects_${version} weft_common)
  target_link_libraries(weft_clang_${version} PRIVATE weft_pass_objects_${version}
    weft_clang_objects_${version} weft_common)
endforeach()

if(NOT built_versions)
  list(GET WEFT_LLVM_VERSIONS 0 newest)
  list(JOIN WEFT_LLVM_VERSIONS " or " wanted)
  message(FATAL_ERROR "Weft needs the headers of LLVM and Clang ${wanted}. "
    "Install llvm-${newest}-dev and libclang-${newest}-dev.")
endif()
set(WEFT_BUILT_LLVM_VERSIONS "${built_versions}" CACHE INTERNAL "LLVM versions that have a plugin")
list(JOIN built_versions " or " built_text)
message(STATUS "Weft: building plugins for LLVM ${built_text}")

weft_add_plugin_file(weft_loader weft loader/Loader.cpp)
target_compile_definitions(weft_loader PRIVATE WEFT_BUILT_VERSIONS="${built_text}")
target_link_libraries(weft_loader PRIVATE ${CMAKE_DL_LIBS})
