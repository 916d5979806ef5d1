pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)

file(GLOB parts CONFIGURE_DEPENDS alerts/*.c db/*.c fleet/*.c http/*.c queue/*.c routes/*.c)
add_library(coordinator STATIC cancellation.c counters.c limiter.c scratch_file.c tokens.c ${parts})
target_link_libraries(coordinator PUBLIC analysis dashboard formats spec transport PkgConfig::libpq
                                         PkgConfig::microhttpd PkgConfig::curl)

add_executable(gpufarm-coordinator main.c)
target_link_libraries(gpufarm-coordinator PRIVATE built-in coordinator)

add_executable(list-routes reference/main.c)
target_link_libraries(list-routes PRIVATE coordinator)
set_target_properties(list-routes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(sql ${PROJECT_SOURCE_DIR}/sql)
file(GLOB migrations CONFIGURE_DEPENDS ${sql}/migrations/*.sql)
file(GLOB queries CONFIGURE_DEPENDS ${sql}/*/queries/*.sql)
file(STRINGS ${sql}/definitions.txt definitions REGEX "^[^#]")
list(TRANSFORM definitions PREPEND ${sql}/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sql}/definitions.txt)
embed_files(coordinator migration_files ${migrations})
embed_files(coordinator query_files ${queries})
embed_files(coordinator definition_files ${definitions})
