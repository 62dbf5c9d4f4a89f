find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
weft_sources(sources .)
add_library(weft_cli STATIC ${sources})
target_link_libraries(weft_cli PUBLIC weft_common fmt::fmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# The two header-only libraries take far longer to optimise than they ever run.
target_compile_options(weft_cli PRIVATE -O1)
