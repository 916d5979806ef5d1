/* The output of `dcgmi diag --json`. A test has a status for each GPU, and what it measured stands
 * inside sentences. Each major version has its own way to say which GPU a result is about. */
#include "base/error.h"
#include "base/text.h"
#include "formats/tools/scan.h"

#include <string.h>

#define NUMBER ":?\\s*(\\d+(?:\\.\\d+)?(?:e[-+]?\\d+)?)"

enum { MOST_GPUS = 64, GPU_GROUP = 1 };
enum { PASS, WARN, FAIL, SKIP, NOT_RUN };
static const char *const STATUSES[] = {"Pass", "Warn", "Fail", "Skip", "Not Run", NULL};

static const struct {
    const char *pattern, *metric, *unit, *better;
} QUANTITIES[] = {
    {"GPU to Host bandwidth" NUMBER " GB/s", "gpu_to_host", "GB/s", "higher"},
    {"Host to GPU bandwidth" NUMBER " GB/s", "host_to_gpu", "GB/s", "higher"},
    {"bidirectional bandwidth" NUMBER " GB/s", "bidirectional", "GB/s", "higher"},
    {"GPU to Host latency" NUMBER " us", "gpu_to_host_latency", "us", "lower"},
    {"Host to GPU latency" NUMBER " us", "host_to_gpu_latency", "us", "lower"},
    {"bidirectional latency" NUMBER " us", "bidirectional_latency", "us", "lower"},
    {"approximately" NUMBER " gigaflops", "rate", "GFLOP/s", "higher"},
    {"relative stress level" NUMBER, "stress_level", "count", "neither"},
    {"max power" NUMBER " W", "max_power", "W", "neither"},
    {"average power usage" NUMBER " W", "average_power", "W", "neither"},
    {"temperature average" NUMBER " C", "temperature", "C", "neither"},
};

typedef guint64 GpuSet;

typedef struct {
    ToolResults *results;
    const json_t *document;
    GpuSet gpus;
    Pb__Run *runs[MOST_GPUS], *host;
} Diagnostic;

static const json_t *body_of(const json_t *document)
{
    const json_t *body = json_object_get(document, "DCGM Diagnostic");
    return body ? body : json_object_get(document, "DCGM GPU Diagnostic");
}

static const char *detail(const json_t *document, const char *key)
{
    const json_t *places[] = {json_object_get(document, "metadata"), document, body_of(document)};
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++)
        if (json_text_at(places[i], key))
            return json_text_at(places[i], key);
    return NULL;
}

static json_t *list_tests(const json_t *document)
{
    json_t *tests = json_array(), *category;
    gsize i;
    json_array_foreach (json_object_get(body_of(document), "test_categories"), i, category)
        json_array_extend(tests, json_object_get(category, "tests"));
    return tests;
}

/* A CPU, a switch or the like. */
static gboolean is_other_entity(const json_t *entry)
{
    const char *group = json_text_at(entry, "entity_group");
    if (json_number_at(entry, "entity_group_id") == GPU_GROUP)
        return FALSE;
    return group && g_ascii_strcasecmp(group, "GPU") != 0;
}

/* An id is a number, or text that may list several. One out of range stands for no GPU. */
static GpuSet gpus_named(const json_t *entry)
{
    static const char *const KEYS[] = {"entity_id", "gpu_id", "gpu_ids"};
    GpuSet gpus = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(KEYS) && !is_other_entity(entry); i++) {
        const json_t *ids = json_object_get(entry, KEYS[i]);
        g_autofree char *text = ids ? json_to_text(ids) : g_strdup("");
        g_auto(GStrv) words = g_strsplit_set(text, "\"[], ", -1);
        double id;
        for (GStrv word = words; *word; word++)
            if (scan_number(*word, &id, NULL) && id >= 0 && id < MOST_GPUS)
                gpus |= (GpuSet)1 << (int)id;
    }
    return gpus;
}

static GpuSet list_gpus(const json_t *document, const json_t *tests)
{
    GpuSet gpus = 0;
    const json_t *test, *entry;
    gsize t, e;
    json_array_foreach (tests, t, test)
        json_array_foreach (json_object_get(test, "results"), e, entry)
            gpus |= gpus_named(entry);
    gsize listed = json_array_size(json_object_get(document, "GPU Device IDs"));
    return gpus || listed >= MOST_GPUS ? gpus : ((GpuSet)1 << listed) - 1;
}

static const json_t *entity_of(const json_t *document, gsize id)
{
    const json_t *group, *entity;
    gsize g, e;
    json_array_foreach (json_object_get(document, "entity_groups"), g, group)
        json_array_foreach (json_object_get(group, "entities"), e, entity)
            if (!is_other_entity(group) && json_integer_at(entity, "entity_id") == (gint64)id)
                return entity;
    return NULL;
}

static gboolean add_gpus(Diagnostic *diagnostic, GError **error)
{
    const Source *source = diagnostic->results->source;
    gsize count = 0;
    for (gsize id = 0; id < MOST_GPUS; id++) {
        if (!(diagnostic->gpus >> id & 1))
            continue;
        const char *serial = json_text_at(entity_of(diagnostic->document, id), "serial_num");
        json_t *device =
            json_pack("{s:s, s:s*, s:{s:s*}}", "kind", "gpu", "driver",
                      detail(diagnostic->document, "Driver Version Detected"), "properties",
                      "serial", serial && *serial != '<' ? serial : NULL);
        diagnostic->runs[id] = tool_results_add_run(
            diagnostic->results, source->device_count ? count : id, NULL, device, error);
        if (!diagnostic->runs[id])
            return FALSE;
        count++;
    }
    return tool_results_check_gpu_count(diagnostic->results, count, error);
}

