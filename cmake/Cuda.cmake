# Finds nvcc and compiles kernels to fatbins. Nothing links against the Toolkit: the CUDA runner
# opens the driver when it starts.
set(GPUFARM_KERNELS_FROM "" CACHE PATH "Another build folder, whose compiled kernels this one takes")
if(GPUFARM_KERNELS_FROM)
  foreach(setting GPUFARM_NVCC GPUFARM_CUDA_ARCHITECTURES GPUFARM_CUDA_PTX)
    load_cache(${GPUFARM_KERNELS_FROM} READ_WITH_PREFIX their_ ${setting})
    set(${setting} "${their_${setting}}" CACHE STRING "As in GPUFARM_KERNELS_FROM" FORCE)
  endforeach()
endif()
find_program(GPUFARM_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin
             PATHS /usr/local/cuda /opt/cuda ${PROJECT_SOURCE_DIR}/.cuda)
if(NOT GPUFARM_NVCC)
  return()
endif()

# nvcc may be a wrapper far from its Toolkit, so it is asked where the headers are.
execute_process(COMMAND ${GPUFARM_NVCC} --dryrun -E -x cu /dev/null ERROR_VARIABLE nvcc_plan)
string(REGEX MATCH "INCLUDES=\"-I([^\"]+)\"" unused "${nvcc_plan}")
get_filename_component(CUDA_INCLUDE_DIR "${CMAKE_MATCH_1}" ABSOLUTE)
execute_process(COMMAND ${GPUFARM_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "V([0-9]+\\.[0-9]+\\.[0-9]+)" unused "${nvcc_banner}")
set(CUDA_TOOLKIT_VERSION "${CMAKE_MATCH_1}")
if(CUDA_TOOLKIT_VERSION VERSION_LESS 12.4)
  message(WARNING "${GPUFARM_NVCC} is CUDA ${CUDA_TOOLKIT_VERSION}; gpufarm needs 12.4 or newer")
  return()
endif()
execute_process(COMMAND ${GPUFARM_NVCC} --list-gpu-code OUTPUT_VARIABLE nvcc_targets)

# Orin, sm_87, does not run the code of sm_86.
set(GPUFARM_CUDA_ARCHITECTURES "70;75;80;86;87;89;90;100;120" CACHE STRING
    "Architectures to build native code for, as far as the Toolkit knows them")
set(GPUFARM_CUDA_PTX 90 CACHE STRING "The PTX to embed, for cards that have no native code")

set(native_archs ${GPUFARM_CUDA_ARCHITECTURES})
if(GPUFARM_LOCAL_ONLY)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]\n" capabilities "${capabilities}")
  if(NOT capabilities)
    return()
  endif()
  # A card also runs the code of earlier ones with its major version.
  list(TRANSFORM capabilities REPLACE "\\..*" "")
  list(JOIN capabilities "|" majors)
  list(FILTER native_archs INCLUDE REGEX "^(${majors}).$")
endif()

set(nvcc_flags -std=c++17 -I${PROJECT_SOURCE_DIR} -Wno-deprecated-gpu-targets)
if(GPUFARM_WERROR)
  list(APPEND nvcc_flags --Werror=all-warnings)
endif()
set(source_archs ${GPUFARM_CUDA_PTX})
set(gencodes -gencode=arch=compute_${GPUFARM_CUDA_PTX},code=compute_${GPUFARM_CUDA_PTX})
foreach(arch IN LISTS native_archs)
  # The sources have a path for each of these, so one front-end pass serves several architectures.
  foreach(generation 70 75 80 90)
    if(arch GREATER_EQUAL generation)
      set(source_arch ${generation})
    endif()
  endforeach()
  if(nvcc_targets MATCHES "sm_${arch}\n")
    list(APPEND source_archs ${source_arch})
    list(APPEND gencodes -gencode=arch=compute_${source_arch},code=sm_${arch})
  endif()
endforeach()
list(REMOVE_DUPLICATES source_archs)
set(CUDA_FOUND TRUE)

# Compiles SOURCE to FILE with the remaining arguments, and appends its path to the list OUTPUTS.
macro(add_nvcc_output outputs file source)
  if(GPUFARM_KERNELS_FROM)
    list(APPEND ${outputs} ${GPUFARM_KERNELS_FROM}/kernels/${file})
  else()
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${file})
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${GPUFARM_NVCC} ${nvcc_flags} ${ARGN} -MD -MF ${output}.d -o ${output}
              ${CMAKE_CURRENT_SOURCE_DIR}/${source}
      DEPENDS ${source}
      DEPFILE ${output}.d
      COMMENT "Building CUDA kernels ${file}")
    list(APPEND ${outputs} ${output})
  endif()
endmacro()

macro(add_fatbin outputs name source)
  add_nvcc_output(${outputs} ${name}.fatbin ${source} -fatbin -Xfatbin=-compress-all ${gencodes})
endmacro()

macro(add_ptx outputs name source)
  foreach(arch IN LISTS source_archs)
    add_nvcc_output(${outputs} ${name}_${arch}.ptx ${source} -ptx -arch=compute_${arch})
  endforeach()
endmacro()
