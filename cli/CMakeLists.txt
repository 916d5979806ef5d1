pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(smartcols REQUIRED IMPORTED_TARGET smartcols)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(gpufarm ${sources})
target_link_libraries(gpufarm PRIVATE analysis formats supervision PkgConfig::curl
                                      PkgConfig::smartcols)
embed_files(gpufarm private_sql_files ${PROJECT_SOURCE_DIR}/sql/private/create_reader.sql)
