# Made-up farms for the verdicts, and the program that `scripts/bench detect` runs on them.
add_library(synthetic STATIC support/made_up.c support/synthetic.c support/synthetic_histories.c)
target_link_libraries(synthetic PUBLIC analysis built-in)
add_executable(detect support/detect.c)
target_link_libraries(detect PRIVATE synthetic)
set_target_properties(detect PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(test-${name} ${source})
    target_link_libraries(test-${name} PRIVATE coordinator harness synthetic)
    set_target_properties(test-${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${name} COMMAND test-${name})
    # GLib's slice allocator would hide leaks from the sanitizer.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT G_SLICE=always-malloc TIMEOUT 120)
endforeach()

if(GPUFARM_SANITIZE)
    add_executable(faulty support/faulty.c)
    set_target_properties(faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    if(TARGET gpufarm-compiler)
        target_sources(gpufarm-compiler PRIVATE support/sanitized_compiler.c)
        target_link_options(gpufarm-compiler PRIVATE LINKER:--wrap=setrlimit)
    endif()
endif()

add_executable(logged-runner support/logged_runner.c)
target_link_libraries(logged-runner PRIVATE harness)
target_compile_options(logged-runner PRIVATE -Wno-unused-parameter)
set_target_properties(logged-runner PROPERTIES
    OUTPUT_NAME gpufarm-runner-host RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/logged)

if(TARGET cuda-runner)
    add_executable(planting-runner gpu/planting_runner.c)
    target_link_libraries(planting-runner PRIVATE cuda-runner)
    target_link_options(planting-runner PRIVATE LINKER:--wrap=gpu_launch)
    set_target_properties(planting-runner PROPERTIES
        OUTPUT_NAME gpufarm-runner-cuda RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/planting)
endif()

add_executable(swarm swarm/swarm.c swarm/figures.c swarm/recording.c)
target_link_libraries(swarm PRIVATE built-in record transport)
set_target_properties(swarm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(stand-in MODULE stand_in/cuda.c stand_in/nvml.c stand_in/readings.c
                            stand_in/user_kernels.c stand_in/world.c)
target_link_libraries(stand-in PRIVATE PkgConfig::glib m)
# Like the real driver, it is not built with the sanitizers.
target_compile_options(stand-in PRIVATE -Wno-unused-parameter -fno-sanitize=all)
target_link_options(stand-in PRIVATE -fno-sanitize=all)

add_subdirectory(fuzz)

# The protocols in Python, for the scripted runner and the scripted agent.
file(GLOB protocols ${PROJECT_SOURCE_DIR}/proto/*.proto)
add_custom_command(
    OUTPUT proto/agent_pb2.py proto/compiler_pb2.py proto/record_pb2.py proto/runner_pb2.py
    COMMAND ${PROTOC} -I${PROJECT_SOURCE_DIR} --python_out=. ${protocols}
    DEPENDS ${protocols})
add_custom_target(python-protocols ALL DEPENDS proto/agent_pb2.py)
