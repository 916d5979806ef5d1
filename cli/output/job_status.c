#include "cli/output/job_status.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/output/cells.h"
#include "cli/output/terminal.h"

char *job_counts(const json_t *job)
{
    gint64 measured = json_integer_at(job, "measured");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT " point%s measured", measured, text_plural(measured));
    for (const char *const *key = (const char *[]){"unsupported", "failed", "missing", NULL}; *key;
         key++)
        if (json_integer_at(job, *key) > 0)
            g_string_append_printf(text, ", %" G_GINT64_FORMAT " %s", json_integer_at(job, *key),
                                   *key);
    if (json_integer_at(job, "beside_tenant") > 0)
        g_string_append_printf(
            text, "; %" G_GINT64_FORMAT " measured beside another process, and flagged",
            json_integer_at(job, "beside_tenant"));
    if (json_integer_at(job, "expect") > 0)
        g_string_append_printf(
            text, "; %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " expected devices answered",
            json_integer_at(job, "answered"), json_integer_at(job, "expect"));
    return g_string_free(text, FALSE);
}

gboolean job_check_done(const json_t *job, GError **error)
{
    const char *state = json_text_at(job, "state");
    g_autofree char *counts = job_counts(job);
    if (g_str_equal(state, "done"))
        return TRUE;
    const char *ending = g_str_equal(state, "failed") ? "failed" : "was cancelled";
    return fail(error, ERROR_FAILED, "job %" G_GINT64_FORMAT " %s: %s", json_integer_at(job, "id"),
                json_text_at(job, "ended") ? ending : "has not ended", counts);
}

gboolean job_check_whole(const json_t *job, GError **error)
{
    gboolean is_whole = json_text_at(job, "ended") && json_integer_at(job, "missing") == 0 &&
                        json_integer_at(job, "answered") >= json_integer_at(job, "expect");
    return is_whole || job_check_done(job, error);
}

char *job_duration(const json_t *job)
{
    const char *ended = json_text_at(job, "ended");
    g_autoptr(GDateTime) from = g_date_time_new_from_iso8601(json_text_at(job, "submitted"), NULL);
    g_autoptr(GDateTime) to =
        ended ? g_date_time_new_from_iso8601(ended, NULL) : g_date_time_new_now_utc();
    double seconds = (double)g_date_time_difference(to, from) / G_USEC_PER_SEC;
    if (seconds < 120)
        return g_strdup_printf("%.1f s", seconds);
    return seconds < 7200 ? g_strdup_printf("%.0f min", seconds / 60)
                          : g_strdup_printf("%.1f h", seconds / 3600);
}

void job_print_reasons(FILE *stream, const json_t *reasons)
{
    const json_t *entry;
    gsize i;
    json_array_foreach (reasons, i, entry) {
        const char *benchmark = json_text_at(entry, "benchmark"),
                   *status = json_text_at(entry, "status");
        gint64 points = json_integer_at(entry, "points");
        g_autofree char *example = cell_params(benchmark, json_object_get(entry, "example"));
        /* A compiler's errors follow, each on a line of its own. */
        g_auto(GStrv) lines = g_strsplit(json_text_at(entry, "reason"), "\n", -1);
        say(stream, "%s: %" G_GINT64_FORMAT " point%s of %s on %s: %s (%s%s)",
            g_str_equal(status, "measured") ? "warning" : status, points, text_plural(points),
            benchmark, json_text_at(entry, "model"), *lines ? *lines : "",
            points > 1 ? "first " : "", example);
        for (gsize line = 1; *lines && lines[line]; line++)
            say(stream, "  %s", lines[line]);
    }
}

void job_print_omissions(const json_t *plan)
{
    job_print_skipped(json_object_get(plan, "skipped"));
    const json_t *note;
    gsize i;
    json_array_foreach (json_object_get(plan, "notes"), i, note)
        say(stderr, "Note: %s", json_string_value(note));
}

void job_print_skipped(const json_t *benchmarks)
{
    g_autofree char *names = cell_plain(benchmarks);
    g_autofree char *sentence = g_strconcat("Left out, since no device matches: ", names, NULL);
    if (*names)
        say_wrapped(stderr, "", sentence);
}
