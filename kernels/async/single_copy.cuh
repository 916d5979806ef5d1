/* Timing copies to shared memory one at a time, for async.latency and async.issue. */
#pragma once

#include "kernels/async/copy.cuh"
#include "kernels/async/source.h"

enum { THREADS = 128 };

struct Copies {
    const uint4 *data;
    uint32_t bytes, count_a_lap, source;
};

/* `copy(n, tile, from)` makes the n-th copy, and returns once every thread may read it. */
template <class Copy> DEVICE void time_copies(Probe *probe, Copies copies, Copy copy)
{
    uint32_t vectors = copies.bytes / 16, sum = 0;
    if (copies.source == FROM_L2)
        for (uint32_t i = threadIdx.x; i < LAPS_RUN * copies.count_a_lap * vectors; i += THREADS)
            sum += word_sum(__ldcg(copies.data + i));
    /* Carried from copy to copy, or working them out would move into the timed part. */
    uint32_t tile = 0, advance = copies.source != SAME_AGAIN;
    const uint4 *from = copies.data;
    time_steps(probe, copies.count_a_lap, [&](uint32_t n) {
        await_block(sum);
        uint64_t start = read_cycles();
        copy(n, tile, from);
        uint64_t cycles = read_cycles() - start;
        for (uint32_t i = (threadIdx.x + WARP) % THREADS; i < vectors; i += THREADS)
            sum += word_sum(shared_vectors[i]);
        tile += advance;
        from += advance * vectors;
        return cycles;
    });
    probe_output(probe, sum);
}
