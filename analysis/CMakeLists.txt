add_library(statistics STATIC statistics.c)
target_link_libraries(statistics PUBLIC PkgConfig::glib m)

add_library(analysis STATIC compare.c levels.c report.c report/answer.c report/async.c
                            report/bandwidth.c report/hiding.c report/latency.c report/local.c
                            report/overlap.c)
target_link_libraries(analysis PUBLIC statistics documents)
