/* The output of an nvbench program's `--json`. A state is a point, its axes are the parameters, and
 * each of its summaries is a figure or a fact. Numbers are written as strings. */
#include "formats/tools/nvbench.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/tools/scan.h"

#include <math.h>
#include <string.h>

enum { FORMAT_MAJOR = 1 };

/* The first row that matches decides. With no unit, a summary is a fact: it tells how the
 * measuring went, not how fast the code is. */
static const struct {
    const char *tag, *hint, *unit, *better;
} SUMMARIES[] = {
    {"nv/*/mean", "duration", "s", "lower"},
    {"nv/*/median", "duration", "s", "lower"},
    {"nv/*", "duration"},
    {"*", "duration", "s", "lower"},
    {"*", "byte_rate", "B/s", "higher"},
    {"*", "item_rate", "items/s", "higher"},
    {"nv/*/utilization", "percentage", "fraction", "higher"},
    {"nv/cupti/*", "percentage", "fraction", "higher"},
    {"*", "*"},
};

static const struct {
    const char *nvbench_name, *name;
} PROPERTIES[] = {
    {"number_of_sms", "sm_count"},
    {"l2_cache_size", "l2_bytes"},
    {"global_memory_size", "memory_bytes"},
    {"max_threads_per_sm", "max_threads_per_sm"},
    {"shared_memory_per_sm", "shared_bytes_per_sm"},
};

typedef struct {
    const json_t *devices;
    ToolResults *results;
    Pb__Run **runs;   /* for each device, and last for the CPU; made when a state needs one */
    GHashTable *seen; /* how often each point has come */
} Document;

static json_t *describe_gpu(const json_t *device)
{
    json_t *properties = json_object();
    for (gsize i = 0; i < G_N_ELEMENTS(PROPERTIES); i++)
        json_put(properties, PROPERTIES[i].name,
                 number_json(json_object_get(device, PROPERTIES[i].nvbench_name)));
    const json_t *ecc = json_object_get(device, "ecc_state");
    if (json_is_boolean(ecc))
        json_put(properties, "ecc", json_string(json_is_true(ecc) ? "on" : "off"));
    gint64 version = json_integer_at(device, "sm_version");
    return json_pack("{s:s, s:s?, s:o?, s:o}", "kind", "gpu", "model", json_text_at(device, "name"),
                     "arch", version ? json_sprintf("sm_%" G_GINT64_FORMAT, version / 10) : NULL,
                     "properties", properties);
}

static gboolean ran_on_the_cpu(const json_t *state)
{
    const json_t *summary;
    gsize i;
    json_array_foreach (json_object_get(state, "summaries"), i, summary)
        if (g_strcmp0(json_text_at(summary, "tag"), "nv/cpu_only/sample_size") == 0)
            return TRUE;
    return !json_is_integer(json_object_get(state, "device"));
}

static Pb__Run *run_of(const Document *reader, const json_t *state, GError **error)
{
    gsize cpu = json_array_size(reader->devices), at = 0;
    while (at < cpu && !json_equal(json_object_get(json_array_get(reader->devices, at), "id"),
                                   json_object_get(state, "device")))
        at++;
    if (ran_on_the_cpu(state)) {
        at = cpu;
    } else if (at == cpu) {
        fail(error, ERROR_INPUT, "device: is not one of the file's devices");
        return NULL;
    }
    if (!reader->runs[at])
        reader->runs[at] =
            tool_results_add_run(reader->results, at, NULL,
                                 at == cpu ? json_pack("{s:s}", "kind", "host")
                                           : describe_gpu(json_array_get(reader->devices, at)),
                                 error);
    return reader->runs[at];
}

/* nvbench adds up the steps of a range, so that an axis has 0.30000000000000004 for 0.3. */
static double without_rounding_error(double value)
{
    double rounded = round_to_15_digits(value);
    return isfinite(rounded) ? rounded : value;
}

static gboolean read_axes(const json_t *state, json_t *params, GError **error)
{
    const json_t *axis;
    gsize i;
    json_array_foreach (json_object_get(state, "axis_values"), i, axis) {
        json_t *value = json_object_get(axis, "value");
        gboolean is_text = g_strcmp0(json_text_at(axis, "type"), "string") == 0;
        json_t *param = is_text ? json_incref(value) : number_json(value);
        if (json_is_real(param))
            json_real_set(param, without_rounding_error(json_real_value(param)));
        if (json_object_set_new(params, json_text_at(axis, "name"), param) != 0)
            return fail(error, ERROR_INPUT,
                        "axis_values[%zu]: should have a name, and a value of its type", i);
    }
    return TRUE;
}

/* An axis may list a value twice, and each state is a measurement of its own. */
static void number_repeats(const Document *reader, const Pb__Run *run, json_t *result)
{
    g_autoptr(json_t) point = json_pack("[s, O]", run->device->uuid, result);
    char *key = json_to_key(point);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(reader->seen, key)) + 1;
    g_hash_table_insert(reader->seen, key, GUINT_TO_POINTER(count));
    if (count > 1)
        json_put(json_object_get(result, "params"), "nvbench.repeat", json_integer(count));
}

