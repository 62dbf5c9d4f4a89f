weft_unit_test(values_test weft_reader)
foreach(name Capture MemoryReader Sequence)
  target_sources(values_test PRIVATE "${PROJECT_SOURCE_DIR}/runtime/capture/${name}.cpp")
endforeach()
