# The runtime links this too, so nothing here may need the C++ library. Each user supplies the
# functions of support/Memory.h: the runtime its own, everyone else those in support/hosted/.
weft_sources(sources support pointcut format values profile)
add_library(weft_common_objects OBJECT ${sources})
target_compile_options(weft_common_objects PRIVATE -fno-exceptions -fno-rtti)
if(WEFT_RUNTIME_ONLY)
  return()
endif()

weft_sources(sources abi/hosted support/hosted)
add_library(weft_common STATIC ${sources} $<TARGET_OBJECTS:weft_common_objects>)

# For the tools, where any LLVM's demangler will do. Each plugin compiles its own copy. Without
# LLVM, pass/ says what to install.
list(TRANSFORM WEFT_LLVM_VERSIONS PREPEND "llvm-config-" OUTPUT_VARIABLE config_names)
find_program(WEFT_DEMANGLER_LLVM_CONFIG NAMES ${config_names} llvm-config)
if(WEFT_DEMANGLER_LLVM_CONFIG)
  foreach(folder includedir libdir)
    execute_process(COMMAND "${WEFT_DEMANGLER_LLVM_CONFIG}" --${folder}
      OUTPUT_VARIABLE llvm_${folder} OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  weft_sources(sources abi/symbols)
  add_library(weft_symbols STATIC ${sources})
  target_include_directories(weft_symbols SYSTEM PRIVATE "${llvm_includedir}")
  target_link_libraries(weft_symbols PUBLIC weft_common PRIVATE "${llvm_libdir}/libLLVMDemangle.a")
endif()
