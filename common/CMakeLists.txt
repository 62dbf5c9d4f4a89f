# The runtime links this too, so nothing here may need the C++ library. Each user supplies the
# functions of support/Memory.h: the runtime its own, everyone else those in hosted/.
weft_sources(sources support pointcut trace values)
add_library(weft_common_objects OBJECT ${sources})
target_compile_options(weft_common_objects PRIVATE -fno-exceptions -fno-rtti)

weft_sources(sources hosted)
add_library(weft_common STATIC ${sources} $<TARGET_OBJECTS:weft_common_objects>)
