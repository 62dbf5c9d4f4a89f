weft_unit_test(bisect_test weft_common)
target_sources(bisect_test PRIVATE "${PROJECT_SOURCE_DIR}/tools/weft/bisect/Search.cpp")
