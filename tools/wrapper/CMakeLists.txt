weft_sources(sources .)
add_executable(weft_cc ${sources})
set_target_properties(weft_cc PROPERTIES OUTPUT_NAME weft-cc)
target_link_libraries(weft_cc PRIVATE weft_cli)
list(JOIN WEFT_BUILT_LLVM_VERSIONS "," versions)
target_compile_definitions(weft_cc PRIVATE "WEFT_LLVM_VERSIONS=${versions}")

# Clang's option table. Linked statically it loads in no time, but Fedora has only the shared library.
find_library(option_table NAMES libclangOptions.a libclangDriver.a
  PATHS "${WEFT_LLVM_LIBRARY_FOLDER}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
if(option_table)
  weft_llvm_libraries(parser option targetparser)
  target_link_libraries(weft_cc PRIVATE "${option_table}" ${parser})
else()
  target_link_directories(weft_cc PRIVATE "${WEFT_LLVM_LIBRARY_FOLDER}")
  target_link_libraries(weft_cc PRIVATE -lclang-cpp -lLLVM)
endif()
target_include_directories(weft_cc SYSTEM PRIVATE "${WEFT_LLVM_HEADERS}")
target_compile_options(weft_cc PRIVATE -fno-rtti -O1)
target_link_options(weft_cc PRIVATE LINKER:--gc-sections,--as-needed)
install(TARGETS weft_cc DESTINATION bin)

# One program has all these names. CMake takes `weft-` for a prefix that the compiler's tools share.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
foreach(name c++ llvm-ar llvm-ranlib clang-scan-deps)
  file(CREATE_LINK weft-cc "${PROJECT_BINARY_DIR}/bin/weft-${name}" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/bin/weft-${name}" DESTINATION bin)
endforeach()
foreach(name clang.cfg clang++.cfg)
  configure_file(clang.cfg "${PROJECT_BINARY_DIR}/bin/${name}" COPYONLY)
  # The system's headers are found anyway, and a Clang in the same prefix may have a file of its own.
  string(CONFIGURE [[
    set(folder "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin")
    if(NOT CMAKE_INSTALL_PREFIX MATCHES "(^|/DEB/[^/]*)/usr(/local)?/?$" AND NOT EXISTS "${folder}/@name@")
      file(INSTALL "@PROJECT_BINARY_DIR@/bin/@name@" DESTINATION "${CMAKE_INSTALL_PREFIX}/bin")
    endif()]] code @ONLY)
  install(CODE "${code}")
endforeach()

foreach(file sites.ld uncached.h)
  configure_file(${file} "${PROJECT_BINARY_DIR}/lib/weft/${file}" COPYONLY)
  install(FILES ${file} DESTINATION lib/weft)
endforeach()
