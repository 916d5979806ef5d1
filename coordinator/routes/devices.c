/* The routes that list devices, and take them out of work. */
#include "base/error.h"
#include "base/text.h"
#include "coordinator/routes/replies.h"
#include "spec/selector_json.h"

#include <string.h>

static char *read_selector(const Call *call, GError **error)
{
    g_autoptr(Selector) selector = selector_new();
    for (const char *const *key = arguments_names(call->arguments); *key; key++) {
        if (g_str_equal(*key, "reason"))
            continue;
        if (!selector_override(selector, *key, argument_values(call->arguments, *key), error))
            return NULL;
    }
    return selector_to_sql(selector);
}

json_t *handle_devices(const Call *call, GError **error)
{
    g_autofree char *selector = read_selector(call, error);
    return selector ? reply_rows(call, "list_devices", DB_ARGS(selector), error) : NULL;
}

/* An empty selector would change the whole fleet by mistake. */
static char *read_required_selector(const Call *call, GError **error)
{
    g_autofree char *selector = read_selector(call, error);
    if (g_strcmp0(selector, "{}") != 0)
        return g_steal_pointer(&selector);
    fail(error, ERROR_INPUT, "say which devices, as with --host or --device; --host '*' is all");
    return NULL;
}

/* Whether the argument is given, and has no pattern or range among its values. */
static gboolean has_only_names(const Call *call, const char *key)
{
    g_autofree char *values = g_strjoinv(" ", (GStrv)argument_values(call->arguments, key));
    return *values && !strpbrk(values, "*?[");
}

/* A value of farm.drain_scope. */
static const char *read_scope(const Call *call)
{
    if (has_only_names(call, "device") || has_only_names(call, "slot"))
        return "device";
    return has_only_names(call, "host") ? "host" : "group";
}

/* The query's column `count` tells how many the selector, its first argument, has matched. */
static json_t *change_devices(const Call *call, const char *query, DbArgs args, const char *count,
                              const char *noun, GError **error)
{
    g_autoptr(json_t) reply = db_row_as_json(call->db, query, args, error);
    if (!reply || json_integer_at(reply, count) > 0)
        return g_steal_pointer(&reply);
    fail(error, ERROR_NOT_FOUND, "no %s matches %.300s", noun, args.values[0]);
    return NULL;
}

json_t *handle_drain(const Call *call, GError **error)
{
    const char *reason = argument_text(call->arguments, "reason");
    if (!text_check_label("reason", reason, error))
        return NULL;
    g_autofree char *selector = read_required_selector(call, error);
    if (!selector)
        return NULL;
    return change_devices(call, "drain_devices", DB_ARGS(selector, reason, read_scope(call)),
                          "devices", "known device", error);
}

json_t *handle_resume(const Call *call, GError **error)
{
    g_autofree char *selector = read_required_selector(call, error);
    if (!selector)
        return NULL;
    /* A pattern of devices will do too, so that --device '*' ends every drain. */
    gboolean picks_devices =
        argument_text(call->arguments, "device") || argument_text(call->arguments, "slot");
    const char *scope = picks_devices ? "device" : read_scope(call);
    return change_devices(call, "resume_devices", DB_ARGS(selector, scope), "matched",
                          "known device", error);
}

json_t *handle_forget(const Call *call, GError **error)
{
    g_autofree char *selector = read_required_selector(call, error);
    return selector ? change_devices(call, "forget_devices", DB_ARGS(selector), "devices",
                                     "offline or missing device", error)
                    : NULL;
}
