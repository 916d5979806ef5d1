#include "analysis/questions/questions.h"
#include "base/error.h"
#include "cli/inquiry.h"
#include "cli/output/document.h"
#include "cli/output/html.h"
#include "cli/output/notes.h"
#include "cli/output/report_text.h"
#include "cli/output/verdict.h"

static gboolean has_filters(const Invocation *invocation)
{
    FOR_EACH_OPTION (option, OPTION_GROUPS(FILTER_OPTIONS))
        if (option_given(invocation, option->name))
            return TRUE;
    return FALSE;
}

/* A document is read away from the terminal, so it holds the caveats too. */
static void print_report(json_t *report, DocumentFormat format)
{
    g_autoptr(GPtrArray) notes = notes_new();
    verdict_add_caveats(notes, report);
    switch (format) {
    case AS_TEXT:
        report_print_text(report);
        break;
    case AS_MARKDOWN:
        report_print_markdown(report);
        notes_print_markdown(notes);
        break;
    case AS_JSON:
        print_json(report);
        break;
    case AS_HTML:
        html_print(json_pack("{s:O}", "report", report), notes);
        break;
    }
}

static gboolean run(const Invocation *invocation, GError **error)
{
    DocumentFormat format;
    if (!document_format_read(invocation, &format, error))
        return FALSE;
    if (*invocation->operands && has_filters(invocation))
        return fail(error, ERROR_INPUT, "filters apply to a farm's results, not to files");
    g_autoptr(json_t) report = inquire(invocation, "/api/v1/report", error);
    if (!report)
        return FALSE;
    gboolean empty = json_array_size(json_object_get(report, "subjects")) == 0;
    if (!empty)
        print_report(report, format);
    verdict_print_caveats(report);
    if (!empty)
        return TRUE;
    if (has_filters(invocation) && json_text_at(report, "no_match"))
        return fail(error, ERROR_FAILED, "no results match the filters: %s",
                    json_text_at(report, "no_match"));
    return fail(error, ERROR_FAILED,
                "there are no results to report on; the suite `full` measures all that a "
                "report uses");
}

const Command report_command = {
    .name = "report",
    .operands = "[FILE...]",
    .summary = "Answer the usual questions about a card, in sentences",
    .details = "From each device's latest results in the farm or, with no farm, from result files.",
    .example =
        "gpufarm report --model '*H100*'\n"
        "  gpufarm run full -o full.jsonl && gpufarm report full.jsonl --format html >report.html",
    .options = OPTION_GROUPS(REPORT_OPTIONS, DOCUMENT_FORMAT_OPTION, FILTER_OPTIONS, DIR_OPTION),
    .run = run,
};
