# What other builds use: the CMake package, the toolchain file, weft.pc and the CPack archives. The
# build tree has them too, in the same places as an installation.

set(package_folder lib/cmake/Weft)

# The option names have one home, the plugin's table.
set(option_table "${PROJECT_SOURCE_DIR}/common/abi/CompileOptions.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${option_table}")
file(READ "${option_table}" table)
string(REGEX MATCHALL "\"[a-z-]+\", \"WEFT_" option_keys "${table}")
list(TRANSFORM option_keys REPLACE "^\"([a-z-]+).*" "\\1")

function(weft_package_file name folder)
  configure_file("cmake/package/${name}" "${folder}/${name}" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${folder}/${name}" DESTINATION "${folder}")
endfunction()

foreach(name WeftConfig.cmake WeftWeave.cmake toolchain.cmake)
  weft_package_file(${name} ${package_folder})
endforeach()
weft_package_file(weft.pc lib/pkgconfig)

include(CMakePackageConfigHelpers)
set(version_file "${PROJECT_BINARY_DIR}/${package_folder}/WeftConfigVersion.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMinorVersion)
install(FILES "${version_file}" DESTINATION ${package_folder})

install(FILES LICENSE DESTINATION share/doc/weft RENAME copyright)
# The programs hold code of these libraries.
foreach(library cli11 fmt protozero xxhash)
  install(FILES /usr/share/doc/lib${library}-dev/copyright DESTINATION share/doc/weft
    RENAME ${library}-copyright OPTIONAL)
endforeach()
install(FILES /usr/share/doc/nlohmann-json3-dev/copyright DESTINATION share/doc/weft
  RENAME json-copyright OPTIONAL)
install(DIRECTORY docs/ DESTINATION share/doc/weft)

if(NOT PROJECT_IS_TOP_LEVEL)
  # What a woven target waits for.
  add_custom_target(weft_products)
  add_dependencies(weft_products weft_plugin weft weft_static weft_start weft_public_reader
    weft_cc trace-dump)
  include("${PROJECT_BINARY_DIR}/${package_folder}/WeftConfig.cmake")
  return()
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_FILE_NAME "weft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
string(CONCAT CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A Clang plugin that weaves hooks into functions, a runtime that runs advice\n"
  "and writes compact traces, and the tools that read them.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
list(JOIN WEFT_BUILT_LLVM_VERSIONS " | clang-" alternatives)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${alternatives}")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
