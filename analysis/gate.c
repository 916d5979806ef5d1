#include "analysis/gate.h"

#include "common/text.h"

static char *describe(Tally tally, const json_t *unfinished_jobs, const char *finding)
{
    GString *text = g_string_new(NULL);
    if (tally.judged == 0)
        g_string_append(text, "nothing could be judged");
    else
        g_string_printf(text, "%" G_GINT64_FORMAT " %s%s", tally.findings, finding,
                        text_plural(tally.findings));
    if (tally.inconclusive)
        g_string_append_printf(text, ", %" G_GINT64_FORMAT " inconclusive", tally.inconclusive);
    if (tally.missing)
        g_string_append_printf(text, ", %" G_GINT64_FORMAT " with missing data", tally.missing);
    const json_t *job;
    gsize i;
    json_array_foreach (unfinished_jobs, i, job)
        g_string_append_printf(text, ", job %" G_GINT64_FORMAT " is not done",
                               (gint64)json_integer_value(job));
    return g_string_free(text, FALSE);
}

json_t *gate_decide(Tally tally, json_t *unfinished_jobs, const char *finding, gboolean strict)
{
    gboolean complete = tally.judged > 0 && tally.missing == 0 &&
                        json_array_size(unfinished_jobs) == 0 && !(strict && tally.inconclusive);
    const char *outcome = tally.findings ? "tripped" : complete ? "passed" : "incomplete";
    g_autofree char *message = describe(tally, unfinished_jobs, finding);
    return json_pack("{s:s, s:s, s:I, s:I, s:I, s:I, s:O}", "outcome", outcome, "message", message,
                     "judged", (json_int_t)tally.judged, "findings", (json_int_t)tally.findings,
                     "inconclusive", (json_int_t)tally.inconclusive, "missing",
                     (json_int_t)tally.missing, "unfinished_jobs", unfinished_jobs);
}
