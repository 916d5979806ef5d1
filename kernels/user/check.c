#include "kernels/user/check.h"

#include "base/text.h"
#include "catalogue/user_kernel.h"
#include "kernels/user/arguments.h"
#include "kernels/user/buffers.h"
#include "kernels/user/compile.h"

/* The baseline's outputs, each in the place of the variant's buffer that it is for. */
typedef struct {
    Buffer of[KERNEL_MAX_ARGS]; /* a count of 0 where there is none */
} Outputs;

/* A baseline is often slow, and the same for many points. So its outputs stay on the card. */
static struct {
    GHashTable *outputs; /* by the values of its parameters */
    gsize bytes;
} kept;

/* Another order of sums, or a fused multiply, moves the last digits. Those of a softmax lie far
 * below 1, where any fixed tolerance would also pass zeros. */
static double usual_tolerance(Trial *trial, const Buffer *expected)
{
    static const double BY_BYTES[] = {[1] = 0.125, [2] = 2e-3, [4] = 1e-5, [8] = 1e-12};
    ElementFormat format = expected->format;
    if (format.encoding < FLOATING)
        return 0;
    double share = format.encoding == BRAIN_FLOATING ? 1.6e-2 : BY_BYTES[format.bytes];
    return fmax(share * buffer_magnitude(trial, expected), element_decode(format, 1));
}

static Mismatches find_mismatches(const Variant *variant, const Buffer *ours,
                                  const Buffer *expected)
{
    const char *formula = variant->definition->check->tolerance;
    double tolerance = g_str_equal(formula, KERNEL_USUAL_TOLERANCE)
                           ? usual_tolerance(variant->trial, expected)
                           : variant_evaluate(variant, "tolerance", formula);
    return buffer_compare(variant->trial, ours, expected, tolerance);
}

static void compare(const Variant *variant, const ArgBuffer *ours, const Buffer *expected,
                    const char *source)
{
    Trial *trial = variant->trial;
    const char *name = ours->arg->name;
    if (ours->buffer.count != expected->count)
        trial_fail(trial,
                   "%s cannot be checked, since it has %" G_GUINT64_FORMAT
                   " elements, and %" G_GUINT64_FORMAT " in %s",
                   name, ours->buffer.count, expected->count, source);
    Mismatches wrong = find_mismatches(variant, &ours->buffer, expected);
    if (wrong.count == 0)
        return;
    g_autofree char *value = buffer_format_element(trial, &ours->buffer, ~wrong.first);
    g_autofree char *right = buffer_format_element(trial, expected, ~wrong.first);
    trial_fail(trial,
               "wrong output: %s[%llu] is %s, and %s in %s; %llu of its %" G_GUINT64_FORMAT
               " elements differ",
               name, ~wrong.first, value, right, source, wrong.count, expected->count);
}

static void check_expected(const Variant *variant, const Pb__Kernel__Arg *contents)
{
    const ArgBuffer *ours = arguments_find_buffer(variant, contents->name);
    Buffer expected =
        arguments_describe_buffer(variant, contents, element_type_find(ours->arg->type, NULL));
    if (!contents->file)
        expected.count = ours->buffer.count;
    buffer_make(variant->trial, &expected);
    compare(variant, ours, &expected, contents->file ? contents->file->name : "the formula");
    memory_give_back(expected.address);
}

static const char *member_name(const Pb__Kernel__Arg *arg)
{
    const char *dot = strrchr(arg->name, '.');
    return dot ? dot + 1 : arg->name;
}

typedef enum { BY_NAME, BY_MEMBER_NAME, BY_ORDER } Pairing;

static gboolean are_a_pair(const Pb__Kernel__Arg *a, const Pb__Kernel__Arg *b, Pairing pairing)
{
    if (pairing == BY_ORDER)
        return a->role == b->role;
    return pairing == BY_NAME ? g_ascii_strcasecmp(a->name, b->name) == 0
                              : g_ascii_strcasecmp(member_name(a), member_name(b)) == 0;
}

/* Sets partners[i] to the baseline's buffer for the variant's i-th, and gives it the same seed. */
static void pair_buffers(const Variant *variant, Variant *baseline, const ArgBuffer **partners)
{
    gboolean paired[KERNEL_MAX_ARGS] = {0};
    for (Pairing pairing = BY_NAME; pairing <= BY_ORDER; pairing++) {
        for (gsize b = 0; b < baseline->n_buffers; b++) {
            ArgBuffer *theirs = &baseline->buffers[b];
            for (gsize i = 0; i < variant->n_buffers && !paired[b]; i++) {
                if (partners[i] || !are_a_pair(variant->buffers[i].arg, theirs->arg, pairing))
                    continue;
                paired[b] = TRUE;
                partners[i] = theirs;
                theirs->buffer.seed = variant->buffers[i].buffer.seed;
            }
        }
    }
    for (gsize b = 0; b < baseline->n_buffers; b++)
        if (!paired[b] && arg_is_output(baseline->buffers[b].arg))
            trial_fail(variant->trial, "there is an output %s, which the checked kernel lacks",
                       baseline->buffers[b].arg->name);
}

