find_package(Threads REQUIRED)

# It holds the shared code too, so that users have one library to link.
weft_sources(sources . ../../common/support/hosted)
add_library(weft_reader STATIC ${sources} $<TARGET_OBJECTS:weft_common_objects>)
weft_precompile(weft_reader ${WEFT_TOOL_HEADERS})
target_link_libraries(weft_reader PUBLIC PkgConfig::WeftZstd PkgConfig::WeftFmt Threads::Threads)
target_compile_definitions(weft_reader PRIVATE FMT_HEADER_ONLY=1)
set_property(TARGET weft_reader PROPERTY ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# The copy for users holds a private zstd, so it needs no library that could clash with their own.
add_custom_command(OUTPUT reader.o
  COMMAND "${CMAKE_LINKER}" -r --whole-archive $<TARGET_FILE:weft_reader> --no-whole-archive
          "${WEFT_ZSTD_ARCHIVE}" -o joined.o
  COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=_Z* --keep-global-symbol=__*
          --keep-global-symbol=DW.ref.* joined.o reader.o
  DEPENDS weft_reader "${WEFT_ZSTD_ARCHIVE}" VERBATIM)
add_library(weft_public_reader STATIC "${CMAKE_CURRENT_BINARY_DIR}/reader.o")
set_target_properties(weft_public_reader PROPERTIES OUTPUT_NAME weft_reader LINKER_LANGUAGE CXX)

configure_file(weft-reader.pc.in "${PROJECT_BINARY_DIR}/lib/pkgconfig/weft-reader.pc" @ONLY)
install(TARGETS weft_public_reader DESTINATION lib)
install(FILES "${PROJECT_BINARY_DIR}/lib/pkgconfig/weft-reader.pc" DESTINATION lib/pkgconfig)
