include(platform/Supported.cmake)

# The runtime is a guest in users' programs: it needs no C++ library and exports only its API.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS "*" "aspects/*" "platform/*")
weft_sources(sources ${folders} ../writer)
list(FILTER sources EXCLUDE REGEX "/Starter.cpp$")
add_library(weft_runtime_objects OBJECT ${sources})
# Exceptions pass through hooks and advice, which needs unwind tables and nothing else.
target_compile_options(weft_runtime_objects PRIVATE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fasynchronous-unwind-tables)
# Link-time optimisation does not see what the trampolines' assembly refers to.
target_compile_options(weft_runtime_objects PRIVATE -fno-lto)

# musl has the names of 64-bit structs, such as statfs64, only on request.
target_compile_definitions(weft_runtime_objects PRIVATE _LARGEFILE64_SOURCE=1)
option(WEFT_BORROWED_UNWINDER "For musl: let programs link a libgcc_eh.a that was built for glibc" OFF)
set_source_files_properties(platform/libc/Musl.cpp PROPERTIES COMPILE_DEFINITIONS
  "$<$<BOOL:${WEFT_BORROWED_UNWINDER}>:WEFT_BORROWED_UNWINDER>")

# Or the compiler would turn their loops into calls to themselves.
set_source_files_properties(platform/Bytes.cpp PROPERTIES COMPILE_OPTIONS
  "-fno-builtin;$<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>")

# The runtime has a private zstd, so it never calls a copy that the program has woven.
set(WEFT_ZSTD_SOURCE "" CACHE PATH "zstd's source, for a target that has no libzstd.a")
if(WEFT_ZSTD_SOURCE)
  file(GLOB zstd_sources "${WEFT_ZSTD_SOURCE}/lib/common/*.c" "${WEFT_ZSTD_SOURCE}/lib/compress/*.c")
  add_library(weft_zstd STATIC ${zstd_sources})
  target_compile_options(weft_zstd PRIVATE -w -O2 -ffunction-sections)
  target_include_directories(weft_common_objects SYSTEM PRIVATE "${WEFT_ZSTD_SOURCE}/lib")
  target_include_directories(weft_runtime_objects SYSTEM PRIVATE "${WEFT_ZSTD_SOURCE}/lib")
  # These serve only high levels of compression, and would take minutes to optimise.
  list(FILTER zstd_sources INCLUDE REGEX "/zstd_(lazy|opt)\\.c$")
  set_source_files_properties(${zstd_sources} PROPERTIES COMPILE_DEFINITIONS ZSTD_NO_INLINE)
  set(WEFT_ZSTD_ARCHIVE "$<TARGET_FILE:weft_zstd>")
else()
  find_library(WEFT_ZSTD_ARCHIVE libzstd.a HINTS ${WeftZstd_LIBDIR} REQUIRED)
endif()
install(FILES /usr/share/doc/libzstd-dev/copyright DESTINATION share/doc/weft RENAME zstd-copyright OPTIONAL)
set(objects $<TARGET_OBJECTS:weft_runtime_objects> $<TARGET_OBJECTS:weft_common_objects>)

set(aliases "${CMAKE_CURRENT_SOURCE_DIR}/dataflow.ld")

add_library(weft SHARED ${objects})
set_target_properties(weft PROPERTIES SOVERSION ${WEFT_SOVERSION}
  INSTALL_RPATH "$ORIGIN;$ORIGIN/.." BUILD_WITH_INSTALL_RPATH ON)
if(WEFT_ZSTD_SOURCE)
  add_dependencies(weft weft_zstd)
endif()
# libc comes first so that its ldexpl spares every program the load of libm. Before glibc 2.34, libdl
# and libpthread are apart.
target_link_libraries(weft PRIVATE "${aliases}" "${WEFT_ZSTD_ARCHIVE}" c dl pthread)
# Binding everything at once keeps the dynamic linker, and its large frames, out of hooks.
target_link_options(weft PRIVATE
  "LINKER:--as-needed,-z,nodelete,-z,now,-z,defs,-Bsymbolic-functions,--gc-sections"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_property(TARGET weft PROPERTY LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# libweft.a is one object that shows only the API. Otherwise the linker would merge the runtime's
# inline functions with the program's, which may be woven.
add_custom_command(OUTPUT weft.o
  COMMAND "${CMAKE_LINKER}" -r ${objects} "${aliases}" "${WEFT_ZSTD_ARCHIVE}" -o joined.o
  COMMAND "${CMAKE_OBJCOPY}" --remove-section=.group --localize-hidden --wildcard
          --keep-global-symbol=weft_* --keep-global-symbol=__weft_*
          --keep-global-symbol=_dl_find_object joined.o weft.o
  DEPENDS weft_runtime_objects weft_common_objects ${objects} "${aliases}" "${WEFT_ZSTD_ARCHIVE}"
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(weft_static STATIC "${CMAKE_CURRENT_BINARY_DIR}/weft.o")

set_target_properties(weft weft_static PROPERTIES OUTPUT_NAME weft LINKER_LANGUAGE C)

add_library(weft_start STATIC entry/Starter.cpp)
target_compile_options(weft_start PRIVATE -fno-exceptions -fno-lto)

# A binary keeps its CET or BTI marking only if all of its objects have it, and a process its shadow
# stack only if all of its libraries do.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  foreach(target weft_start weft_runtime_objects weft_common_objects)
    target_compile_options(${target} PRIVATE -fcf-protection=full)
  endforeach()
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  target_compile_options(weft_start PRIVATE -mbranch-protection=standard)
  # Signing return addresses in every hook is left to the builder's own flags.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-mbranch-protection=")
    foreach(target weft_runtime_objects weft_common_objects)
      target_compile_options(${target} PRIVATE -mbranch-protection=bti)
    endforeach()
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^i.86$")
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR " On i686, Weft's runtime must be built with Clang, for its 128-bit integers")
  endif()
  # SSE2 moves 64 bits at once, which the atomics need. platform/cpu/I686.cpp serves the unaligned ones.
  foreach(target weft_runtime_objects weft_common_objects)
    target_compile_options(${target} PRIVATE -msse2 -mfpmath=sse -Wno-atomic-alignment)
  endforeach()
endif()

install(TARGETS weft weft_static weft_start DESTINATION lib)

# Search paths name lib/weft, where they can hide no other package's library.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/weft")
foreach(library libweft.so libweft.so.${WEFT_SOVERSION} libweft.a libweft_start.a)
  file(CREATE_LINK ../${library} "${PROJECT_BINARY_DIR}/lib/weft/${library}" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/lib/weft/${library}" DESTINATION lib/weft)
endforeach()