static void run_baseline(const Variant *variant, Variant *baseline, Outputs *outputs)
{
    const ArgBuffer *partners[KERNEL_MAX_ARGS] = {0};
    const Pb__Compiled *code = code_for(baseline->trial, baseline->definition, baseline->names);
    variant_shape(baseline, code);
    arguments_describe(baseline);
    pair_buffers(variant, baseline, partners);
    arguments_make(baseline, code);
    variant_run_once(baseline);
    trial_prefix_reason(baseline->trial, "in the baseline, ");
    for (gsize i = 0; i < variant->n_buffers; i++)
        if (partners[i] && arg_is_output(partners[i]->arg))
            outputs->of[i] = partners[i]->buffer;
}

static gsize outputs_bytes(const Outputs *outputs)
{
    gsize bytes = 0;
    for (gsize i = 0; i < KERNEL_MAX_ARGS; i++)
        bytes += buffer_bytes(&outputs->of[i]);
    return bytes;
}

static void free_kept(gpointer data)
{
    Outputs *outputs = data;
    for (gsize i = 0; i < KERNEL_MAX_ARGS; i++)
        if (outputs->of[i].address)
            driver.cuMemFree_v2(outputs->of[i].address);
    kept.bytes -= outputs_bytes(outputs);
    g_free(outputs);
}

/* As far as there is room. */
static void keep(Trial *trial, const char *key, const Outputs *outputs)
{
    gsize bytes = outputs_bytes(outputs), most_bytes = gpu_info()->stream_bytes / 8;
    if (!trial_ok(trial) || bytes > most_bytes)
        return;
    if (kept.bytes + bytes > most_bytes)
        g_hash_table_remove_all(kept.outputs);
    Outputs *copy = g_memdup2(outputs, sizeof *outputs);
    gboolean whole = TRUE;
    for (gsize i = 0; i < KERNEL_MAX_ARGS; i++) {
        gsize size = buffer_bytes(&outputs->of[i]);
        CUdeviceptr address = 0;
        if (size > 0)
            whole &= CUDA(NULL, cuMemAlloc_v2, &address, size) &&
                     CUDA_IN(trial, cuMemcpyAsync, address, outputs->of[i].address, size, NULL);
        copy->of[i].address = address;
    }
    kept.bytes += bytes;
    if (whole)
        g_hash_table_replace(kept.outputs, g_strdup(key), copy);
    else
        free_kept(copy);
}

static gboolean agrees_with_kept(const Variant *variant, const char *key)
{
    const Outputs *outputs = g_hash_table_lookup(kept.outputs, key);
    for (gsize i = 0; outputs && i < variant->n_buffers; i++) {
        const Buffer *ours = &variant->buffers[i].buffer, *expected = &outputs->of[i];
        if (expected->count == 0)
            continue;
        if (expected->count != ours->count)
            return FALSE;
        if (find_mismatches(variant, ours, expected).count > 0)
            return FALSE;
    }
    return outputs != NULL;
}

/* Gives it the check's values in place of the point's. Returns all its values, as one text. */
static char *set_baseline_values(Variant *baseline, const Pb__Kernel__Check *check)
{
    for (gsize i = 0; i < check->n_against; i++) {
        const char *value;
        g_autofree char *name = text_split_pair(check->against[i], &value, NULL);
        if (name)
            names_set(baseline->names, name, value);
    }
    GString *values = g_string_new(NULL);
    for (gsize i = 0; i < baseline->definition->n_params; i++) {
        const char *name = baseline->definition->params[i]->name;
        const char *value = names_get(baseline->names, name);
        if (value)
            g_string_append_printf(values, "%s\n", value);
        else
            trial_fail(baseline->trial, "the baseline's parameter %s has no value", name);
    }
    return g_string_free(values, FALSE);
}

static void check_against_baseline(const Variant *variant, const Pb__Kernel__Check *check)
{
    Trial *trial = variant->trial;
    g_auto(Variant) baseline =
        variant_of_point(trial, check->kernel ? check->kernel : variant->definition);
    g_autofree char *key = set_baseline_values(&baseline, check);
    if (!kept.outputs)
        kept.outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_kept);
    /* A mismatch is never laid on kept outputs, which an earlier variant may have written over. */
    if (agrees_with_kept(variant, key) || !trial_ok(trial))
        return;
    Outputs outputs = {0};
    run_baseline(variant, &baseline, &outputs);
    keep(trial, key, &outputs);
    for (gsize i = 0; i < variant->n_buffers; i++)
        if (outputs.of[i].count > 0)
            compare(variant, &variant->buffers[i], &outputs.of[i], "the baseline");
}

void check_outputs(const Variant *variant)
{
    Trial *trial = variant->trial;
    const Pb__Kernel__Check *check = variant->definition->check;
    gboolean has_baseline = check->kernel || check->n_against > 0;
    for (gsize i = 0; i < check->n_expected; i++)
        check_expected(variant, check->expected[i]);
    if (has_baseline)
        check_against_baseline(variant, check);
    if (trial_ok(trial))
        trial_fact_text(trial, "output", has_baseline ? "agrees with the baseline" : "as expected");
}
