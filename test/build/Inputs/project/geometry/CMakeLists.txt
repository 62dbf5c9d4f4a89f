add_library(geometry geometry.c)
