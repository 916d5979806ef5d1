/* The routes that say where alerts go. A URL may hold a secret, so it comes as a body, which no
 * proxy logs, and no reply has more of it than its origin. */
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "coordinator/alerts/post.h"
#include "coordinator/routes/replies.h"

json_t *handle_receivers(const Call *call, GError **error)
{
    return reply_rows(call, "list_receivers", DB_NO_ARGS, error);
}

static int read_kind(const Call *call, GError **error)
{
    const char *name = argument_text(call->arguments, "kind");
    if (name)
        return text_lookup("kind", name, RECEIVER_KIND_NAMES, error);
    fail(error, ERROR_INPUT, "say which --kind: webhook, slack or alertmanager");
    return -1;
}

static json_t *add_receiver(const Call *call, GError **error)
{
    const char *name = argument_text(call->arguments, "name");
    int kind = text_check_row_name(name, error) ? read_kind(call, error) : -1;
    if (kind < 0)
        return NULL;
    g_autofree char *text = read_whole_text(call->body, RECEIVER_URL_MAX_BYTES, error);
    g_autofree char *origin = NULL;
    g_autofree char *url = text ? receiver_url_parse(text, kind, &origin, error) : NULL;
    if (!url)
        return NULL;
    g_autofree char *secret = kind == RECEIVER_WEBHOOK ? webhook_secret_new(error) : NULL;
    if (kind == RECEIVER_WEBHOOK && !secret)
        return NULL;
    if (!db_run(call->db, "lock_receivers", DB_NO_ARGS, error))
        return NULL;
    json_t *added =
        db_row_as_json(call->db, "add_receiver",
                       DB_ARGS(name, RECEIVER_KIND_NAMES[kind], origin, url, secret), error);
    if (!json_is_null(added))
        return added;
    fail(error, ERROR_INPUT, "there is a receiver '%s' already; remove it, or give another name",
         name);
    return NULL;
}

json_t *handle_add_receiver(const Call *call, GError **error)
{
    return reply_atomically(call, add_receiver, error);
}

json_t *handle_test_receiver(const Call *call, GError **error)
{
    g_autoptr(DbRows) receiver = select_path_row(call, "receiver", "find_receiver", error);
    if (!receiver)
        return NULL;
    g_autoptr(GError) failure = NULL;
    if (post_test(receiver, &failure) && !db_run(call->db, "revive_receiver", PATH_ID(call), error))
        return NULL;
    return json_pack("{s:s, s:s, s:s?}", "name", db_text(receiver, "name"), "origin",
                     db_text(receiver, "origin"), "error", failure ? failure->message : NULL);
}

static json_t *remove_receiver(const Call *call, GError **error)
{
    if (!db_run(call->db, "lock_receivers", DB_NO_ARGS, error))
        return NULL;
    return reply_row(call, "receiver", "remove_receiver", PATH_ID(call), error);
}

json_t *handle_remove_receiver(const Call *call, GError **error)
{
    return reply_atomically(call, remove_receiver, error);
}
