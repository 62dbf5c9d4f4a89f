find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
weft_sources(sources .)
add_library(weft_cli STATIC ${sources})
target_link_libraries(weft_cli PUBLIC weft_common PkgConfig::WeftFmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# The two header-only libraries take far longer to optimise than they ever run.
target_compile_options(weft_cli PRIVATE -O1)

foreach(program trace-dump weft)
  set(script "${PROJECT_BINARY_DIR}/share/bash-completion/completions/${program}")
  file(CONFIGURE OUTPUT "${script}" CONTENT "eval \"$(@program@ --completion)\"\n" @ONLY)
  install(FILES "${script}" DESTINATION share/bash-completion/completions)
endforeach()
