/* A file is named SEQUENCE-ATTEMPT.report and holds one Report, as protobuf. */
#include "agent/spool.h"

#include "common/files.h"
#include "common/wire.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct {
    guint64 sequence;
    gint64 attempt;
} Entry;

struct Spool {
    char *folder, *rejected_folder;
    GQueue entries;
    guint64 last_sequence;
};

static char *entry_path(const char *folder, const Entry *entry)
{
    return g_strdup_printf("%s/%020" G_GUINT64_FORMAT "-%" G_GINT64_FORMAT ".report", folder,
                           entry->sequence, entry->attempt);
}

static int compare_entries(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    guint64 left = ((const Entry *)a)->sequence, right = ((const Entry *)b)->sequence;
    return (left > right) - (left < right);
}

static void take_in(Spool *spool, const char *name)
{
    char *dash;
    Entry entry = {.sequence = g_ascii_strtoull(name, &dash, 10)};
    entry.attempt = *dash ? g_ascii_strtoll(dash + 1, NULL, 10) : 0;
    g_autofree char *path = g_build_filename(spool->folder, name, NULL);
    g_autofree char *proper_path = entry_path(spool->folder, &entry);
    if (g_str_equal(path, proper_path)) {
        g_queue_push_tail(&spool->entries, g_memdup2(&entry, sizeof entry));
        spool->last_sequence = MAX(spool->last_sequence, entry.sequence);
    } else if (g_str_has_prefix(path, proper_path)) {
        /* Half written when the agent died. Its points are missing, and are measured again. */
        g_unlink(path);
    }
}

Spool *spool_open(const char *state_dir, GError **error)
{
    g_autoptr(Spool) spool = g_new0(Spool, 1);
    spool->folder = g_build_filename(state_dir, "spool", NULL);
    spool->rejected_folder = g_build_filename(state_dir, "rejected", NULL);
    g_autoptr(GDir) dir =
        make_private_dir(spool->folder, error) ? g_dir_open(spool->folder, 0, error) : NULL;
    if (!dir)
        return NULL;
    for (const char *name; (name = g_dir_read_name(dir));)
        take_in(spool, name);
    g_queue_sort(&spool->entries, compare_entries, NULL);
    return g_steal_pointer(&spool);
}

void spool_free(Spool *spool)
{
    g_queue_clear_full(&spool->entries, g_free);
    g_free(spool->folder);
    g_free(spool->rejected_folder);
    g_free(spool);
}

gboolean spool_add(Spool *spool, const Pb__Report *report, GError **error)
{
    /* From the clock, so that a name in `rejected` does not come up again after a restart. */
    spool->last_sequence = MAX(spool->last_sequence + 1, (guint64)g_get_real_time());
    Entry entry = {spool->last_sequence, report->attempt};
    g_autofree char *path = entry_path(spool->folder, &entry);
    g_autoptr(GBytes) bytes = wire_pack(&report->base);
    if (!write_private_file(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
                            error))
        return FALSE;
    g_queue_push_tail(&spool->entries, g_memdup2(&entry, sizeof entry));
    return TRUE;
}

Pb__Report *spool_oldest(Spool *spool, Arena *arena)
{
    while (spool->entries.head) {
        g_autofree char *path = entry_path(spool->folder, spool->entries.head->data);
        g_autofree char *data = NULL;
        g_autoptr(GError) error = NULL;
        gsize size;
        Pb__Report *report = g_file_get_contents(path, &data, &size, &error)
                                 ? wire_unpack(arena, &pb__report__descriptor, data, size, &error)
                                 : NULL;
        if (report)
            return report;
        spool_set_oldest_aside(spool, error->message);
    }
    return NULL;
}

void spool_remove_oldest(Spool *spool)
{
    g_autofree Entry *entry = g_queue_pop_head(&spool->entries);
    g_autofree char *path = entry_path(spool->folder, entry);
    if (g_unlink(path) != 0)
        g_warning("cannot remove %s, which is delivered: %s", path, g_strerror(errno));
}

void spool_set_oldest_aside(Spool *spool, const char *reason)
{
    g_autofree Entry *entry = g_queue_pop_head(&spool->entries);
    g_autofree char *from = entry_path(spool->folder, entry);
    g_autofree char *to = entry_path(spool->rejected_folder, entry);
    gboolean moved = make_private_dir(spool->rejected_folder, NULL) && g_rename(from, to) == 0;
    g_warning("a report cannot be delivered, and is kept as %s: %s", moved ? to : from, reason);
}

gsize spool_length(const Spool *spool)
{
    return spool->entries.length;
}

void spool_list_attempts(const Spool *spool, Arena *arena, Pb__Poll *poll)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (GList *link = spool->entries.head; link; link = link->next) {
        Entry *entry = link->data;
        if (g_hash_table_add(seen, &entry->attempt))
            ARENA_APPEND(arena, poll, attempts, entry->attempt);
    }
}
