# Built by scripts/fuzz, with clang.

# Counters would keep the benchmarks' measuring functions in, which only a runner can link.
target_compile_options(catalogue PRIVATE -fno-sanitize=fuzzer-no-link)

function(add_fuzzer name library)
    add_executable(fuzz-${name} ${name}.c ${ARGN})
    target_link_libraries(fuzz-${name} PRIVATE ${library})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    target_compile_options(fuzz-${name} PRIVATE -Wno-unused-parameter)
endfunction()

add_fuzzer(spec documents)
add_fuzzer(file formats)
add_fuzzer(request coordinator mutate.c)
add_fuzzer(reply agent mutate.c)
