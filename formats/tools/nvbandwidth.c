/* The output of `nvbandwidth --json`. A test has a matrix with a column for each GPU, and either
 * one row or a row for each GPU. A test in both directions between GPUs stacks three square
 * matrices. Only the test's description tells the unit. */
#include "formats/tools/nvbandwidth.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/tools/scan.h"

#include <string.h>

enum { PASSED, WAIVED };
static const char *const STATUSES[] = {"Passed", "Waived", "Error", "Not Found", "Running", NULL};
enum { FIRST, SECOND };
static const char *const DIRECTIONS[] = {"first", "second", "total"};

typedef struct {
    const char *ending, *metric, *unit, *better;
} Quantity;

static const Quantity QUANTITIES[] = {
    {"(GB/s)", "bandwidth", "GB/s", "higher"},
    {"(ns)", "latency", "ns", "lower"},
};

typedef struct {
    const json_t *report;
    ToolResults *results;
    GPtrArray *runs;    /* one for each GPU */
    gint64 buffer_size; /* 0 for the default of the file's version */
} Report;

/* Older versions do not list their devices. */
static gsize count_gpus(const json_t *report)
{
    gsize count = json_array_size(json_object_get(report, "GPU Device list"));
    const json_t *tests = json_object_get(report, "testcases");
    for (gsize i = 0; count == 0 && i < json_array_size(tests); i++) {
        const json_t *matrix = json_object_get(json_array_get(tests, i), "bandwidth_matrix");
        count = json_array_size(json_array_get(matrix, 0));
    }
    return count;
}

static gboolean is_before_0_7(const json_t *report)
{
    const char *version = json_text_at(report, "version");
    return !version || strverscmp(version, "v0.7") < 0;
}

/* The file does not tell the size. It only has a warning if that was below the default. */
static gboolean read_buffer_size(Report *reader, GError **error)
{
    const char *given = reader->results->source->buffer_size;
    const char *warning = json_text_at(reader->report, "warning");
    gint64 usual = is_before_0_7(reader->report) ? 64 * MiB : 512 * MiB, size = usual;
    if (given && !quantity_parse(given, UNIT_BYTES, &size, error))
        return fail_in(error, "--buffer-size");
    if (size <= 0 || size % MiB != 0)
        return fail(error, ERROR_INPUT, "--buffer-size: '%.80s' should be whole MiB, like 64MiB",
                    given);
    if (warning && strstr(warning, "smaller than the default buffer size") && size >= usual)
        return fail(error, ERROR_INPUT,
                    "nvbandwidth ran with a buffer below its default of %" G_GINT64_FORMAT
                    "MiB, and the file does not tell the size; give it with --buffer-size",
                    usual / MiB);
    reader->buffer_size = size == usual ? 0 : size;
    return TRUE;
}

static const char *group_or_null(GStrv groups, guint number)
{
    return number < g_strv_length(groups) && *groups[number] ? groups[number] : NULL;
}

static gboolean add_gpu(Report *reader, gsize index, GError **error)
{
    enum { MODEL = 1, PCI, HOST };
    const char *entry = json_string_value(
        json_array_get(json_object_get(reader->report, "GPU Device list"), index));
    /* "0: NVIDIA H100 80GB HBM3 (00000000:00:06): (node7)", or without the later parts. */
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\d+: (.+?)(?: \\(([[:xdigit:]]+:[[:xdigit:]:.]+)\\))?(?:: \\((.*)\\))?$",
        entry ? entry : "", 0, 0);
    json_t *device = json_pack("{s:s, s:s?, s:s?, s:{s:s*}}", "kind", "gpu", "model",
                               group_or_null(parts, MODEL), "driver",
                               json_text_at(reader->report, "Driver Version"), "properties", "pci",
                               group_or_null(parts, PCI));
    Pb__Run *run =
        tool_results_add_run(reader->results, index, group_or_null(parts, HOST), device, error);
    g_ptr_array_add(reader->runs, run);
    return run != NULL;
}

