#include "cli/action.h"

#include "base/error.h"
#include "base/files.h"
#include "base/hosts.h"
#include "cli/attachments.h"
#include "cli/new_job.h"
#include "cli/output/terminal.h"
#include "cli/spec_operand.h"

#include <string.h>

enum { MOST_HOSTS_NAMED = 8 };

json_t *action_post(const Invocation *invocation, const char *path, GError **error)
{
    g_autoptr(Client) client = client_open(invocation, error);
    return client ? client_post(client, path, invocation->forwarded, NULL, error) : NULL;
}

/* The files follow the spec, and the query says how long each is. */
static GString *join_spec_and_files(const SpecText *given, Arguments *query)
{
    GString *bytes = g_string_new_len(g_bytes_get_data(given->text, NULL),
                                      (gssize)g_bytes_get_size(given->text));
    if (!given->files)
        return bytes;
    GHashTableIter iter;
    gpointer name, text;
    for (g_hash_table_iter_init(&iter, given->files);
         g_hash_table_iter_next(&iter, &name, &text);) {
        g_string_append(bytes, text);
        g_autofree char *entry = g_strdup_printf("%zu:%s", strlen(text), (char *)name);
        arguments_add(query, "file", entry);
    }
    return bytes;
}

json_t *action_post_spec_text(Client *client, const SpecText *given, const Arguments *options,
                              const char *path, GError **error)
{
    g_autoptr(Arguments) query = arguments_copy(options);
    g_autoptr(GHashTable) files = attachments_describe(given, query, error);
    if (!files)
        return NULL;
    gboolean dry_run = argument_text(options, "dry_run") != NULL;
    if (!dry_run && !attachments_upload(client, files, error))
        return NULL;
    g_autoptr(GString) bytes = given->text ? join_spec_and_files(given, query) : NULL;
    g_autoptr(FILE) body = bytes ? fmemopen(bytes->str, bytes->len, "r") : NULL;
    g_autofree char *source = g_filename_display_name(given->source);
    arguments_set(query, "source", source);
    gboolean makes_job = g_str_equal(path, JOBS_PATH) && !dry_run;
    return (makes_job ? post_new_job : client_post)(client, path, query, body, error);
}

json_t *action_post_spec(Client *client, const Invocation *invocation, const char *path,
                         GError **error)
{
    g_auto(SpecText) given = {0};
    if (!spec_operand_read(invocation->operands[0], &given, error))
        return NULL;
    return action_post_spec_text(client, &given, invocation->forwarded, path, error);
}

gboolean operand_is_id(const char *operand)
{
    return g_ascii_string_to_unsigned(operand, 10, 0, G_MAXINT64, NULL, NULL);
}

static char *find_id(Client *client, const Collection *collection, const char *name, GError **error)
{
    g_autoptr(json_t) listing = client_get(client, collection->path, NULL, error);
    if (!listing)
        return NULL;
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    const json_t *row;
    gsize i;
    json_array_foreach (json_object_get(listing, "rows"), i, row)
        if (g_strcmp0(json_text_at(row, collection->name_key), name) == 0 &&
            g_strcmp0(json_text_at(row, "state"), "revoked") != 0)
            g_ptr_array_add(ids, json_to_text(json_object_get(row, "id")));
    if (ids->len == 1)
        return g_ptr_array_steal_index(ids, 0);
    g_ptr_array_add(ids, NULL);
    g_autofree char *all = g_strjoinv(", ", (GStrv)ids->pdata);
    if (*all)
        fail(error, ERROR_INPUT, "more than one %s goes by '%s'; give one of the ids %s",
             collection->noun, name, all);
    else
        fail(error, ERROR_NOT_FOUND, "there is no %s '%s' in use; see `gpufarm %s list`",
             collection->noun, name, collection->command ? collection->command : collection->noun);
    return NULL;
}

json_t *action_on_row(const Invocation *invocation, const Collection *collection, const char *verb,
                      GError **error)
{
    const char *operand = invocation->operands[0];
    g_autoptr(Client) client = client_open(invocation, error);
    if (!client)
        return NULL;
    g_autofree char *id =
        operand_is_id(operand) ? g_strdup(operand) : find_id(client, collection, operand, error);
    g_autofree char *path = id ? g_strjoin("/", collection->path, id, verb, NULL) : NULL;
    return path ? client_post(client, path, invocation->forwarded, NULL, error) : NULL;
}

void warn_of_unknown_hosts(Client *client, const char *const *hosts)
{
    g_auto(GStrv) names = hosts_expand(hosts, NULL);
    if (!names || g_strv_length(names) < 2)
        return;
    g_autoptr(Arguments) query = arguments_new();
    for (const char *const *host = hosts; *host; host++)
        arguments_add(query, "host", *host);
    g_autoptr(json_t) devices = client_get(client, "/api/v1/devices", query, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const json_t *item;
    gsize i, unknown = 0;
    json_array_foreach (json_object_get(devices, "rows"), i, item)
        g_hash_table_add(seen, g_ascii_strdown(json_text_at(item, "host"), -1));
    g_autoptr(GString) list = g_string_new(NULL);
    for (i = 0; names[i]; i++) {
        const char *name = names[i];
        if (!strpbrk(name, "*?") && g_hash_table_add(seen, g_strdup(name)) &&
            unknown++ < MOST_HOSTS_NAMED)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
    }
    if (unknown > MOST_HOSTS_NAMED)
        g_string_append_printf(list, " and %zu more", unknown - MOST_HOSTS_NAMED);
    if (devices && unknown > 0)
        say(stderr, "Left out, since the farm knows no device there: %s.", list->str);
}

char *job_path(const char *operand, const char *suffix, GError **error)
{
    if (operand_is_id(operand))
        return g_strconcat(JOBS_PATH "/", operand, suffix, NULL);
    fail(error, ERROR_INPUT, "'%s' is not a job's number; `gpufarm jobs` lists them", operand);
    return NULL;
}
