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

typedef enum { BY_GROUP, BY_DEVICE_PATTERN, BY_DEVICE_NAME } Choice;

static Choice read_choice(const Call *call)
{
    g_autofree char *devices = g_strjoinv(" ", (GStrv)argument_values(call->arguments, "device"));
    g_autofree char *slots = g_strjoinv(" ", (GStrv)argument_values(call->arguments, "slot"));
    if (!*devices && !*slots)
        return BY_GROUP;
    return strpbrk(devices, "*?") || strpbrk(slots, "*?") ? BY_DEVICE_PATTERN : BY_DEVICE_NAME;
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
    gboolean is_alone = read_choice(call) == BY_DEVICE_NAME;
    return change_devices(call, "drain_devices", DB_ARGS(selector, reason, DB_BOOLEAN(is_alone)),
                          "devices", "known device", error);
}

json_t *handle_resume(const Call *call, GError **error)
{
    g_autofree char *selector = read_required_selector(call, error);
    if (!selector)
        return NULL;
    gboolean ends_own_drains = read_choice(call) != BY_GROUP;
    return change_devices(call, "resume_devices", DB_ARGS(selector, DB_BOOLEAN(ends_own_drains)),
                          "matched", "known device", error);
}

json_t *handle_forget(const Call *call, GError **error)
{
    g_autofree char *selector = read_required_selector(call, error);
    return selector ? change_devices(call, "forget_devices", DB_ARGS(selector), "devices",
                                     "offline or missing device", error)
                    : NULL;
}
