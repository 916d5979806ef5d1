add_library(statistics STATIC statistics.c)
target_link_libraries(statistics PUBLIC PkgConfig::glib m)

file(GLOB parts CONFIGURE_DEPENDS report/*.c verdict/*.c)
add_library(analysis STATIC changes.c compare.c gate.c levels.c order.c outliers.c report.c ${parts})
target_link_libraries(analysis PUBLIC statistics documents)
