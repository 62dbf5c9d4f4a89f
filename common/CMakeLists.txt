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

# For the tools, where any LLVM's demangler will do. Each plugin compiles its own copy.
weft_sources(sources abi/symbols)
add_library(weft_symbols STATIC ${sources})
target_include_directories(weft_symbols SYSTEM PRIVATE "${WEFT_LLVM_HEADERS}")
weft_llvm_libraries(demangler demangle)
target_link_libraries(weft_symbols PUBLIC weft_common PRIVATE ${demangler})
