#include "kernels/host/machine.h"

#include <string.h>

enum { READ, WRITE, COPY };

const Benchmark host_bandwidth = {
    .name = "host.bandwidth",
    .version = "1",
    .kind = ON_HOST,
    .exclusive = TRUE,
    .purpose = "Bandwidth of the host's memory, by thread count",
    .method = "Each thread, held to a CPU of its own, works through its own share of the buffer, "
              "which it touched first. Reads and writes use 32 B vectors where the CPU has them; "
              "writes are ordinary cached stores. A copy is memcpy() from one half of the share to "
              "the other, and counts bytes read plus bytes written. Sums of the data are checked.",
    .params =
        PARAMS({"operation", "what is done to the buffer", "read, write, copy",
                CHOICES("read", "write", "copy")},
               {"threads", "threads that share the work", "1, 2, 4, 8, 16", .min = 1, .max = 1024},
               {"footprint", "bytes that all threads together touch", "512MiB", .min = MiB,
                .max = 64 * GiB, .unit = UNIT_BYTES, .step = 64 * KiB}),
    .metrics = METRICS({"bandwidth", "GB/s", HIGHER, "bytes moved by all threads"}),
};

enum { LANES = 8, UNROLL = 4, MOST_REPEATS = 4096 };
typedef guint32 Vector __attribute__((vector_size(LANES * sizeof(guint32))));

#ifdef __x86_64__
#define WIDEST __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST
#endif

typedef struct {
    int operation;
    Vector *buffer;
    gsize share; /* vectors for each thread; a multiple of 2 * UNROLL */
    guint64 repeats;
    guint32 *sums;
} Job;

WIDEST static guint32 read_vectors(const Vector *vectors, gsize count)
{
    Vector a = {0}, b = {0}, c = {0}, d = {0};
    for (gsize i = 0; i < count; i += UNROLL) {
        a += vectors[i];
        b += vectors[i + 1];
        c += vectors[i + 2];
        d += vectors[i + 3];
    }
    Vector all = a + b + c + d;
    guint32 sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += all[lane];
    return sum;
}

WIDEST static void write_ramp(Vector *vectors, gsize count)
{
    Vector words = (Vector){0, 1, 2, 3, 4, 5, 6, 7} * ramp_word(1);
    for (gsize i = 0; i < count; i++, words += ramp_word(LANES))
        vectors[i] = words;
}

static void prepare(guint thread, gpointer data)
{
    const Job *job = data;
    Vector *share = job->buffer + thread * job->share;
    gsize filled = job->operation == READ   ? job->share
                   : job->operation == COPY ? job->share / 2
                                            : 0;
    write_ramp(share, filled);
    memset(share + filled, 0, (job->share - filled) * sizeof(Vector));
}

static void work(guint thread, gpointer data)
{
    const Job *job = data;
    Vector *share = job->buffer + thread * job->share;
    guint32 sum = 0;
    for (guint64 repeat = 0; repeat < job->repeats; repeat++) {
        if (job->operation == READ)
            sum += read_vectors(share, job->share);
        else if (job->operation == WRITE)
            write_ramp(share, job->share);
        else
            memcpy(share + job->share / 2, share, job->share / 2 * sizeof(Vector));
        /* Or the compiler could keep the last repeat alone. */
        __asm__ volatile("" ::: "memory");
    }
    job->sums[thread] = sum;
}

static void check(Trial *trial, const Job *job, guint threads)
{
    gsize written = job->operation == COPY ? job->share / 2 : job->share;
    for (guint thread = 0; thread < threads && trial_ok(trial); thread++) {
        const Vector *end = job->buffer + (thread + 1) * job->share;
        guint32 expected = ramp_sum(written * LANES);
        if (job->operation == READ)
            trial_check(trial, "the sum read", job->sums[thread],
                        (guint32)(expected * job->repeats));
        else
            trial_check(trial, "the sum written", read_vectors(end - written, written), expected);
    }
}

void host_bandwidth_measure(Trial *trial)
{
    guint threads = trial_param(trial, "threads");
    gsize footprint = trial_param(trial, "footprint"), granule = 2 * (gsize)UNROLL;
    Job job = {.operation = (int)trial_param(trial, "operation"),
               .buffer = host_alloc(trial, footprint),
               .share = footprint / sizeof(Vector) / threads / granule * granule,
               .sums = trial_scratch(trial, threads * sizeof(guint32))};
    host_time(trial, threads, prepare, &job);

    while (trial_next_round(trial)) {
        job.repeats = trial_repeats(trial, MOST_REPEATS);
        double bytes = (double)(job.repeats * threads * job.share * sizeof(Vector));
        trial_record(trial, "bandwidth", bytes / host_time(trial, threads, work, &job) / 1e9);
    }
    check(trial, &job, threads);
}
