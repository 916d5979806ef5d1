/* The JSON of Google Benchmark. An entry is one repetition of a benchmark, or a statistic of them
 * all. Its name holds its arguments, as in "BM_copy/1024/rows:8/manual_time". */
#include "base/error.h"
#include "base/text.h"
#include "formats/csv/convention.h"
#include "formats/tools/scan.h"

#include <string.h>

static const char *const TIME_UNITS[] = {"ns", "us", "ms", "s", NULL};
static const double NANOSECONDS[] = {1, 1e3, 1e6, 1e9};

/* Any other number of an entry is one of the program's counters. */
static const char *const NOT_COUNTERS[] = {"family_index",
                                           "per_family_instance_index",
                                           "repetitions",
                                           "repetition_index",
                                           "threads",
                                           "iterations",
                                           NULL};

static json_t *result_named(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    g_autoptr(GString) family = g_string_new(parts[0]);
    json_t *params = json_object();
    for (guint i = 1, arguments = 0; parts[0] && parts[i]; i++) {
        g_auto(GStrv) argument = scan_groups(parts[i], "^(?:(.+):)?(-?[\\d.]+)$");
        json_t *value = argument ? json_from_text(argument[2], strlen(argument[2]), NULL) : NULL;
        if (value) {
            g_autofree char *numbered = g_strdup_printf("arg%u", arguments++);
            gboolean is_named = *argument[1] && !json_object_get(params, argument[1]);
            json_put(params, is_named ? argument[1] : numbered, value);
        } else if (scan_has(parts[i], "^(real|manual|process)_time$")) {
            json_put(params, parts[i], json_integer(1));
        } else {
            g_string_append_printf(family, "/%s", parts[i]);
        }
    }
    return result_json("google-benchmark", family->str, NULL, params);
}

static void add_counter(json_t *result, const char *name, double value)
{
    if (g_str_equal(name, "bytes_per_second"))
        result_add_figure(result, name, "B/s", "higher", value);
    else if (g_str_equal(name, "items_per_second"))
        result_add_figure(result, name, "items/s", "higher", value);
    else if (scan_has(name, "(?i)(/s|/sec|per_sec|per_second|flops)$"))
        result_add_figure(result, name, "1/s", "higher", value);
    else
        result_add_figure(result, name, "count", "neither", value);
}

static gboolean read_figures(json_t *entry, json_t *result, GError **error)
{
    const char *unit_name = json_text_at(entry, "time_unit"), *key;
    int unit = text_lookup("time_unit", unit_name ? unit_name : "ns", TIME_UNITS, error);
    if (unit < 0)
        return FALSE;
    if (!json_is_number(json_object_get(entry, "real_time")))
        return fail(error, ERROR_INPUT, "real_time: should be a number");
    json_t *value;
    json_object_foreach (entry, key, value) {
        if (!json_is_number(value) || g_strv_contains(NOT_COUNTERS, key))
            continue;
        double number = json_number_value(value);
        /* A program that times a GPU itself only waits on the CPU. */
        if (g_str_equal(key, "cpu_time") &&
            json_object_get(json_object_get(result, "params"), "manual_time"))
            continue;
        if (g_str_equal(key, "real_time") || g_str_equal(key, "cpu_time"))
            result_add_figure(result, key, "ns", "lower", number * NANOSECONDS[unit]);
        else
            add_counter(result, key, number);
    }
    return TRUE;
}

/* The name of an entry's benchmark, and its statistic or "". Before 1.5, only the name tells. */
static GStrv split_name(const json_t *entry)
{
    const char *name = json_text_at(entry, "name"), *type = json_text_at(entry, "run_type");
    const char *run_name = json_text_at(entry, "run_name");
    const char *statistic = json_text_at(entry, "aggregate_name");
    if (run_name || g_strcmp0(type, "iteration") == 0)
        return g_strdupv((GStrv)(const char *[]){name, run_name ? run_name : name,
                                                 statistic ? statistic : "", NULL});
    return scan_groups(name, "(?s)\\A(.*?)(?:_(mean|median|stddev|cv|BigO|RMS))?\\z");
}

/* Repetitions are samples. Without them, the median serves, or else the mean. */
static gboolean read_entries(const json_t *entries, Pb__Run *run, ToolResults *results,
                             GError **error)
{
    static const char *const KINDS[] = {"", "median", "mean"};
    g_autoptr(json_t) taken = json_object();
    for (gsize kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        json_t *entry;
        gsize i;
        json_array_foreach (entries, i, entry) {
            if (!json_text_at(entry, "name"))
                return fail(error, ERROR_INPUT, "benchmarks[%zu]: has no name", i);
            g_auto(GStrv) name = split_name(entry);
            if (!name || !g_str_equal(name[2], KINDS[kind]))
                continue;
            if (kind > 0 && json_object_get(taken, name[1]))
                continue;
            json_put(taken, name[1], json_true());
            g_autoptr(json_t) result = result_named(name[1]);
            if (json_true_at(entry, "error_occurred"))
                result_set_status(result, "failed", json_text_at(entry, "error_message"));
            else if (json_true_at(entry, "skipped"))
                result_set_status(result, "unsupported", json_text_at(entry, "skip_message"));
            else if (!read_figures(entry, result, error))
                return fail_in(error, "benchmarks[%zu]", i);
            tool_results_gather(results, run, g_steal_pointer(&result));
        }
    }
    return TRUE;
}

/* Old versions write the date as their locale does. If that is unclear, --time serves. */
static gboolean read_date(const char *date, ToolResults *results, GError **error)
{
    const Source *source = results->source;
    Convention times;
    double time_us;
    if (!date || source->find_card)
        return TRUE;
    if (!convention_init(&times, &TIMES, source->dates, error))
        return FALSE;
    convention_learn(&times, date, 0);
    if (!convention_read(&times, date, &time_us, source->time_us ? NULL : error))
        return source->time_us || fail_in(error, "context.date");
    results->time_us = (gint64)time_us;
    return TRUE;
}

/* The file names no GPU, so it is about the host unless somebody says otherwise. */
static Pb__Run *add_run(const json_t *context, ToolResults *results, GError **error)
{
    const Source *source = results->source;
    const char *host = json_text_at(context, "host_name");
    if (!read_date(json_text_at(context, "date"), results, error))
        return NULL;
    if (!tool_results_check_gpu_count(results, 1, error))
        return NULL;
    if (source->model || source->device_count > 0)
        return tool_results_add_run(results, 0, host, json_pack("{s:s}", "kind", "gpu"), error);
    g_autofree char *cpus =
        g_strdup_printf("%" G_GINT64_FORMAT " CPUs", json_integer_at(context, "num_cpus"));
    return tool_results_add_host(results, host, cpus, error);
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "\"context\"\\s*:") && scan_has(text, "\"benchmarks\"\\s*:");
}

static gboolean read_json(const char *text, ToolResults *results, GError **error)
{
    g_autofree char *valid = scan_without_nan(text);
    g_autoptr(json_t) document = scan_document(valid, "benchmarks", results, error);
    Pb__Run *run = document ? add_run(json_object_get(document, "context"), results, error) : NULL;
    return run && read_entries(json_object_get(document, "benchmarks"), run, results, error);
}

const Reader google_benchmark_reader = {
    .name = "google-benchmark",
    .reads = "Google Benchmark's `--benchmark_format=json`",
    .recognises = recognises,
    .read = read_json,
};