static gboolean add_result(const Report *reader, const json_t *test, gsize gpu,
                           json_t *stolen_result, GError **error)
{
    const char *version = json_text_at(reader->report, "version");
    gboolean has_fixed_size =
        strstr(json_text_at(test, "name"), "latency") && !is_before_0_7(reader->report);
    if (reader->buffer_size && !has_fixed_size)
        json_put(json_member(stolen_result, "params", json_object), "buffer_size",
                 json_integer(reader->buffer_size));
    json_put(stolen_result, "benchmark",
             json_sprintf("nvbandwidth.%s", json_text_at(test, "name")));
    json_put(stolen_result, "version", json_string(version ? version : "imported"));
    return tool_results_add(reader->results, reader->runs->pdata[gpu], stolen_result, error);
}

static gboolean read_unmeasured(const Report *reader, const json_t *test, int status,
                                GError **error)
{
    const char *reason = json_text_at(test, "error");
    if (!reason)
        reason = json_text_at(test, "waiver_reason");
    for (gsize gpu = 0; gpu < reader->runs->len; gpu++) {
        json_t *result =
            json_pack("{s:s, s:s}", "status", status == WAIVED ? "unsupported" : "failed", "reason",
                      reason ? reason : STATUSES[status]);
        if (!add_result(reader, test, gpu, result, error))
            return FALSE;
    }
    return TRUE;
}

/* The row's GPU usually makes the copy. In a test of both directions, the column's GPU makes the
 * second copy if they read, and the first if they write. */
static gboolean column_gpu_copies(const json_t *test, gsize direction)
{
    return direction == (strstr(json_text_at(test, "name"), "write") ? FIRST : SECOND);
}

/* The GPU that a cell belongs to, and its parameters. */
static gsize place_cell(const Report *reader, const json_t *test, gsize row, gsize column,
                        json_t *params)
{
    gsize rows = json_array_size(json_object_get(test, "bandwidth_matrix"));
    gsize gpus = reader->runs->len;
    if (rows == 1)
        return column;
    gboolean swapped = rows > gpus && column_gpu_copies(test, row / gpus);
    json_put(params, "peer", json_integer((json_int_t)(swapped ? row % gpus : column)));
    /* Farms have figures with a peer and no role, which belong to the column. This keeps the two
     * kinds in separate series. */
    json_put(params, "role", json_string("initiator"));
    if (rows > gpus)
        json_put(params, "direction", json_string(DIRECTIONS[row / gpus]));
    return swapped ? column : row % gpus;
}

static gboolean read_row(const Report *reader, const json_t *test, gsize row,
                         const Quantity *quantity, GError **error)
{
    const json_t *cells = json_array_get(json_object_get(test, "bandwidth_matrix"), row);
    gsize gpus = reader->runs->len;
    if (json_array_size(cells) != gpus)
        return fail(error, ERROR_INPUT, "should have a cell for each of %zu GPUs", gpus);
    for (gsize column = 0; column < gpus; column++) {
        const json_t *cell = json_array_get(cells, column);
        if (g_strcmp0(json_string_value(cell), "N/A") == 0)
            continue;
        g_autoptr(json_t) number = number_json(cell);
        if (!number)
            return fail(error, ERROR_INPUT, "column %zu is not a number", column);
        json_t *params = json_object();
        gsize gpu = place_cell(reader, test, row, column, params);
        gint64 peer = json_object_get(params, "peer") ? json_integer_at(params, "peer") : -1;
        json_t *result =
            json_pack("{s:o, s:{s:O}, s:[o]}", "params", params, "facts", "description",
                      json_object_get(test, "bandwidth_description"), "figures",
                      figure_json(quantity->metric, quantity->unit, quantity->better,
                                  json_number_value(number)));
        if (!add_result(reader, test, gpu, result, error))
            return FALSE;
        if (peer >= 0)
            tool_results_name_peer(reader->results, reader->runs->pdata[peer]);
    }
    return TRUE;
}

