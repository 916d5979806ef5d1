pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(smartcols REQUIRED IMPORTED_TARGET smartcols)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(gpufarm ${sources})
target_link_libraries(gpufarm PRIVATE analysis supervision PkgConfig::curl PkgConfig::smartcols
                                      ${CSV_LIBRARY})
