add_library(executor STATIC discovery.c executor.c pci.c runner.c runner_pool.c task.c)
target_link_libraries(executor PUBLIC catalogue)
