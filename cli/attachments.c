#include "cli/attachments.h"

#include "base/error.h"
#include "base/files.h"
#include "catalogue/include_folder.h"
#include "cli/spec_operand.h"
#include "spec/attachments.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char *hash_file(const char *path, gint64 *size, GError **error)
{
    struct stat status;
    gboolean exists = stat(path, &status) == 0;
    if (exists && (!S_ISREG(status.st_mode) || status.st_size > ATTACHMENTS_MAX_BYTES)) {
        fail(error, ERROR_INPUT, "%s should be a plain file of 1 GiB at most", path);
        return NULL;
    }
    g_autoptr(FILE) file = open_input(path, error);
    return file ? copy_and_hash(file, NULL, path, size, error) : NULL;
}

/* Into a file in memory, which lasts as long as this process. Its runners can open that path too.
 */
static char *pack_folder(const char *folder, GError **error)
{
    g_autoptr(GBytes) packed = include_folder_pack(folder, error);
    if (!packed)
        return NULL;
    int file = memfd_create("headers", MFD_CLOEXEC);
    gsize size = g_bytes_get_size(packed);
    if (write(file, g_bytes_get_data(packed, NULL), size) == (gssize)size)
        return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    fail_errno(error, "cannot pack %s", folder);
    return NULL;
}

static gboolean describe(const SpecText *given, const char *name, NamedKind kind,
                         Arguments *arguments, GHashTable *paths, GError **error)
{
    g_autofree char *named = spec_operand_path(given, name);
    g_autofree char *path = kind == NAMED_FILE ? g_strdup(named) : pack_folder(named, error);
    gint64 size;
    char *hash = path ? hash_file(path, &size, error) : NULL;
    if (!hash)
        return FALSE;
    g_autofree char *argument = g_strdup_printf("%s:%" G_GINT64_FORMAT ":%s", hash, size, name);
    arguments_add(arguments, ATTACHMENT_ARGUMENT, argument);
    g_hash_table_insert(paths, hash, g_steal_pointer(&path));
    return TRUE;
}

static gboolean describe_all(const SpecText *given, NamedKind kind, Arguments *arguments,
                             GHashTable *paths, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) names = spec_list_named(arena, given, kind);
    g_autoptr(GHashTable) described = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++) {
        const Node *name = names->pdata[i];
        if (g_hash_table_add(described, (gpointer)name->text) &&
            !describe(given, name->text, kind, arguments, paths, error))
            return node_blame(name, error);
    }
    return TRUE;
}

GHashTable *attachments_describe(const SpecText *given, Arguments *arguments, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!describe_all(given, NAMED_FILE, arguments, paths, error))
        return NULL;
    if (!describe_all(given, NAMED_INCLUDE_FOLDER, arguments, paths, error))
        return NULL;
    return g_steal_pointer(&paths);
}

static gboolean upload(Client *client, const char *hash, const char *path, GError **error)
{
    g_autoptr(Arguments) query = arguments_new();
    arguments_set(query, "sha256", hash);
    g_autoptr(json_t) kept = client_post(client, "/api/v1/files/keep", query, NULL, error);
    if (!kept || json_true_at(kept, "stored"))
        return kept != NULL;
    g_autoptr(FILE) file = open_input(path, error);
    g_autoptr(json_t) stored =
        file ? client_post(client, "/api/v1/files", query, file, error) : NULL;
    return stored || fail_in(error, "%s", path);
}

gboolean attachments_upload(Client *client, GHashTable *paths, GError **error)
{
    GHashTableIter iter;
    gpointer hash, path;
    for (g_hash_table_iter_init(&iter, paths); g_hash_table_iter_next(&iter, &hash, &path);)
        if (!upload(client, hash, path, error))
            return FALSE;
    return TRUE;
}
