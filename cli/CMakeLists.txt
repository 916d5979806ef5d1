pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(smartcols REQUIRED IMPORTED_TARGET smartcols)

file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c gate/*.c output/*.c private/*.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(cli STATIC ${sources})
target_link_libraries(cli PUBLIC analysis executor formats html_parts spec PkgConfig::curl
                                 PkgConfig::smartcols)
embed_files(cli private_sql_files ${PROJECT_SOURCE_DIR}/sql/schema/create_reader.sql
            ${PROJECT_SOURCE_DIR}/sql/fleet/suspend_access.sql)

add_executable(gpufarm main.c)
target_link_libraries(gpufarm PRIVATE built-in cli)

add_subdirectory(reference)
