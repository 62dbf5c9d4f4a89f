# Everything but main is a library, for the unit tests and the fuzzer.
weft_sources(sources . export)
list(FILTER sources EXCLUDE REGEX "/Main\\.cpp$")
add_library(weft_views STATIC ${sources})
target_link_libraries(weft_views PUBLIC weft_reader weft_cli)

add_executable(trace-dump Main.cpp)
target_link_libraries(trace-dump PRIVATE weft_views)
install(TARGETS trace-dump DESTINATION bin)
