# Not find_package(fmt), which inside another project would take that project's own fmt::fmt.
pkg_check_modules(WeftFmt REQUIRED IMPORTED_TARGET fmt)
target_compile_definitions(PkgConfig::WeftFmt INTERFACE FMT_SHARED)

foreach(folder cli reader trace-dump weft wrapper)
  add_subdirectory(${folder})
endforeach()

# Each program prints its own man page.
if(PROJECT_IS_TOP_LEVEL)
  set(folder "${PROJECT_BINARY_DIR}/share/man/man1")
  file(MAKE_DIRECTORY "${folder}")
  function(weft_man_page name target flag)
    add_custom_command(OUTPUT "${folder}/${name}.1" COMMAND ${target} ${flag} > "${folder}/${name}.1"
      DEPENDS ${target})
    add_custom_target(weft_man_${name} ALL DEPENDS "${folder}/${name}.1")
  endfunction()
  weft_man_page(weft weft_tool --man)
  weft_man_page(trace-dump trace-dump --man)
  weft_man_page(weft-cc weft_cc --weft-man)
  file(CREATE_LINK weft-cc.1 "${folder}/weft-c++.1" SYMBOLIC)
  install(DIRECTORY "${folder}" DESTINATION share/man)
endif()
