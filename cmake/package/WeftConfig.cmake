# find_package(Weft) gives weft_weave() and the imported targets. add_subdirectory() reads this
# file too, from Weft's build tree.

include("${CMAKE_CURRENT_LIST_DIR}/WeftWeave.cmake")

function(_weft_import name kind file)
  if(TARGET Weft::${name})
    return()
  endif()
  _weft_prefix(prefix)
  if(kind STREQUAL "EXECUTABLE")
    add_executable(Weft::${name} IMPORTED GLOBAL)
  else()
    add_library(Weft::${name} ${kind} IMPORTED GLOBAL)
    target_include_directories(Weft::${name} INTERFACE "${prefix}/include")
    target_link_libraries(Weft::${name} INTERFACE ${ARGN})
  endif()
  set_property(TARGET Weft::${name} PROPERTY IMPORTED_LOCATION "${prefix}/${file}")
  _weft_build_first(Weft::${name})
endfunction()

_weft_import(weft SHARED lib/libweft.so.@WEFT_SOVERSION@)
set_property(TARGET Weft::weft PROPERTY IMPORTED_SONAME libweft.so.@WEFT_SOVERSION@)
# Flags, since a plain name would mean the project's own target of that name.
_weft_import(weft_static STATIC lib/libweft.a -lpthread -ldl)
_weft_import(reader STATIC lib/libweft_reader.a -lpthread)
_weft_import(trace-dump EXECUTABLE bin/trace-dump)
