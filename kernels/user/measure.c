#include "kernels/user/measure.h"

#include "base/error.h"
#include "kernels/user/arguments.h"
#include "kernels/user/buffers.h"
#include "kernels/user/check.h"
#include "kernels/user/compile.h"

/* 128 lanes, and an FMA counts as two. No card has more without tensor cores or packed types. */
enum { MOST_LAUNCHES_IN_A_ROW = 256, MOST_OPERATIONS_AN_SM_AND_CYCLE = 256 };

static struct {
    const Pb__Kernel *kernel;
    char *toolkit;
    BenchmarkEntry entries[2];
} adopted;

void user_kernel_offer(Arena *arena, Pb__Inventory *inventory)
{
    /* With no driver there is no GPU, and a note says so already. */
    if (!driver_cuda_major())
        return;
    g_autoptr(GError) error = NULL;
    if (!compile_check(arena, &error)) {
        fail_in(&error, "users' kernels cannot run");
        ARENA_APPEND(arena, inventory, notes, wire_text(arena, error->message));
        return;
    }
    Pb__OfferedBenchmark *offer = wire_new(arena, &pb__offered_benchmark__descriptor);
    offer->name = KERNEL_OFFER;
    offer->version = KERNEL_METHOD;
    ARENA_APPEND(arena, inventory, benchmarks, offer);
}

static void look_for_output(Trial *trial, const Variant *variant)
{
    guint64 written = 0;
    for (gsize i = 0; i < variant->n_buffers; i++)
        if (arg_is_output(variant->buffers[i].arg))
            written += buffer_count_changes(trial, &variant->buffers[i].buffer);
    trial_fact(trial, "elements_written", (double)written);
    if (written == 0)
        trial_warn(trial, "the kernel wrote none of its outputs, so the compiler may have removed "
                          "the work that was to be timed");
}

static void record_resources(Trial *trial, const GpuKernel *kernel)
{
    trial_record_exact(trial, "registers", kernel->registers);
    trial_record_exact(trial, "local_bytes", kernel->local_bytes);
    trial_record_exact(trial, "shared_bytes", (double)kernel->shared_bytes);
    trial_record_exact(trial, "occupancy",
                       100 * launch_occupancy(kernel, launch_resident_blocks(kernel)));
    trial_fact(trial, "blocks", kernel->shape.blocks);
    trial_fact(trial, "threads", kernel->shape.threads);
    const guint *cluster = kernel->shape.cluster;
    if (cluster[0])
        trial_fact(trial, "blocks_a_cluster", cluster[0] * cluster[1] * cluster[2]);
}

static void sample(Trial *trial, const Variant *variant, double bytes, double operations)
{
    GpuPointer flusher = buffer_make_flusher(trial);
    while (trial_next_round(trial)) {
        buffer_flush_l2(trial, flusher);
        double cold_s = gpu_time_each(trial, &variant->kernel, ARGS(0), 1);
        double warm_s = gpu_time_each(trial, &variant->kernel, ARGS(0),
                                      trial_repeats(trial, MOST_LAUNCHES_IN_A_ROW));
        trial_record(trial, "time", 1e6 * warm_s);
        trial_record(trial, "cold_time", 1e6 * cold_s);
        if (bytes > 0) {
            trial_record(trial, "bandwidth", bytes / warm_s / 1e9);
            trial_record(trial, "cold_bandwidth", bytes / cold_s / 1e9);
        }
        if (operations > 0)
            trial_record(trial, "rate", operations / warm_s / 1e9);
    }
}

static void check_against_pin_rate(Trial *trial, double bytes, gboolean wide_arithmetic)
{
    const GpuInfo *gpu = gpu_info();
    /* What was written may still be in L2 when the kernel ends. */
    double least_traffic = (bytes - (double)gpu->l2_bytes) / trial_median(trial, "cold_time") / 1e3;
    if (gpu->pin_rate > 0 && least_traffic > gpu->pin_rate)
        trial_warn(trial,
                   "from a cold cache it beats the memory's pin rate of %.0f GB/s, so it "
                   "moves fewer bytes than the spec says",
                   gpu->pin_rate);
    double peak = MOST_OPERATIONS_AN_SM_AND_CYCLE * gpu->sm_count * gpu->peak_ghz;
    if (peak > 0 && !wide_arithmetic && trial_median(trial, "rate") > peak)
        trial_warn(trial,
                   "it beats the card's limit of %.0f G operations a second, so it does "
                   "fewer than the spec says",
                   peak);
}

static void measure(Trial *trial)
{
    const Pb__Kernel *kernel = adopted.kernel;
    g_auto(Variant) variant = variant_of_point(trial, kernel);
    const Pb__Compiled *code = code_of_point(trial);
    variant_shape(&variant, code);
    arguments_describe(&variant);
    arguments_make(&variant, code);
    double bytes = kernel->bytes ? variant_evaluate(&variant, "bytes", kernel->bytes) : 0;
    double operations =
        kernel->operations ? variant_evaluate(&variant, "operations", kernel->operations) : 0;
    variant_run_once(&variant);
    if (!trial_ok(trial))
        return;
    look_for_output(trial, &variant);
    if (kernel->check)
        check_outputs(&variant);
    record_resources(trial, &variant.kernel);
    timing_wake(trial);
    sample(trial, &variant, bytes, operations);
    check_against_pin_rate(trial, bytes, code->wide_arithmetic);
}

const BenchmarkEntry *user_kernel_adopt(Arena *arena, const Pb__RunnerRequest *request,
                                        GError **error)
{
    const Pb__Kernel *kernel = request->experiment->kernel;
    if (!kernel_check(kernel, error))
        return NULL;
    if (!g_str_equal(kernel->method, KERNEL_METHOD)) {
        fail(error, ERROR_INPUT, "this runner measures users' kernels another way");
        return NULL;
    }
    adopted.toolkit = compile_open(arena, request, error);
    if (!adopted.toolkit)
        return NULL;
    adopted.kernel = kernel;
    adopted.entries[0] = (BenchmarkEntry){kernel_benchmark(arena, kernel), measure, "user_buffers"};
    return adopted.entries;
}

void user_kernel_sign(Arena *arena, Pb__Run *run)
{
    run->kernel = (Pb__Kernel *)adopted.kernel;
    run->kernel_hash = arena_adopt(arena, kernel_hash(adopted.kernel));
    run->toolkit = adopted.toolkit;
}