static const Quantity *find_quantity(const json_t *test)
{
    const char *description = json_text_at(test, "bandwidth_description");
    for (gsize i = 0; description && i < G_N_ELEMENTS(QUANTITIES); i++)
        if (g_str_has_suffix(description, QUANTITIES[i].ending))
            return &QUANTITIES[i];
    return NULL;
}

gboolean nvbandwidth_check_test(const char *name, GError **error)
{
    return !g_str_has_prefix(name, "multinode_") ||
           fail(error, ERROR_INPUT,
                "a test across nodes does not say which GPU each rank had; leave it out");
}

static gboolean read_matrix(const Report *reader, const json_t *test, GError **error)
{
    gsize rows = json_array_size(json_object_get(test, "bandwidth_matrix"));
    gsize gpus = reader->runs->len;
    if (!nvbandwidth_check_test(json_text_at(test, "name"), error))
        return FALSE;
    const Quantity *quantity = find_quantity(test);
    if (!quantity)
        return fail(error, ERROR_INPUT, "bandwidth_description: should end in (GB/s) or (ns)");
    if (rows != 1 && rows != gpus && rows != G_N_ELEMENTS(DIRECTIONS) * gpus)
        return fail(error, ERROR_INPUT, "bandwidth_matrix: %zu rows do not fit %zu GPUs", rows,
                    gpus);
    for (gsize row = 0; row < rows; row++)
        if (!read_row(reader, test, row, quantity, error))
            return fail_in(error, "bandwidth_matrix[%zu]", row);
    return TRUE;
}

static gboolean read_test(const Report *reader, const json_t *test, GError **error)
{
    if (!json_text_at(test, "status") || !json_text_at(test, "name"))
        return fail(error, ERROR_INPUT, "should have a name and a status");
    int status = text_lookup("status", json_text_at(test, "status"), STATUSES, error);
    /* A test whose copies came out wrong has an error, and may still be called passed. */
    if (status == PASSED && !json_text_at(test, "error"))
        return read_matrix(reader, test, error);
    return status >= 0 && read_unmeasured(reader, test, status, error);
}

gboolean nvbandwidth_read_report(const json_t *report, ToolResults *results, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    Report reader = {report, results, runs};
    const json_t *tests = json_object_get(report, "testcases");
    gsize gpus = count_gpus(report);
    if (json_text_at(report, "error") && (gpus == 0 || json_array_size(tests) == 0))
        return fail(error, ERROR_INPUT, "nvbandwidth measured nothing: %.200s",
                    json_text_at(report, "error"));
    if (gpus == 0)
        return fail(error, ERROR_INPUT, "the file names no GPU, and has no results");
    if (!tool_results_check_gpu_count(results, gpus, error))
        return FALSE;
    if (!read_buffer_size(&reader, error))
        return FALSE;
    for (gsize i = 0; i < gpus; i++)
        if (!add_gpu(&reader, i, error))
            return FALSE;
    for (gsize i = 0; i < json_array_size(tests); i++)
        if (!read_test(&reader, json_array_get(tests, i), error))
            return fail_in(error, "testcases[%zu]", i);
    return TRUE;
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "\\{\\s*\"nvbandwidth\"\\s*:");
}

static gboolean read_json(const char *text, ToolResults *results, GError **error)
{
    g_autoptr(json_t) document = scan_document(text, "nvbandwidth", results, error);
    g_autoptr(json_t) report = scan_trimmed(json_object_get(document, "nvbandwidth"));
    return report && nvbandwidth_read_report(report, results, error);
}

const Reader nvbandwidth_reader = {
    .name = "nvbandwidth",
    .reads = "`nvbandwidth --json`",
    .recognises = recognises,
    .read = read_json,
};
