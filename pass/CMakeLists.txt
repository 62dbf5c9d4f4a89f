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

# Clang itself never calls its public interface to calling conventions, so a statically linked Clang
# lacks it. The plugin gets a copy of that one thin file. Where the compiler has its own, that wins.
function(weft_add_convention_interface target version)
  set(archive "${WEFT_LLVM_LIBRARY_FOLDER_${version}}/libclangCodeGen.a")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/clang-${version}")
  set(member "${folder}/CodeGenABITypes.cpp.o")
  if(EXISTS "${archive}" AND "${archive}" IS_NEWER_THAN "${member}")
    file(MAKE_DIRECTORY "${folder}")
    execute_process(COMMAND "${CMAKE_AR}" x "${archive}" CodeGenABITypes.cpp.o WORKING_DIRECTORY "${folder}")
  endif()
  if(EXISTS "${member}")
    file(READ "${member}" magic LIMIT 4 HEX)
    # Not bitcode.
    if(magic STREQUAL "7f454c46")
      target_sources(${target} PRIVATE "${member}")
    endif()
  endif()
endfunction()

foreach(version ${WEFT_BUILT_LLVM_VERSIONS})
  set(headers "${WEFT_LLVM_HEADERS_${version}}")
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
  weft_add_convention_interface(weft_clang_${version} ${version})
endforeach()

weft_add_plugin_file(weft_loader weft loader/Loader.cpp)
target_compile_definitions(weft_loader PRIVATE WEFT_BUILT_VERSIONS="${WEFT_BUILT_LLVM_TEXT}")
target_link_libraries(weft_loader PRIVATE ${CMAKE_DL_LIBS})
