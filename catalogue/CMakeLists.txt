add_library(catalogue STATIC attachments.c benchmark.c code.c counterparts.c formula.c
                             include_folder.c kernel_args.c program.c sweep.c tool.c tuning.c
                             user_kernel.c)
target_link_libraries(catalogue PUBLIC base)

add_library(catalogue-json STATIC json.c)
target_link_libraries(catalogue-json PUBLIC base-json catalogue)
