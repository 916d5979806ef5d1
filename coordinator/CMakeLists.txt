pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)

add_executable(gpufarm-coordinator
  main.c tokens.c
  db/db.c db/migrate.c db/store.c
  fleet/fleet.c fleet/requests.c fleet/watch.c
  api/api.c api/arguments.c api/export.c api/import.c api/jobs.c api/listings.c api/routes.c
  api/submit.c)
target_link_libraries(gpufarm-coordinator PRIVATE analysis transport PkgConfig::libpq
                                                  PkgConfig::microhttpd)

file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sql/migrations/*.sql)
file(GLOB queries CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sql/queries/*.sql)
embed_files(gpufarm-coordinator migration_files ${migrations})
embed_files(gpufarm-coordinator query_files ${queries})
