add_executable(gpufarm-agent identity.c link.c main.c session.c spool.c work.c)
target_link_libraries(gpufarm-agent PRIVATE supervision transport)