static const json_t *value_of(const json_t *summary)
{
    const json_t *entry;
    gsize i;
    json_array_foreach (json_object_get(summary, "data"), i, entry)
        if (g_strcmp0(json_text_at(entry, "name"), "value") == 0)
            return json_object_get(entry, "value");
    return NULL;
}

static gboolean read_summary(const json_t *summary, json_t *result, GError **error)
{
    const char *tag = json_text_at(summary, "tag"), *hint = json_text_at(summary, "hint");
    if (!tag)
        return fail(error, ERROR_INPUT, "a summary has no tag");
    gsize kind = 0;
    while (!text_matches(SUMMARIES[kind].tag, tag) ||
           !text_matches(SUMMARIES[kind].hint, hint ? hint : ""))
        kind++;
    const char *name = g_str_has_prefix(tag, "nv/") ? tag + strlen("nv/") : tag;
    g_autoptr(json_t) number = number_json(value_of(summary));
    double value = json_number_value(number);
    if (!number)
        return !SUMMARIES[kind].unit || fail(error, ERROR_INPUT, "%.80s: is not a number", tag);
    if (SUMMARIES[kind].unit)
        result_add_figure(result, name, SUMMARIES[kind].unit, SUMMARIES[kind].better, value);
    else if (g_str_equal(tag, "nv/cold/sm_clock_rate/mean"))
        json_put(result, "telemetry", json_pack("{s:f}", "sm_clock_mhz", value / 1e6));
    else
        json_object_set(json_member(result, "facts", json_object), name, number);
    return TRUE;
}

gboolean nvbench_skip_is_failure(const Pb__Result *result)
{
    if (result->status != PB__RESULT__STATUS__UNSUPPORTED)
        return FALSE;
    if (!g_str_has_prefix(result->benchmark, "nvbench."))
        return FALSE;
    return g_str_has_prefix(result->reason, "Unexpected error:") ||
           g_str_has_prefix(result->reason, "Skipped because a previous state requested");
}

static gboolean read_outcome(const json_t *state, json_t *result, GError **error)
{
    if (json_true_at(state, "is_skipped")) {
        const char *reason = json_text_at(state, "skip_reason");
        json_object_update_new(result, json_pack("{s:s, s:s}", "status", "unsupported", "reason",
                                                 reason ? reason : "skipped"));
        return TRUE;
    }
    const json_t *summary;
    gsize i;
    json_array_foreach (json_object_get(state, "summaries"), i, summary)
        if (!read_summary(summary, result, error))
            return FALSE;
    if (!json_object_get(result, "figures"))
        json_object_update_new(
            result, json_pack("{s:s, s:s}", "status", "failed", "reason", "nvbench gave no time"));
    return TRUE;
}

static gboolean read_state(const Document *reader, const char *benchmark, const json_t *state,
                           GError **error)
{
    g_autoptr(json_t) result = result_json("nvbench", benchmark, NULL, NULL);
    Pb__Run *run = run_of(reader, state, error);
    if (!run || !read_axes(state, json_object_get(result, "params"), error))
        return FALSE;
    number_repeats(reader, run, result);
    if (!read_outcome(state, result, error))
        return FALSE;
    return tool_results_add(reader->results, run, g_steal_pointer(&result), error);
}

gboolean nvbench_read_document(const json_t *document, ToolResults *results, GError **error)
{
    const json_t *version =
        json_object_get(json_object_get(json_object_get(document, "meta"), "version"), "json");
    if (json_integer_at(version, "major") != FORMAT_MAJOR)
        return fail(error, ERROR_INPUT, "meta.version.json: gpufarm reads nvbench's format %d only",
                    FORMAT_MAJOR);
    const json_t *devices = json_object_get(document, "devices"), *benchmark, *state;
    if (!tool_results_check_gpu_count(results, json_array_size(devices), error))
        return FALSE;
    g_autofree Pb__Run **runs = g_new0(Pb__Run *, json_array_size(devices) + 1);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Document reader = {devices, results, runs, seen};
    gsize b, s;
    json_array_foreach (json_object_get(document, "benchmarks"), b, benchmark) {
        const char *name = json_text_at(benchmark, "name");
        if (!name)
            return fail(error, ERROR_INPUT, "benchmarks[%zu]: has no name", b);
        json_array_foreach (json_object_get(benchmark, "states"), s, state)
            if (!read_state(&reader, name, state, error))
                return fail_in(error, "benchmarks[%zu].states[%zu]", b, s);
    }
    return TRUE;
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "\"benchmarks\"\\s*:") && scan_has(text, "\"devices\"\\s*:");
}

static gboolean read_json(const char *text, ToolResults *results, GError **error)
{
    g_autoptr(json_t) document = scan_document(text, "benchmarks", results, error);
    return document && nvbench_read_document(document, results, error);
}

const Reader nvbench_reader = {
    .name = "nvbench",
    .reads = "an nvbench program's `--json`",
    .recognises = recognises,
    .read = read_json,
};
