add_library(statistics STATIC statistics.c)
target_link_libraries(statistics PUBLIC PkgConfig::glib m)

add_library(analysis STATIC compare.c)
target_link_libraries(analysis PUBLIC statistics documents)
