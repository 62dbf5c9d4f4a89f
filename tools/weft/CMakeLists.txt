weft_sources(sources . map bisect)
add_executable(weft_tool ${sources})
set_target_properties(weft_tool PROPERTIES OUTPUT_NAME weft)
find_package(nlohmann_json REQUIRED)
target_link_libraries(weft_tool PRIVATE weft_cli weft_codemap nlohmann_json::nlohmann_json)
install(TARGETS weft_tool DESTINATION bin)

pkg_check_modules(WeftElf REQUIRED IMPORTED_TARGET libelf)
target_link_libraries(weft_tool PRIVATE weft_reader PkgConfig::WeftElf)
