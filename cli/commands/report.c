#include "analysis/report.h"
#include "cli/client.h"
#include "cli/output/listing.h"
#include "cli/output/report_text.h"
#include "common/error.h"
#include "common/files.h"
#include "common/result_file.h"
#include "common/text.h"

typedef struct {
    json_t *latest; /* for each device and point: time_us, and rows */
    gboolean by_device;
} Gathering;

static gboolean keep_latest(const Pb__Run *run, const Pb__Result *result, gsize line G_GNUC_UNUSED,
                            gpointer data, GError **error G_GNUC_UNUSED)
{
    const Gathering *gathering = data;
    g_autofree char *subject = g_strdup_printf(
        "%s%s%s%s", run->device->model, gathering->by_device ? " " : "",
        gathering->by_device ? run->device->uuid : "", run->recorded ? " (recorded)" : "");
    g_autoptr(json_t) rows = json_array();
    report_append_rows(rows, subject, run, result);
    g_autoptr(json_t) point = json_pack("{s:s}", "device", run->device->uuid);
    json_copy_members(point, json_array_get(rows, 0),
                      (const char *[]){"subject", "benchmark", "version", "params", NULL});
    g_autofree char *key = json_to_key(point);
    if (result->time_us > json_integer_at(json_object_get(gathering->latest, key), "time_us"))
        json_object_set_new(
            gathering->latest, key,
            json_pack("{s:I, s:O}", "time_us", (json_int_t)result->time_us, "rows", rows));
    return TRUE;
}

static gboolean has_filters(const Invocation *invocation)
{
    return json_object_size(invocation->forwarded) > (gsize)option_given(invocation, "by");
}

static json_t *report_on_files(const Invocation *invocation, GError **error)
{
    const char *by = option_text(invocation, "by");
    int grouping = by ? text_lookup("grouping", by, REPORT_GROUPINGS, error) : REPORT_BY_MODEL;
    if (grouping < 0)
        return NULL;
    if (has_filters(invocation)) {
        fail(error, ERROR_INPUT, "filters apply to a farm's results, not to files");
        return NULL;
    }
    g_autoptr(json_t) latest = json_object();
    for (GStrv path = invocation->operands; *path; path++) {
        g_autoptr(FILE) file = open_input(*path, error);
        if (!file || !result_file_read(file, *path, keep_latest,
                                       &(Gathering){latest, grouping == REPORT_BY_DEVICE}, error))
            return NULL;
    }
    g_autoptr(json_t) rows = json_array();
    const char *key;
    json_t *point;
    json_object_foreach (latest, key, point)
        json_array_extend(rows, json_object_get(point, "rows"));
    return report_build(rows);
}

static json_t *report_from_farm(const Invocation *invocation, GError **error)
{
    g_autoptr(Client) client = client_open(invocation, error);
    return client ? client_get(client, "/api/v1/report", invocation->forwarded, error) : NULL;
}

static gboolean run(const Invocation *invocation, GError **error)
{
    static const char *const FORMATS[] = {"text", "markdown", "json", NULL};
    static void (*const PRINTERS[])(const json_t *) = {report_print_text, report_print_markdown,
                                                       print_json};
    const char *name = option_text(invocation, "format");
    int format = name ? text_lookup("format", name, FORMATS, error) : 0;
    if (format < 0)
        return FALSE;
    g_autoptr(json_t) report = *invocation->operands ? report_on_files(invocation, error)
                                                     : report_from_farm(invocation, error);
    if (!report)
        return FALSE;
    if (json_array_size(json_object_get(report, "subjects")) == 0)
        return fail(error, ERROR_FAILED, "%s",
                    has_filters(invocation) ? "no results match the filters; " PATTERN_HINT
                                            : "there are no results to report on; the suite `full` "
                                              "measures all that a report uses");
    PRINTERS[format](report);
    return TRUE;
}

const Command report_command = {
    .name = "report",
    .operands = "[FILE...]",
    .summary = "Answer the usual questions about a card, in sentences",
    .details = "From each device's latest results in the farm or, with no farm, from result files.",
    .example = "gpufarm report --model '*H100*'\n"
               "  gpufarm run full -o full.jsonl && gpufarm report full.jsonl --format markdown",
    .options =
        OPTION_GROUPS(OPTIONS({"by", "GROUPING",
                               "An answer for each model (the default) or each device", FORWARDED},
                              {"format", "FORMAT", "text (the default), markdown or json"}),
                      FILTER_OPTIONS, DIR_OPTION),
    .run = run,
};
