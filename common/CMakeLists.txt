# Three layers, so that the agent and the runners do not pull in YAML or JSON.
add_library(common STATIC arena.c config_file.c embedded.c error.c files.c program.c settings.c
                          text.c units.c wire.c)
target_link_libraries(common PUBLIC proto PkgConfig::glib m)

add_library(supervision STATIC rig.c runner.c survey.c)
target_link_libraries(supervision PUBLIC common)

add_library(transport STATIC curve.c socket.c)
target_link_libraries(transport PUBLIC common PkgConfig::zmq)

add_library(documents STATIC catalogue_json.c hosts.c json.c kernel_args.c kernel_spec.c
                             message_json.c policy.c record.c result_file.c
                             spec.c sweep.c targets.c yaml_tree.c)
target_link_libraries(documents PUBLIC common catalogue PkgConfig::jansson PkgConfig::yaml)
file(GLOB suites CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/suites/*.yaml)
embed_files(documents suite_files ${suites})
