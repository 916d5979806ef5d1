#include "base/trim_folder.h"

#include "base/arena.h"
#include "base/compare.h"
#include "base/files.h"

#include <glib/gstdio.h>

typedef struct {
    char *path;
    GStatBuf status;
} Stored;

static int last_used_first(gconstpointer left, gconstpointer right)
{
    struct timespec a = ((const Stored *)left)->status.st_mtim;
    struct timespec b = ((const Stored *)right)->status.st_mtim;
    return a.tv_sec == b.tv_sec ? COMPARE(b.tv_nsec, a.tv_nsec) : COMPARE(b.tv_sec, a.tv_sec);
}

static GArray *list_folder(Arena *arena, const char *path, GHashTable *spared)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Stored));
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        Stored entry = {arena_adopt(arena, g_build_filename(path, name, NULL))};
        if (!(spared && g_hash_table_contains(spared, name)) &&
            g_lstat(entry.path, &entry.status) == 0)
            g_array_append_val(entries, entry);
    }
    return entries;
}

static gint64 size_of(Arena *arena, const Stored *entry)
{
    if (!S_ISDIR(entry->status.st_mode))
        return entry->status.st_size;
    g_autoptr(GArray) inside = list_folder(arena, entry->path, NULL);
    gint64 size = 0;
    for (guint i = 0; i < inside->len; i++)
        size += size_of(arena, &g_array_index(inside, Stored, i));
    return size;
}

/* Renamed first, so that nobody takes half a folder for all of it. */
static void remove_entry(const char *folder, const char *path)
{
    g_autofree char *name = g_uuid_string_random(), *doomed = g_build_filename(folder, name, NULL);
    if (g_rename(path, doomed) == 0)
        remove_tree(doomed);
}

void trim_folder(const char *folder, gint64 room, GHashTable *spared)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) entries = list_folder(arena, folder, spared);
    g_array_sort(entries, last_used_first);
    for (guint i = 0; i < entries->len; i++) {
        const Stored *entry = &g_array_index(entries, Stored, i);
        room -= size_of(arena, entry);
        if (room < 0)
            remove_entry(folder, entry->path);
    }
}
