cmake_minimum_required(VERSION 3.20)
project(gpufarm VERSION 0.1.0 LANGUAGES C)

option(GPUFARM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GPUFARM_FUZZ "Build the libFuzzer targets; scripts/fuzz sets the rest" OFF)
option(GPUFARM_WERROR "Treat warnings as errors" OFF)
option(GPUFARM_TESTS "Build the tests" ON)
option(GPUFARM_CUDA "Build the CUDA runner if a CUDA Toolkit is found" ON)
option(GPUFARM_LOCAL_ONLY "Build no tests, and kernels for this machine's GPUs alone" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(
  _GNU_SOURCE
  GPUFARM_VERSION="${PROJECT_VERSION}"
  GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68
  GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wvla
                    -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

# A benchmark's file holds both its descriptor and the function that measures. Dropping unused
# sections lets the coordinator and the CLI link the descriptors without a runner behind them.
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

if(GPUFARM_WERROR)
  add_compile_options(-Werror)
endif()
if(GPUFARM_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # As a shared library beside ASan's, GCC's UBSan ignores log_path, where the tests look.
  add_link_options(-fsanitize=address,undefined
    "$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

include(cmake/Embed.cmake)

foreach(folder proto base catalogue transport record spec executor analysis formats kernels agent
               dashboards coordinator cli)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)

if(GPUFARM_TESTS AND NOT GPUFARM_LOCAL_ONLY)
  enable_testing()
  add_subdirectory(tests)
endif()
