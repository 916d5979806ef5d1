if(GPUFARM_CUDA)
  include(${PROJECT_SOURCE_DIR}/cmake/Cuda.cmake)
endif()

add_library(built-in STATIC built_in.c)
target_link_libraries(built-in PUBLIC catalogue)

set(fatbins "")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS benchmarks.def)
file(STRINGS benchmarks.def entries REGEX "^(GPU|HOST)_BENCHMARK")
foreach(entry IN LISTS entries)
  string(REGEX MATCH "^([A-Z]+)_BENCHMARK\\(([a-z_]+), ([a-z_]+)\\)" unused ${entry})
  set(stem ${CMAKE_MATCH_2}/${CMAKE_MATCH_3})
  target_sources(built-in PRIVATE ${stem}.c)
  if(CUDA_FOUND AND CMAKE_MATCH_1 STREQUAL GPU)
    add_fatbin(fatbins ${CMAKE_MATCH_2}_${CMAKE_MATCH_3} ${stem}.cu)
  endif()
endforeach()

add_library(sandbox STATIC harness/sandbox.c)
target_link_libraries(sandbox PUBLIC base)

add_library(harness STATIC harness/host_memory.c harness/race.c harness/rounds.c harness/serve.c
                           harness/trial.c)
target_link_libraries(harness PUBLIC built-in sandbox)

add_executable(gpufarm-runner-host host/runner.c host/machine.c)
target_link_libraries(gpufarm-runner-host PRIVATE harness Threads::Threads)

# It needs nothing of the Toolkit.
add_library(nvml STATIC cuda/nvml.c cuda/readings.c cuda/tenants.c)
target_link_libraries(nvml PUBLIC base ${CMAKE_DL_LIBS})

add_executable(gpufarm-runner-tool tool/cards.c tool/command.c tool/descendants.c tool/main.c
                                   tool/offer.c tool/outputs.c tool/program.c)
target_link_libraries(gpufarm-runner-tool PRIVATE formats harness nvml spec)

if(NOT CUDA_FOUND)
  message(STATUS "Building without the CUDA runner")
  return()
endif()
message(STATUS "Building the CUDA runner with CUDA ${CUDA_TOOLKIT_VERSION}")
file(GLOB user_sources CONFIGURE_DEPENDS user/*.c)
# Objects, so that the tests can link a runner that plants faults.
add_library(cuda-runner OBJECT cuda/card.c cuda/context.c cuda/driver.c cuda/launch.c cuda/memory.c
                               cuda/pcie.c cuda/product.c cuda/runner.c cuda/timing.c
                               ${user_sources})
add_fatbin(fatbins user_buffers user/buffers.cu)
add_fatbin(fatbins harness cuda/harness.cu)
embed_files(cuda-runner fatbin_files ${fatbins})
# For benchmarks that report which instruction a library call became.
add_ptx(kept_ptx async_issue async/issue.cu)
embed_files(cuda-runner ptx_files ${kept_ptx})
target_include_directories(cuda-runner SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
target_compile_definitions(cuda-runner PRIVATE TOOLKIT_VERSION="${CUDA_TOOLKIT_VERSION}")
set(GPUFARM_MAX_BUFFER_MIB 8192 CACHE STRING
    "The largest streaming buffer, a power of two. Lower it only to check kernels, not to measure.")
set_property(SOURCE cuda/card.c PROPERTY COMPILE_DEFINITIONS
             MAX_BUFFER_MIB=${GPUFARM_MAX_BUFFER_MIB})
target_link_libraries(cuda-runner PUBLIC harness nvml ${CMAKE_DL_LIBS})
add_executable(gpufarm-runner-cuda)
target_link_libraries(gpufarm-runner-cuda PRIVATE cuda-runner)

file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.c)
add_executable(gpufarm-compiler ${compiler_sources})
target_link_libraries(gpufarm-compiler PRIVATE catalogue sandbox ${CMAKE_DL_LIBS})
