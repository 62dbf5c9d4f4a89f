# Everything but main is a library, for the unit tests and the fuzzer.
weft_sources(sources . diff export)
list(FILTER sources EXCLUDE REGEX "/Main\\.cpp$")
add_library(weft_views STATIC ${sources})
weft_precompile(weft_views ${WEFT_TOOL_HEADERS})
target_link_libraries(weft_views PUBLIC weft_reader weft_cli)

find_package(ZLIB REQUIRED)
find_path(WEFT_PROTOZERO_DIR protozero/pbf_writer.hpp REQUIRED)
target_link_libraries(weft_views PRIVATE ZLIB::ZLIB)
target_include_directories(weft_views SYSTEM PRIVATE "${WEFT_PROTOZERO_DIR}")

# The three files of the HTML export's page become one string literal.
foreach(kind css js html)
  set(part "${CMAKE_CURRENT_SOURCE_DIR}/export/page/page.${kind}")
  file(READ "${part}" page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${part}")
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
file(CONFIGURE OUTPUT Page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
target_include_directories(weft_views PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(trace-dump Main.cpp)
target_link_libraries(trace-dump PRIVATE weft_views)
install(TARGETS trace-dump DESTINATION bin)
