# What `cmake --install` puts where. The components are agent, coordinator and cli. The programs
# find one another by lying in one folder.
include(GNUInstallDirs)
set(reference ${PROJECT_BINARY_DIR}/reference)
set(man1 ${CMAKE_INSTALL_MANDIR}/man1)
# Always with a suffix: under ~/.local, share/gpufarm is the private farm.
set(data ${CMAKE_INSTALL_DATADIR}/gpufarm)

foreach(daemon agent coordinator)
  install(TARGETS gpufarm-${daemon} COMPONENT ${daemon})
  install(FILES ${reference}/gpufarm-${daemon}.1 DESTINATION ${man1} COMPONENT ${daemon})
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}-${daemon} RENAME copyright
          COMPONENT ${daemon})
endforeach()

install(TARGETS gpufarm-runner-host gpufarm-runner-tool COMPONENT agent)
install(DIRECTORY kernels/tools DESTINATION ${data}-agent COMPONENT agent)
install(DIRECTORY deploy/slurm deploy/node-problem-detector DESTINATION ${data}-agent
        USE_SOURCE_PERMISSIONS COMPONENT agent)
if(TARGET gpufarm-runner-cuda)
  install(TARGETS gpufarm-runner-cuda gpufarm-compiler COMPONENT agent)
  install(FILES deploy/NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR}-agent COMPONENT agent)
endif()

install(DIRECTORY dashboards/grafana DESTINATION ${data}-coordinator USE_SOURCE_PERMISSIONS
        COMPONENT coordinator PATTERN source EXCLUDE)
if(DASHBOARD_LICENCES)
  install(FILES ${DASHBOARD_LICENCES} DESTINATION ${CMAKE_INSTALL_DOCDIR}-coordinator
          RENAME dashboard-licences COMPONENT coordinator)
  install(FILES ${DASHBOARD_LICENCES} TYPE DOC RENAME dashboard-licences COMPONENT cli)
endif()

install(TARGETS gpufarm COMPONENT cli)
install(DIRECTORY ${reference}/ DESTINATION ${man1} COMPONENT cli
        FILES_MATCHING PATTERN *.1 REGEX "/gpufarm-(agent|coordinator)\\.1$" EXCLUDE)
install(FILES ${reference}/gpufarm.bash RENAME gpufarm COMPONENT cli
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT cli)
install(FILES LICENSE README.md TYPE DOC COMPONENT cli)
install(DIRECTORY docs examples TYPE DOC COMPONENT cli)

include(cmake/Debian.cmake)
