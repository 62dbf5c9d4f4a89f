find_package(fmt REQUIRED)

foreach(folder cli reader trace-dump weft wrapper)
  add_subdirectory(${folder})
endforeach()
