#include "kernels/host/machine.h"

const Benchmark host_latency = {
    .name = "host.latency",
    .version = "1",
    .kind = ON_HOST,
    .exclusive = TRUE,
    .purpose = "Latency of the host's caches and memory, by footprint",
    .method = "One thread, held to one CPU, follows pointers around a single random cycle of 64 B "
              "lines, in huge pages where the system allows. The lines that lead up to the start "
              "are read first, so the caches hold what they would after many laps. The line it "
              "ends on is checked.",
    .params = PARAMS({"footprint", "bytes that the cycle covers", "4KiB..256MiB*2", .min = KiB,
                      .max = 64 * GiB, .unit = UNIT_BYTES, .step = 64}),
    .metrics = METRICS({"ns", "ns", LOWER, "time of one dependent load"}),
};

enum { HOPS = 1024, MOST_REPEATS = 1024, MOST_WARMED_LINES = 2 * MiB };

typedef struct Line {
    const struct Line *next;
    char padding[64 - sizeof(gpointer)];
} Line;

typedef struct {
    Line *lines;
    guint32 count;
    const Line *position;
    guint64 hops;
} Chain;

static void link_and_warm(guint thread G_GNUC_UNUSED, gpointer data)
{
    Chain *chain = data;
    Line *line = &chain->lines[chain_line(0, chain->count)];
    chain->position = line;
    for (guint32 step = 1; step <= chain->count; step++) {
        Line *next = &chain->lines[chain_line(step, chain->count)];
        line->next = next;
        line = next;
    }
    for (guint32 step = chain->count - MIN(chain->count, MOST_WARMED_LINES); step < chain->count;
         step++)
        (void)*(const Line *volatile *)&chain->lines[chain_line(step, chain->count)].next;
}

static void chase(guint thread G_GNUC_UNUSED, gpointer data)
{
    Chain *chain = data;
    const Line *position = chain->position;
    for (guint64 hop = 0; hop < chain->hops; hop++)
        position = position->next;
    chain->position = position;
}

void host_latency_measure(Trial *trial)
{
    gsize footprint = trial_param(trial, "footprint");
    Chain chain = {host_alloc(trial, footprint), footprint / sizeof(Line)};
    host_time(trial, 1, link_and_warm, &chain);

    guint64 step = 0;
    while (trial_next_round(trial)) {
        chain.hops = HOPS * trial_repeats(trial, MOST_REPEATS);
        trial_record(trial, "ns", 1e9 * host_time(trial, 1, chase, &chain) / (double)chain.hops);
        step = (step + chain.hops) % chain.count;
        trial_check(trial, "the last line", chain.position - chain.lines,
                    chain_line(step, chain.count));
    }
}
