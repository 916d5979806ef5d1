# scripts/fuzz links these, with clang. Other builds only compile them, so that they keep compiling.

if(GPUFARM_FUZZ)
    # Counters would keep the benchmarks' measuring functions in, which only a runner can link.
    target_compile_options(catalogue PRIVATE -fno-sanitize=fuzzer-no-link)
endif()

function(add_fuzzer name library)
    if(GPUFARM_FUZZ)
        add_executable(fuzz-${name} ${name}.c ${ARGN})
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz-${name} OBJECT ${name}.c ${ARGN})
    endif()
    target_link_libraries(fuzz-${name} PRIVATE ${library})
    target_compile_options(fuzz-${name} PRIVATE -Wno-unused-parameter)
endfunction()

add_fuzzer(spec documents)
add_fuzzer(file formats)
add_fuzzer(request coordinator mutate.c)
add_fuzzer(reply agent mutate.c)
