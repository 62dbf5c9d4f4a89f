find_package(Threads REQUIRED)

# It holds the shared code too, so that users have one library to link.
weft_sources(sources . ../../common/support/hosted)
add_library(weft_reader STATIC ${sources} $<TARGET_OBJECTS:weft_common_objects>)
weft_precompile(weft_reader ${WEFT_TOOL_HEADERS})
target_link_libraries(weft_reader PUBLIC PkgConfig::WeftZstd fmt::fmt Threads::Threads)

configure_file(weft-reader.pc.in "${PROJECT_BINARY_DIR}/lib/pkgconfig/weft-reader.pc" @ONLY)
install(TARGETS weft_reader DESTINATION lib)
install(FILES "${PROJECT_BINARY_DIR}/lib/pkgconfig/weft-reader.pc" DESTINATION lib/pkgconfig)
