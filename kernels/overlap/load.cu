#include "kernels/latency/chase.cuh"

enum { THREADS = 256 };
/* In place of a count of FMAs that the compiler knows. */
enum { looped = -1 };
enum Work { independent, dependent };

/* `zero` ties values together without changing them; only the host knows that it is 0. */
struct Walk {
    uint64_t chain;
    uint32_t lines, position, warmed, lanes, steps, arithmetic, zero;
};

template <int LOADS> struct Places {
    uint64_t addresses[LOADS];
    float count[1]; /* the one chain of FMAs */

    __device__ void load()
    {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            addresses[i] = Load_cg::next(addresses[i]);
    }

    __device__ uint32_t all_bits() const
    {
        uint32_t bits = 0;
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            bits |= uint32_t(addresses[i]);
        return bits;
    }

    template <Work WORK, int FMAS = looped> __device__ void compute(const Walk &walk, float one)
    {
        if (WORK == dependent)
            count[0] = __uint_as_float(__float_as_uint(count[0]) | (all_bits() & walk.zero));
        uint32_t left = FMAS == looped ? walk.arithmetic : 0;
        do_stretches<32>(count, left, one);
#pragma unroll
        for (int i = 0; i < FMAS; i++)
            count[0] = fmaf(count[0], one, 1);
        if (WORK == dependent)
#pragma unroll
            for (int i = 0; i < LOADS; i++)
                addresses[i] ^= __float_as_uint(count[0]) & walk.zero;
    }

    __device__ uint64_t time_first_use() const
    {
        uint64_t start = read_cycles();
        await_value(all_bits());
        return read_cycles() - start;
    }
};

/* Not inlined: 64 copies of the permutation would take long to compile. */
static __device__ __noinline__ uint64_t start_of(uint64_t chain, uint32_t lines, uint32_t step)
{
    return line_address(chain, lines, step);
}

template <int LOADS, Work WORK>
DEVICE void time_stalls(Probe *probe, const Walk &walk, float one, Places<LOADS> &places,
                        uint64_t *totals)
{
    uint64_t issue = 0, first_use = 0;
    time_steps(probe, walk.steps, [&](uint32_t step) {
        if (step == walk.steps) /* the untimed lap is over */
            issue = first_use = 0;
        await_value(places.all_bits());
        uint64_t start = read_cycles();
        places.load();
        issue += read_cycles() - start;
        if (WORK == independent)
            places.template compute<WORK>(walk, one);
        first_use += places.time_first_use();
        if (WORK == dependent)
            places.template compute<WORK>(walk, one);
        return 0;
    });
    if (threadIdx.x == 0) {
        totals[0] = issue;
        totals[1] = first_use;
    }
}

template <int LOADS, Work WORK, int FMAS, bool STALLS>
DEVICE void walk_chain(Probe *probe, Walk walk, uint64_t *totals)
{
    warm_lines<Load_cg>(probe, walk.chain, walk.lines, walk.position, walk.warmed);
    if (threadIdx.x >= walk.lanes)
        return;
    float one = __uint_as_float(__float_as_uint(1) | walk.zero);
    Places<LOADS> places;
    places.count[0] = in_each_lane(walk.zero);
#pragma unroll
    for (int i = 0; i < LOADS; i++)
        places.addresses[i] = start_of(walk.chain, walk.lines,
                                       walk.position + walk.warmed +
                                           (threadIdx.x * LOADS + i) * LAPS_RUN * walk.steps);

    if (STALLS)
        time_stalls<LOADS, WORK>(probe, walk, one, places, totals);
    else
        time_laps(probe, [&] {
#pragma unroll 1
            for (uint32_t step = 0; step < walk.steps; step++) {
                places.load();
                places.template compute<WORK, FMAS>(walk, one);
            }
        });

    unsigned long long output = places.count[0];
#pragma unroll
    for (int i = 0; i < LOADS; i++)
        output += (places.addresses[i] - walk.chain) / LINE_BYTES;
    atomicAdd((unsigned long long *)&probe->output, output);
}

#define WALK(name, stalls, work, loads, fmas)                                                      \
    KERNEL __launch_bounds__(THREADS, 1) name##_##work##_##loads##_##fmas(                         \
        Probe *probe, uint64_t chain, uint32_t lines, uint32_t position, uint32_t warmed,          \
        uint32_t lanes, uint32_t steps, uint32_t arithmetic, uint32_t zero, uint64_t *totals)      \
    {                                                                                              \
        walk_chain<loads, work, fmas, stalls>(                                                     \
            probe, {chain, lines, position, warmed, lanes, steps, arithmetic, zero}, totals);      \
    }
#define WALKS(loads)                                                                               \
    WALK(steps, false, independent, loads, looped)                                                 \
    WALK(steps, false, dependent, loads, looped)                                                   \
    WALK(stalls, true, independent, loads, looped)                                                 \
    WALK(stalls, true, dependent, loads, looped)

WALKS(1)
WALKS(2)
WALKS(4)
WALKS(8)
WALKS(16)
WALKS(32)
WALKS(64)

/* A loop's branches would add about a fifth to the FMAs, and so make fewer seem to hide. */
#define EXACT(fmas) WALK(steps, false, independent, 1, fmas) WALK(steps, false, dependent, 1, fmas)

EXACT(0)
EXACT(32)
EXACT(64)
EXACT(96)
EXACT(128)
EXACT(160)
EXACT(192)
EXACT(224)
EXACT(256)
EXACT(288)
EXACT(320)
EXACT(352)
EXACT(384)
EXACT(416)
EXACT(448)
EXACT(480)
EXACT(512)
