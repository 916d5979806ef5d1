/* The routes that take a spec: for a job now, or for one again and again. */
#include "base/api_options.h"
#include "base/error.h"
#include "base/text.h"
#include "coordinator/routes/admission.h"
#include "coordinator/routes/new_job.h"
#include "coordinator/routes/plan_reply.h"
#include "coordinator/routes/replies.h"
#include "spec/yaml_tree.h"

#include <string.h>

/* Each argument `file` reads SIZE:NAME, and the body ends with those files, in their order. Takes
 * them off *size. */
static gboolean detach_files(const char *const *files, const char *body, gsize *size,
                             SpecText *given, GError **error)
{
    for (gsize i = g_strv_length((GStrv)files); i-- > 0;) {
        const char *file = files[i];
        char *colon;
        guint64 length = g_ascii_strtoull(file, &colon, 10);
        if (colon == file || *colon != ':' || length >= *size)
            return fail(error, ERROR_INPUT,
                        "file: '%.80s' should be SIZE:NAME, of a part of the body", file);
        *size -= length;
        if (!spec_text_add_file(given, colon + 1, body + *size, length, error))
            return FALSE;
    }
    return TRUE;
}

static void copy_spec_options(const Arguments *arguments, Arguments *options)
{
    static const char *const NOT_FOR_THE_SPEC[] = {"source",    "file",          "dry_run",
                                                   "every",     "start",         "check_against",
                                                   "tolerance", IDEMPOTENCY_KEY, NULL};
    for (const char *const *name = arguments_names(arguments); *name; name++) {
        if (g_strv_contains(NOT_FOR_THE_SPEC, *name))
            continue;
        for (const char *const *text = argument_values(arguments, *name); *text; text++)
            arguments_add(options, *name, *text);
    }
}

static Submission *read_submission(const Call *call, GError **error)
{
    const char *source = argument_text(call->arguments, "source");
    g_autofree char *body = g_malloc(YAML_MAX_BYTES);
    gsize size = fread(body, 1, YAML_MAX_BYTES, call->body);
    g_autoptr(Submission) submission = submission_new(source ? source : "spec");
    if (!detach_files(argument_values(call->arguments, "file"), body, &size, &submission->spec,
                      error))
        return NULL;
    gboolean names_built_in = source && size == 0;
    submission->spec.text = names_built_in ? NULL : g_bytes_new(body, size);
    copy_spec_options(call->arguments, submission->options);
    return g_steal_pointer(&submission);
}

static json_t *submit(const Call *call, GError **error)
{
    gboolean dry_run;
    if (!argument_flag(call->arguments, "dry_run", &dry_run, error))
        return NULL;
    g_autoptr(Submission) submission = read_submission(call, error);
    if (!submission)
        return NULL;
    if (!argument_integer(call->arguments, "check_against", 1, G_MAXINT64, &submission->base_job,
                          error))
        return NULL;
    submission->tolerance = argument_text(call->arguments, "tolerance");
    if (submission->tolerance && !submission->base_job) {
        fail(error, ERROR_INPUT, "tolerance goes with check_against");
        return NULL;
    }
    if (!dry_run)
        return reply_new_job(call, submission, error);
    g_autoptr(Plan) plan = plan_job(call->db, submission, call->caller.token_id, error);
    return plan ? reply_plan(plan) : NULL;
}

json_t *handle_submit(const Call *call, GError **error)
{
    return reply_atomically(call, submit, error);
}

/* A time of day means today's. If that has passed, the schedule starts at its next turn. */
static gboolean read_start(const char *text, char **start, GError **error)
{
    if (!text)
        return TRUE;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *today = g_date_time_format(now, "%F");
    g_autoptr(GRegex) time_of_day = g_regex_new("^(\\d\\d:\\d\\d)(?!:)", 0, 0, NULL);
    g_autofree char *in_full = g_strconcat(today, "T\\1:00", NULL);
    g_autofree char *dated = g_regex_replace(time_of_day, text, -1, 0, in_full, 0, NULL);
    /* Without a date or a time in it, it would be read as an age. */
    g_autoptr(GDateTime) time = strpbrk(text, ":-") ? time_parse(dated, now, NULL) : NULL;
    *start = time ? g_date_time_format_iso8601(time) : NULL;
    return time || fail(error, ERROR_INPUT,
                        "start: '%.80s' is not a time; write 02:00, 02:00+01:00 or "
                        "2026-03-01T02:00:00Z",
                        text);
}

static gboolean read_period(const char *text, gint64 *period_s, GError **error)
{
    if (!text)
        return fail(error, ERROR_INPUT, "say how often, as in --every 1d");
    return duration_parse(text, period_s, error) || fail_in(error, "every");
}

json_t *handle_add_schedule(const Call *call, GError **error)
{
    gint64 period_s = 0;
    g_autofree char *start = NULL;
    if (!read_period(argument_text(call->arguments, "every"), &period_s, error) ||
        !read_start(argument_text(call->arguments, "start"), &start, error))
        return NULL;
    g_autoptr(Submission) submission = read_submission(call, error);
    if (!submission)
        return NULL;
    /* A mistake in the spec should show now, and not at the first turn. */
    g_autoptr(Plan) plan = plan_job(call->db, submission, call->caller.token_id, error);
    if (!plan || !text_check_row_name(plan->spec->name, error))
        return NULL;
    g_autofree char *text = submission_to_text(submission);
    json_t *schedule =
        db_row_as_json(call->db, "add_schedule",
                       DB_ARGS(plan->spec->name, text, DB_INTEGER(call->caller.token_id),
                               DB_INTEGER(period_s), start),
                       error);
    if (!json_is_null(schedule))
        return schedule;
    fail(error, ERROR_INPUT, "there is a schedule named '%s' already; remove it, or pass --name",
         plan->spec->name);
    return NULL;
}

json_t *handle_schedules(const Call *call, GError **error)
{
    return reply_rows(call, "list_schedules", DB_NO_ARGS, error);
}

static json_t *remove_schedule(const Call *call, GError **error)
{
    g_autoptr(DbRows) removed = select_path_row(call, "schedule", "remove_schedule", error);
    if (!removed || !admission_check_owner(&call->caller, db_integer(removed, "token_id"), error))
        return NULL;
    return json_pack("{s:I, s:s}", "id", (json_int_t)call->path_id, "name",
                     db_text(removed, "name"));
}

json_t *handle_remove_schedule(const Call *call, GError **error)
{
    return reply_atomically(call, remove_schedule, error);
}
