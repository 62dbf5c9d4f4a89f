weft_unit_test(budget_test weft_common)
target_sources(budget_test PRIVATE "${PROJECT_SOURCE_DIR}/runtime/record/Budget.cpp")
