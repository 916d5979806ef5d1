/* All that a GPU benchmark sees of CUDA. A call that goes wrong fails the trial, or finds it
 * unsupported, and then returns zeros; see trial.h. */
#pragma once

#include "kernels/harness/patterns.h"
#include "kernels/harness/records.h"
#include "kernels/harness/trial.h"

typedef struct {
    /* What the loaded kernels were compiled for: 70, 75, 80 or 90, and no newer than the card. */
    int arch;
    int card_arch; /* 90 for sm_90 */
    guint sm_count;
    guint max_threads_per_sm, max_blocks_per_sm;
    gsize shared_per_sm, max_shared_per_block;
    gsize l2_bytes;
    /* A power of two, far beyond any cache, of which two fit in memory with room to spare. */
    gsize stream_bytes;
    gboolean integrated; /* its memory is the host's */
    double pin_rate;     /* GB/s; 0 if the driver does not tell */
    double peak_ghz;
    guint sm_ids[MAX_SM_IDS];
} GpuInfo;

const GpuInfo *gpu_info(void);

/* Finds the trial unsupported on cards older than `arch`. */
void gpu_require(Trial *trial, int arch, const char *feature);

/* Memory. It lasts until the trial ends. */

typedef guint64 GpuPointer;

/* Holds whatever an earlier trial left there. */
GpuPointer gpu_alloc(Trial *trial, gsize bytes);
/* What a further gpu_alloc() could have, at most. */
gsize gpu_free_bytes(Trial *trial);
GpuPointer gpu_alloc_zeros(Trial *trial, gsize bytes);
/* Reading this many times L2's size pushes all else out of it. */
enum { FLUSHED_L2S = 4 };
/* Holds noise_word()s, and is only to be read. If it is far larger than L2, its start is in no
 * cache. */
GpuPointer gpu_alloc_noise(Trial *trial, gsize bytes);
/* Pushes all else out of L2, by reading. */
void gpu_flush_l2(Trial *trial);
/* Each line starts with the address of the next, in the order of chain_line(). */
GpuPointer gpu_alloc_chain(Trial *trial, guint lines);
/* The same in memory that the trial has already. */
void gpu_link_chain(Trial *trial, GpuPointer chain, guint lines);
/* How many lines of such a chain to read, in order, for the caches to reach their steady state.
 * Where it is far larger than L2, a walk that goes on from an earlier one needs only its pages. */
static inline guint chain_lines_to_warm(guint lines, gboolean goes_on)
{
    enum { LINES_TO_FIND_PAGES = 32768 };
    gsize l2_lines = gpu_info()->l2_bytes / LINE_BYTES;
    if (goes_on && lines >= FLUSHED_L2S * l2_lines)
        return MIN(LINES_TO_FIND_PAGES, 2 * l2_lines);
    return MIN(3 * (gsize)lines, 2 * l2_lines);
}
/* How evenly a buffer spreads over L2 depends on its physical pages, which differ from run to run.
 * A benchmark that feels this allocates more, and moves by the n-th of these offsets each round. */
enum { GPU_PAGE_BYTES = 2 * MiB };
static inline gsize gpu_room_to_move(void)
{
    return MIN((gsize)GiB, gpu_info()->stream_bytes);
}
static inline gsize gpu_place(guint nth)
{
    return scramble(nth) % (gpu_room_to_move() / GPU_PAGE_BYTES) * GPU_PAGE_BYTES;
}
/* Whether it depends on the physical pages of so many bytes how much of them stays in L2. */
static inline gboolean gpu_is_near_l2_size(gsize bytes)
{
    return bytes > gpu_info()->l2_bytes / 3 && bytes < gpu_info()->l2_bytes * 3 / 2;
}
/* Takes the mark off the lines that a kernel has loaded as the last to be evicted. */
void gpu_unmark_l2(Trial *trial);
/* Undoes what earlier kernels have added to each thread's local memory. */
void gpu_reset_local_memory(Trial *trial);
/* The same, and has the driver put it on other pages. The driver clears the old ones meanwhile,
 * so the next launch is not to be timed. */
void gpu_move_local_memory(Trial *trial);
/* Host memory near the card, which a GpuPointer can also hold. One a trial. */
void *gpu_alloc_host(Trial *trial, gsize bytes, gboolean pinned);
/* A TMA descriptor of the buffer as rows of up to 1 KiB, to be fetched `box_bytes` at a time. */
GpuPointer gpu_tensor_map(Trial *trial, GpuPointer buffer, gsize bytes, gsize box_bytes);

/* Noise of gpu_info()->stream_bytes, handed out in windows, so that a round that reads little still
 * finds none of it in a cache. */
typedef struct {
    GpuPointer base;
    gsize next;
} GpuStream;

typedef struct {
    GpuPointer address;
    gsize offset;
    guint32 sum;
} GpuWindow;

GpuStream gpu_stream(Trial *trial);
GpuWindow gpu_stream_next(GpuStream *stream, gsize bytes);

void gpu_write(Trial *trial, GpuPointer target, const void *data, gsize bytes);
/* Fills the start of a __constant__ variable of the benchmark's .cu file. */
void gpu_write_constant(Trial *trial, const char *name, const void *data, gsize bytes);
/* A copy on the host. */
const void *gpu_read(Trial *trial, GpuPointer source, gsize bytes);
WrongBits gpu_read_wrong_bits(Trial *trial, GpuPointer source);
/* The sum of 32-bit words, modulo 2^32, formed on the card. */
guint32 gpu_sum(Trial *trial, GpuPointer source, gsize bytes);

