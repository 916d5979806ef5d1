# The .deb files that `cpack` makes: one for each component. scripts/package-deb runs it.

# The units name /usr/bin and /etc, so an install under another prefix leaves them out.
foreach(daemon agent coordinator)
  set(service COMPONENT ${daemon}-service EXCLUDE_FROM_ALL)
  install(FILES deploy/systemd/gpufarm-${daemon}.service DESTINATION /lib/systemd/system ${service})
  install(FILES deploy/systemd/${daemon}.conf DESTINATION /etc/gpufarm ${service})

  set(control ${PROJECT_BINARY_DIR}/debian/${daemon})
  foreach(file conffiles postinst prerm postrm)
    configure_file(deploy/debian/${file} ${control}/${file} @ONLY)
  endforeach()
  string(TOUPPER ${daemon} DAEMON)
  set(CPACK_DEBIAN_${DAEMON}_PACKAGE_NAME gpufarm-${daemon})
  file(GLOB CPACK_DEBIAN_${DAEMON}_PACKAGE_CONTROL_EXTRA ${control}/*)
  set(CPACK_COMPONENT_${DAEMON}_GROUP ${daemon})
  set(CPACK_COMPONENT_${DAEMON}-SERVICE_GROUP ${daemon})
endforeach()
set(CPACK_COMPONENTS_ALL agent agent-service coordinator coordinator-service cli)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The gpufarm authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "measures how GPUs' memory systems behave, across a fleet")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_AGENT_DESCRIPTION "The agent and its runners. GPUs need only the NVIDIA driver.")
set(CPACK_DEBIAN_COORDINATOR_DESCRIPTION "The server, with the HTTP API and the dashboard.")
set(CPACK_DEBIAN_COORDINATOR_PACKAGE_SUGGESTS postgresql)
set(CPACK_DEBIAN_CLI_PACKAGE_NAME gpufarm)
set(CPACK_DEBIAN_CLI_DESCRIPTION
    "The command line. `gpufarm run` also needs the agent, and `gpufarm up` all it suggests.")
set(CPACK_DEBIAN_CLI_PACKAGE_SUGGESTS "gpufarm-agent, gpufarm-coordinator, postgresql")
include(CPack)
