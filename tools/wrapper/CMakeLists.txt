weft_sources(sources .)
add_executable(weft_cc ${sources})
set_target_properties(weft_cc PROPERTIES OUTPUT_NAME weft-cc)
target_link_libraries(weft_cc PRIVATE weft_cli)
list(JOIN WEFT_BUILT_LLVM_VERSIONS "," versions)
target_compile_definitions(weft_cc PRIVATE "WEFT_LLVM_VERSIONS=${versions}")

# One program has both names, as Clang does.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(CREATE_LINK weft-cc "${PROJECT_BINARY_DIR}/bin/weft-c++" SYMBOLIC)
install(TARGETS weft_cc DESTINATION bin)
install(FILES "${PROJECT_BINARY_DIR}/bin/weft-c++" DESTINATION bin)

foreach(file sites.ld uncached.h)
  configure_file(${file} "${PROJECT_BINARY_DIR}/lib/weft/${file}" COPYONLY)
  install(FILES ${file} DESTINATION lib/weft)
endforeach()