/* Kernels. Each argument goes as 64 bits, of which a narrower parameter takes the low ones. */

typedef struct {
    guint blocks, threads;
    gsize shared_bytes;
    /* The y and z sides of the grid and of a block, or 0. The counts above are of the whole. */
    guint grid_yz[2], block_yz[2];
    guint cluster[3];     /* its sides in blocks, or zeros */
    gboolean cooperative; /* so its blocks may wait for each other */
} GpuShape;

typedef struct {
    void *function;
    const char *name;
    GpuShape shape;
    guint max_resident_blocks;    /* on one SM */
    guint registers, local_bytes; /* of a thread */
    gsize shared_bytes;           /* of a block, static and dynamic */
    guint timed_threads;          /* of a block; all of them, unless the benchmark lowers it */
    void **parameters;            /* if set, where each argument is, in place of the GpuArgs */
} GpuKernel;

enum { GPU_MAX_ARGS = 16 };
typedef struct {
    guint64 values[GPU_MAX_ARGS];
} GpuArgs;

#define SHAPE(...) ((GpuShape){__VA_ARGS__})
#define ARGS(...) ((GpuArgs){{__VA_ARGS__}})

/* From the benchmark's .cu file. A '.' or '-' in the name stands for '_'. */
GpuKernel gpu_kernel(Trial *trial, GpuShape shape, const char *name_format, ...)
    G_GNUC_PRINTF(3, 4);
/* Finds the trial unsupported unless an SM can hold this many of the kernel's blocks. */
void gpu_require_resident(Trial *trial, const GpuKernel *kernel, guint blocks);

/* The kernel's PTX as compiled for this card. Only for files that kernels/CMakeLists.txt names. */
const char *gpu_kernel_ptx(Trial *trial, const GpuKernel *kernel);

/* Untimed. */
void gpu_launch(Trial *trial, const GpuKernel *kernel, GpuArgs args);

/* Timing. These also record the kernel's registers, local bytes and occupancy. */

/* Seconds, between two events. */
double gpu_time(Trial *trial, const GpuKernel *kernel, GpuArgs args);
/* The same of several launches in a row, for each. */
double gpu_time_each(Trial *trial, const GpuKernel *kernel, GpuArgs args, guint64 launches);
/* The same of the driver's own copy. */
double gpu_time_copy(Trial *trial, GpuPointer to, GpuPointer from, gsize bytes);

/* For pageable memory, where part of the work is the host's: seconds on the host's clock. */
double gpu_time_staged_copy(Trial *trial, GpuPointer to, GpuPointer from, gsize bytes);

typedef struct {
    double seconds;         /* of the whole launch, between two events */
    double logged_seconds;  /* from the first block's start to the last one's end */
    double cycles;          /* for which an SM had logged work, on average */
    double resident_blocks; /* on an SM during those cycles, on average */
    guint32 output;
} GridRun;

/* For a kernel whose first parameter is a BlockLog array, which `args` leaves out. */
GridRun gpu_time_grid(Trial *trial, const GpuKernel *kernel, GpuArgs args);

/* For a kernel whose first parameter is a Probe, which `args` leaves out. */
Probe gpu_probe(Trial *trial, const GpuKernel *kernel, GpuArgs args);
/* The round of a benchmark that needs no more: probes, checks the output and records the laps. */
void gpu_sample_laps(Trial *trial, const GpuKernel *kernel, GpuArgs args, double operations,
                     guint64 expected_output);
/* Records each lap, divided by its operations, as the metrics "cycles" and "ns". */
void gpu_record_laps(Trial *trial, const Probe *probe, double operations);
/* Records the metrics "bandwidth" and "pin_share", and holds them to the pin rate. */
void gpu_record_dram_traffic(Trial *trial, double bytes, double seconds);
/* Ends a round of a load: records SENSOR_METRICS, as far as the card tells them. */
void gpu_record_sensors(Trial *trial);

#define LOAD_SECONDS(defaults)                                                                     \
    {                                                                                              \
        "seconds", "how long the load lasts", defaults,                                            \
            .min = 1, .max = G_TIME_SPAN_DAY * 7 / G_TIME_SPAN_SECOND                              \
    }
#define SENSOR_METRICS                                                                             \
    {"sm_clock", "MHz", NEITHER, "the SMs' clock, counted by a kernel"},                           \
        {"memory_clock", "MHz", NEITHER, "the memory's clock"},                                    \
        {"power", "W", NEITHER, "the driver's average over about a second"},                       \
    {                                                                                              \
        "temperature", "C", NEITHER, "of the GPU, in degrees Celsius"                              \
    }
#define LATENCY_METRICS(what)                                                                      \
    {"cycles", "cycles", LOWER, what ", in SM clock cycles"},                                      \
    {                                                                                              \
        "ns", "ns", LOWER, "the same, at the clock counted in the kernel"                          \
    }
#define DRAM_METRICS(what)                                                                         \
    {"bandwidth", "GB/s", HIGHER, what},                                                           \
    {                                                                                              \
        "pin_share", "%", HIGHER, "the same, as a share of the pin rate"                           \
    }