/* Messages are one text, or a list of texts or of objects. */
static char *join_messages(const json_t *messages)
{
    GString *text = g_string_new(json_string_value(messages));
    const json_t *item;
    gsize i;
    json_array_foreach (messages, i, item) {
        const char *message = json_is_string(item)            ? json_string_value(item)
                              : json_text_at(item, "warning") ? json_text_at(item, "warning")
                                                              : json_text_at(item, "warnings");
        if (message)
            g_string_append_printf(text, "%s%s", text->len ? " " : "", message);
    }
    return g_string_free(text, FALSE);
}

static json_t *to_result(const Diagnostic *diagnostic, const char *test, const json_t *entry,
                         int status)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(test, -1), " /", '_');
    g_autofree char *info = join_messages(json_object_get(entry, "info"));
    g_autofree char *warnings = join_messages(json_object_get(entry, "warnings"));
    json_t *result = result_json("dcgm", name, detail(diagnostic->document, "version"), NULL);
    const char *reason = *warnings ? warnings : *info ? info : STATUSES[status];
    if (status != PASS && status != WARN) {
        result_set_status(result, status == FAIL ? "failed" : "unsupported", reason);
        return result;
    }
    if (status == WARN)
        json_put_text(result, "reason", reason);
    /* Most tests measure nothing, and the record should still show that they passed. */
    result_add_figure(result, "passed", "count", "higher", 1);
    for (gsize i = 0; i < G_N_ELEMENTS(QUANTITIES); i++) {
        g_auto(GStrv) found = scan_groups(info, QUANTITIES[i].pattern);
        if (found)
            result_add_figure(result, QUANTITIES[i].metric, QUANTITIES[i].unit,
                              QUANTITIES[i].better, g_ascii_strtod(found[1], NULL));
    }
    return result;
}

/* Returns its status, or -1. An entry that names no GPU is about them all. */
static int read_entry(Diagnostic *diagnostic, const char *test, const json_t *entry, GError **error)
{
    const char *word = json_text_at(entry, "status");
    int status = text_lookup("status", word ? word : "", STATUSES, error);
    if (status < 0)
        return -1;
    GpuSet gpus = gpus_named(entry)        ? gpus_named(entry)
                  : is_other_entity(entry) ? 0
                                           : diagnostic->gpus;
    for (gsize id = 0; id < MOST_GPUS; id++)
        if (gpus >> id & 1)
            tool_results_gather(diagnostic->results, diagnostic->runs[id],
                                to_result(diagnostic, test, entry, status));
    if (gpus)
        return status;
    if (!diagnostic->host)
        diagnostic->host = tool_results_add_host(diagnostic->results, NULL, NULL, error);
    if (!diagnostic->host)
        return -1;
    tool_results_gather(diagnostic->results, diagnostic->host,
                        to_result(diagnostic, test, entry, status));
    return status;
}

static gboolean read_test(Diagnostic *diagnostic, const json_t *test, GError **error)
{
    const char *name = json_text_at(test, "name");
    if (!name)
        return json_is_null(test) || fail(error, ERROR_INPUT, "a test has no name");
    const json_t *entry, *summary = json_object_get(test, "test_summary");
    gboolean has_failed = FALSE;
    gsize i;
    json_array_foreach (json_object_get(test, "results"), i, entry) {
        /* Some versions leave a gap for each GPU that was not tested. */
        int status = json_is_null(entry) ? SKIP : read_entry(diagnostic, name, entry, error);
        if (status < 0)
            return fail_in(error, "%.80s: results[%zu]", name, i);
        has_failed |= status == FAIL;
    }
    /* A test can fail as a whole, with no GPU at fault. */
    const char *overall = json_text_at(summary, "status");
    if (has_failed || !overall || g_ascii_strcasecmp(overall, STATUSES[FAIL]) != 0)
        return TRUE;
    return read_entry(diagnostic, name, summary, error) >= 0;
}

static gboolean read_diagnostic(const json_t *document, ToolResults *results, GError **error)
{
    g_autoptr(json_t) tests = list_tests(document);
    Diagnostic diagnostic = {results, document, list_gpus(document, tests)};
    const char *failure = detail(document, "runtime_error");
    if (failure && json_array_size(tests) == 0)
        return fail(error, ERROR_INPUT, "dcgmi tested nothing: %.200s", failure);
    if (failure)
        json_array_append_new(tests, json_pack("{s:s, s:[{s:s, s:s}]}", "name", "diag", "results",
                                               "status", "Fail", "warnings", failure));
    if (!add_gpus(&diagnostic, error))
        return FALSE;
    const json_t *test;
    gsize i;
    json_array_foreach (tests, i, test)
        if (!read_test(&diagnostic, test, error))
            return FALSE;
    return TRUE;
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "\"DCGM (GPU )?Diagnostic\"\\s*:");
}

static gboolean read_json(const char *text, ToolResults *results, GError **error)
{
    const char *key = strstr(text, "\"Overall Result\"")        ? "iterations"
                      : strstr(text, "\"DCGM GPU Diagnostic\"") ? "DCGM GPU Diagnostic"
                                                                : "DCGM Diagnostic";
    g_autoptr(json_t) printed = scan_document(text, key, results, error);
    g_autoptr(json_t) document = scan_trimmed(printed);
    const json_t *iterations = json_object_get(document, "iterations"), *iteration;
    if (!iterations)
        return document && read_diagnostic(document, results, error);
    gsize i;
    json_array_foreach (iterations, i, iteration)
        if (!read_diagnostic(iteration, results, error))
            return fail_in(error, "iterations[%zu]", i);
    return TRUE;
}

const Reader dcgm_reader = {
    .name = "dcgm",
    .reads = "`dcgmi diag --json`",
    .recognises = recognises,
    .read = read_json,
};
