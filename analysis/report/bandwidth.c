/* What can the device move? */
#include "analysis/report/questions.h"

static Amount rate(Answer *answer, const char *benchmark, const char *where)
{
    return required(answer, SERIES(benchmark, "bandwidth"), "%s", where);
}

static void describe_dram(Answer *answer)
{
    Amount read = rate(answer, "bandwidth.dram", "operation=read"),
           write = rate(answer, "bandwidth.dram", "operation=write"),
           copy = rate(answer, "bandwidth.dram", "operation=copy");
    Amount of_pins =
        quotient(answer, measured(answer, SERIES("bandwidth.dram", "pin_share"), "operation=read"),
                 constant(answer, 100));
    add_sentence(answer, "%s read from DRAM%s.", show(answer, read, AS_GBPS),
                 isnan(of_pins.value) ? ""
                                      : phrase(answer, ", which is %s of what its pins can carry",
                                               show(answer, of_pins, AS_SHARE)));
    if (add_advice(answer,
                   "A kernel that reads and writes DRAM has no more to gain once the two "
                   "add up to %s.",
                   show(answer, copy, AS_GBPS)))
        add_method(answer, "A copy counts bytes read plus bytes written.");
    add_key_row(answer, read, AS_GBPS, "DRAM read", "DRAM read bandwidth");
    add_row(answer, write, AS_GBPS, "DRAM write");
    add_row(answer, copy, AS_GBPS, "DRAM copy");
    add_key_row(answer, rate(answer, "bandwidth.cache", "level=l2"), AS_GBPS,
                "L2 read, best load width", "L2 bandwidth");
    add_row(answer, rate(answer, "bandwidth.cache", "level=l1"), AS_GBPS,
            "L1 read, best load width");
    add_row(answer, rate(answer, "bandwidth.cache", "level=shared"), AS_GBPS,
            "Shared memory read, best load width");
}

static Amount at_stride(Answer *answer, const char *operation, int stride)
{
    SeriesName series = SERIES("bandwidth.stride", "bandwidth");
    Amount apart = required(answer, series, "operation=%s stride=%d", operation, stride);
    return quotient(answer, apart, required(answer, series, "operation=%s stride=4", operation));
}

static void describe_strides(Answer *answer)
{
    Amount read = at_stride(answer, "read", 128), write = at_stride(answer, "write", 128);
    if (!add_sentence(
            answer,
            "With lanes 128 B apart, reads are %s coalesced reads, and writes %s coalesced "
            "writes.",
            speed(answer, read), speed(answer, write)))
        return;
    conclude_speed(answer, "strided reads against coalesced ones", read);
    conclude_speed(answer, "strided writes against coalesced ones", write);
    if (is_slower(read) || is_slower(write))
        add_advice(answer, "Have neighbouring lanes touch neighbouring words: use a struct of "
                           "arrays, or transpose through shared memory.");
    add_row(answer, at_stride(answer, "read", 8), AS_RATIO, "Reads with lanes 8 B apart");
    add_row(answer, at_stride(answer, "write", 8), AS_RATIO, "Writes with lanes 8 B apart");
    add_row(answer, read, AS_RATIO, "Reads with lanes 128 B apart");
    add_row(answer, write, AS_RATIO, "Writes with lanes 128 B apart");
    add_method(answer, "With a stride, each lane moves 4 B of DRAM, and only those bytes count.");
}

static void describe_link(Answer *answer)
{
    SeriesName series = SERIES("bandwidth.link", "bandwidth");
    const char *where = "size=268435456 memory";
    Amount pinned = required(answer, series, "%s=pinned direction=to-device", where),
           pageable = required(answer, series, "%s=pageable direction=to-device", where);
    Amount gain = quotient(answer, pinned, pageable);
    if (is_faster(gain))
        add_advice(answer, "Pin host buffers (cudaMallocHost): copies to the card are then %s.",
                   show(answer, gain, AS_SPEED));
    add_row(answer, pinned, AS_GBPS, "Host to card, 256 MiB, pinned");
    add_row(answer, required(answer, series, "%s=pinned direction=to-host", where), AS_GBPS,
            "Card to host, 256 MiB, pinned");
    add_row(answer, pageable, AS_GBPS, "Host to card, 256 MiB, pageable");
}

void ask_bandwidth(Answer *answer)
{
    describe_dram(answer);
    describe_strides(answer);
    describe_link(answer);
}

void ask_other_bandwidth(Answer *answer)
{
    Amount read = measured_at_level(answer, "DRAM", "read");
    add_sentence(answer, "%s read from DRAM.", show(answer, read, AS_GBPS));
    add_key_row(answer, read, AS_GBPS, "DRAM read", "DRAM read bandwidth");
    add_row(answer, measured_at_level(answer, "DRAM", "write"), AS_GBPS, "DRAM write");
    add_row(answer, measured_at_level(answer, "L2", "read"), AS_GBPS, "L2 read");
    add_method(answer, "Another method (%s), which does not try poor coalescing.",
               answer->subject->method->name);
}

static void describe_threads(Answer *answer, double footprint, const char *operation)
{
    const Observation *best = highest_figure(answer, SERIES("host.bandwidth", "bandwidth"),
                                             "footprint=%.0f operation=%s", footprint, operation);
    if (!add_sentence(answer, "%s to %s over %s, with %s.",
                      show(answer, cite(answer, best), AS_GBPS), operation,
                      show(answer, cite_param(answer, best, "footprint"), AS_BYTES),
                      show_count(answer, cite_param(answer, best, "threads"), "thread")))
        answer_needs(answer, "host.bandwidth");
}

void ask_host_bandwidth(Answer *answer)
{
    /* A smaller footprint may be a cache's figure. */
    SeriesName series = SERIES("host.bandwidth", "bandwidth");
    double footprint = largest_param(answer, series, "footprint", "*");
    describe_threads(answer, footprint, "read");
    describe_threads(answer, footprint, "write");
    describe_threads(answer, footprint, "copy");
    if (answer->text->len > 0)
        add_method(answer, "Each rate is that of the best count of CPU threads tried.");
    const char *reads = phrase(answer, "footprint=%.0f operation=read", footprint);
    const Observation *best = highest_figure(answer, series, "%s", reads);
    if (best && figure_param(best, "threads") > 1)
        add_sentence(answer, "One thread reads %s.",
                     show(answer, required(answer, series, "%s threads=1", reads), AS_GBPS));
}
