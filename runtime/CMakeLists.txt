# The runtime is a guest in users' programs: it needs no C++ library and exports only its API.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS "*" "aspects/*")
weft_sources(sources . ${folders})
add_library(weft_runtime_objects OBJECT ${sources})
# Exceptions pass through hooks and advice, which needs unwind tables and nothing else.
target_compile_options(weft_runtime_objects PRIVATE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fasynchronous-unwind-tables)

set(objects $<TARGET_OBJECTS:weft_runtime_objects> $<TARGET_OBJECTS:weft_common_objects>)
add_library(weft SHARED ${objects})
add_library(weft_static STATIC ${objects})
set_target_properties(weft weft_static PROPERTIES OUTPUT_NAME weft LINKER_LANGUAGE C)
set_target_properties(weft PROPERTIES INSTALL_RPATH "$ORIGIN" BUILD_RPATH "$ORIGIN")
target_link_libraries(weft PRIVATE PkgConfig::WeftZstd)
target_link_libraries(weft_static INTERFACE zstd)
# Binding everything at once keeps the dynamic linker, and its large frames, out of hooks.
target_link_options(weft PRIVATE "LINKER:--as-needed,-z,nodelete,-z,now,-z,defs,-Bsymbolic-functions")
install(TARGETS weft weft_static EXPORT Weft DESTINATION lib)
