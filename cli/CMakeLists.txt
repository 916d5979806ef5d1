pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(smartcols REQUIRED IMPORTED_TARGET smartcols)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
add_executable(gpufarm
  main.c client.c invocation.c local_run.c spec_operand.c ${commands}
  output/cells.c output/figures.c output/job_status.c output/listing.c output/pivot.c
  output/progress.c output/report_text.c output/table.c
  private/farm_dir.c private/postgres.c private/service.c)
target_link_libraries(gpufarm PRIVATE analysis supervision PkgConfig::curl PkgConfig::smartcols
                                      ${CSV_LIBRARY})
