/* The routes that list alerts, and acknowledge one. */
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "coordinator/routes/filters.h"
#include "coordinator/routes/replies.h"

json_t *handle_alerts(const Call *call, GError **error)
{
    gboolean all;
    if (!argument_flag(call->arguments, "all", &all, error))
        return NULL;
    g_autofree char *filter = argument_filter(call, error);
    return filter ? reply_page(call, "list_alerts", DB_ARGS(filter, DB_BOOLEAN(all)), error) : NULL;
}

/* A length of time counts on from now, where a filter's counts back. */
static char *parse_until(const char *text, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    gint64 seconds;
    g_autoptr(GDateTime) until = duration_parse(text, &seconds, NULL)
                                     ? g_date_time_add_seconds(now, (double)seconds)
                                     : time_parse(text, now, NULL);
    if (until && g_date_time_compare(until, now) > 0)
        return g_date_time_format_iso8601(until);
    fail(error, ERROR_INPUT,
         "until: '%.80s' is no time to come; write a length such as 3d, a date, or a time in UTC",
         text);
    return NULL;
}

json_t *handle_ack(const Call *call, GError **error)
{
    g_autoptr(DbRows) alert = select_path_row(call, "alert", "find_alert", error);
    const char *reason = argument_text(call->arguments, "reason");
    if (!alert || !text_check_label("reason", reason, error))
        return NULL;
    const char *given_until = argument_text(call->arguments, "until");
    g_autofree char *until = given_until ? parse_until(given_until, error) : NULL;
    if (given_until && !until)
        return NULL;
    g_autoptr(DbRows) acked = db_select(
        call->db, "ack_alert",
        DB_ARGS(DB_INTEGER(call->path_id), DB_INTEGER(call->caller.token_id), reason, until),
        error);
    if (!acked)
        return NULL;
    if (db_next(acked))
        return reply_row(call, "alert", "find_alert", PATH_ID(call), error);
    fail(error, ERROR_INPUT, "alert %" G_GINT64_FORMAT " is resolved already", call->path_id);
    return NULL;
}
