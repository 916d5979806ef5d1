add_library(base STATIC api_options.c arena.c arguments.c ca_bundle.c command_line.c config_file.c
                        embedded.c error.c fields.c files.c hosts.c marks.c option.c page.c
                        pattern_set.c program.c settings.c statistics.c text.c text_set.c
                        trim_folder.c units.c wire.c)
target_link_libraries(base PUBLIC proto PkgConfig::glib m)

# Apart, so that the agent and the runners do not link Jansson.
add_library(base-json STATIC arguments_json.c json.c message_json.c)
target_link_libraries(base-json PUBLIC base PkgConfig::jansson)
