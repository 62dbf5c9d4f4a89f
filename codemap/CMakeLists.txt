# LLVM's readers are linked statically: they start in a fraction of the time that all of libLLVM
# takes, and hidden, they cannot clash with an LLVM in the user's program.
weft_llvm_libraries(llvm_libraries debuginfodwarf)
find_package(ZLIB REQUIRED)

weft_sources(sources .)
add_library(weft_codemap STATIC ${sources})
target_include_directories(weft_codemap SYSTEM PRIVATE "${WEFT_LLVM_HEADERS}")
target_compile_options(weft_codemap PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(weft_codemap PUBLIC weft_common
  PRIVATE weft_symbols ${llvm_libraries} ZLIB::ZLIB PkgConfig::WeftZstd)
target_link_options(weft_codemap INTERFACE LINKER:--gc-sections LINKER:--exclude-libs,ALL)

weft_sources(sources process)
add_library(weft_code MODULE ${sources})
target_link_libraries(weft_code PRIVATE weft_codemap ${CMAKE_DL_LIBS})
# It is called from inside the dynamic loader, so it binds at once and is never unloaded.
target_link_options(weft_code PRIVATE LINKER:-z,now,-z,nodelete,-z,defs,-Bsymbolic)

# The runtime's symbols come from the program, which may have it as a static library.
weft_sources(sources sample)
add_library(weft_sample MODULE ${sources})
target_link_options(weft_sample PRIVATE LINKER:-z,now,-z,nodelete)
add_dependencies(weft_sample weft_code)

foreach(name code sample)
  target_compile_options(weft_${name} PRIVATE -fno-exceptions -fno-rtti)
  set_target_properties(weft_${name} PROPERTIES OUTPUT_NAME weft-${name})
  install(TARGETS weft_${name} LIBRARY DESTINATION lib)
endforeach()
