/* A file is named SEQUENCE-ATTEMPT.report and holds one Report, as protobuf. */
#include "agent/spool.h"

#include "base/compare.h"
#include "base/error.h"
#include "base/files.h"
#include "base/wire.h"

#include <errno.h>
#include <glib/gstdio.h>

enum { TRIES_IN_A_ROW = 3, REST_S = 60, BLOCK_BYTES = 4 * KiB, MAX_UNSAVED_BYTES = 8 * MiB };

static const char WAITING[] = "spool", REJECTED[] = "rejected";

typedef struct {
    guint64 sequence;
    gint64 attempt;
    gint64 bytes;    /* in whole blocks */
    GBytes *unsaved; /* its content, until that is on disk */
    gboolean goes_alone;
    guint tries; /* on its own */
    gint64 resting_until_us;
} Entry;

/* A folder of reports, oldest first. */
typedef struct {
    char *path;
    GQueue entries;
    gint64 bytes; /* on disk */
} Folder;

struct Spool {
    Folder waiting, rejected;
    gint64 limit_bytes, unsaved_bytes;
    guint64 last_sequence;
    GQueue taken; /* of the waiting entries */
    gboolean told_of_no_room;
};

static gint64 in_whole_blocks(gint64 bytes)
{
    return (bytes / BLOCK_BYTES + 1) * BLOCK_BYTES;
}

static char *entry_path(const Folder *folder, const Entry *entry)
{
    return g_strdup_printf("%s/%020" G_GUINT64_FORMAT "-%" G_GINT64_FORMAT ".report", folder->path,
                           entry->sequence, entry->attempt);
}

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_bytes_unref(entry->unsaved);
    g_free(entry);
}

static int compare_entries(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return COMPARE(((const Entry *)a)->sequence, ((const Entry *)b)->sequence);
}

static void add_entry(Spool *spool, Folder *folder, const char *name)
{
    char *dash;
    Entry entry = {.sequence = g_ascii_strtoull(name, &dash, 10)};
    entry.attempt = *dash ? g_ascii_strtoll(dash + 1, NULL, 10) : 0;
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    g_autofree char *proper_path = entry_path(folder, &entry);
    GStatBuf file;
    if (g_str_equal(path, proper_path) && g_stat(path, &file) == 0) {
        folder->bytes += entry.bytes = in_whole_blocks(file.st_size);
        g_queue_push_tail(&folder->entries, g_memdup2(&entry, sizeof entry));
        spool->last_sequence = MAX(spool->last_sequence, entry.sequence);
    } else if (g_str_has_prefix(path, proper_path)) {
        /* Half written when the agent died. Its points are missing, and are measured again. */
        g_unlink(path);
    }
}

static gboolean open_folder(Spool *spool, Folder *folder, const char *state_dir, const char *name,
                            GError **error)
{
    folder->path = g_build_filename(state_dir, name, NULL);
    g_autoptr(GDir) dir =
        make_private_dir(folder->path, error) ? g_dir_open(folder->path, 0, error) : NULL;
    for (const char *file; dir && (file = g_dir_read_name(dir));)
        add_entry(spool, folder, file);
    g_queue_sort(&folder->entries, compare_entries, NULL);
    return dir != NULL;
}

Spool *spool_open(const char *state_dir, gint64 limit_bytes, GError **error)
{
    g_autoptr(Spool) spool = g_new0(Spool, 1);
    spool->limit_bytes = limit_bytes;
    if (!open_folder(spool, &spool->waiting, state_dir, WAITING, error))
        return NULL;
    if (!open_folder(spool, &spool->rejected, state_dir, REJECTED, error))
        return NULL;
    return g_steal_pointer(&spool);
}

static guint count_reports(const char *state_dir, const char *name)
{
    g_autofree char *path = g_build_filename(state_dir, name, NULL);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    guint count = 0;
    for (const char *file; dir && (file = g_dir_read_name(dir));)
        count += g_str_has_suffix(file, ".report");
    return count;
}

SpoolCensus spool_census(const char *state_dir)
{
    return (SpoolCensus){count_reports(state_dir, WAITING), count_reports(state_dir, REJECTED)};
}

static gboolean write_entry(const Folder *folder, const Entry *entry, GError **error)
{
    g_autofree char *path = entry_path(folder, entry);
    gsize size;
    const void *data = g_bytes_get_data(entry->unsaved, &size);
    return write_private_file(path, data, (gssize)size, error);
}

static gboolean save(Spool *spool, Entry *entry, GError **error)
{
    if (spool->waiting.bytes + entry->bytes > spool->limit_bytes)
        return fail(error, ERROR_TOO_LARGE, "the spool has reached its limit");
    if (!write_entry(&spool->waiting, entry, error))
        return FALSE;
    g_clear_pointer(&entry->unsaved, g_bytes_unref);
    spool->unsaved_bytes -= entry->bytes;
    spool->waiting.bytes += entry->bytes;
    return TRUE;
}

/* Entries in memory are always the newest. */
static void save_what_fits(Spool *spool)
{
    GList *oldest = spool->waiting.entries.tail;
    while (oldest->prev && ((Entry *)oldest->prev->data)->unsaved)
        oldest = oldest->prev;
    g_autoptr(GError) error = NULL;
    for (GList *link = oldest; link && save(spool, link->data, &error); link = link->next) {
    }
    if (error && !spool->told_of_no_room)
        g_warning("%s; results wait in memory", error->message);
    spool->told_of_no_room = error != NULL;
}

void spool_close(Spool *spool)
{
    if (spool->unsaved_bytes > 0)
        save_what_fits(spool);
    if (spool->unsaved_bytes > 0)
        g_warning("some results could be neither saved nor delivered, and will be measured again");
    if (spool->waiting.bytes > 0)
        g_message("results stay in %s for the next start", spool->waiting.path);
    g_queue_clear(&spool->taken);
    g_queue_clear_full(&spool->waiting.entries, entry_free);
    g_queue_clear_full(&spool->rejected.entries, entry_free);
    g_free(spool->waiting.path);
    g_free(spool->rejected.path);
    g_free(spool);
}

void spool_add(Spool *spool, const Pb__Report *report)
{
    /* From the clock, so that the name of a file that a person has kept does not come up again. */
    spool->last_sequence = MAX(spool->last_sequence + 1, (guint64)g_get_real_time());
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){spool->last_sequence, report->attempt, .unsaved = wire_pack(&report->base)};
    spool->unsaved_bytes += entry->bytes =
        in_whole_blocks((gint64)g_bytes_get_size(entry->unsaved));
    g_queue_push_tail(&spool->waiting.entries, entry);
    save_what_fits(spool);
}

gboolean spool_is_overflowing(const Spool *spool)
{
    return spool->unsaved_bytes > MIN(spool->limit_bytes, MAX_UNSAVED_BYTES);
}

static gboolean is_due(const Entry *entry)
{
    return entry->resting_until_us <= g_get_monotonic_time();
}

static GList *next_due(GList *link)
{
    while (link && !is_due(link->data))
        link = link->next;
    return link;
}

gboolean spool_has_due(const Spool *spool)
{
    return next_due(spool->waiting.entries.head) != NULL;
}

static Pb__Report *read_entry(const Spool *spool, const Entry *entry, Arena *arena, GError **error)
{
    g_autofree char *path = entry_path(&spool->waiting, entry);
    g_autofree char *from_disk = NULL;
    gsize size = 0;
    if (entry->bytes >= WIRE_MAX_MESSAGE_BYTES) {
        fail(error, ERROR_TOO_LARGE, "it is larger than a message may be");
        return NULL;
    }
    if (!entry->unsaved && !g_file_get_contents(path, &from_disk, &size, error))
        return NULL;
    const void *data = entry->unsaved ? g_bytes_get_data(entry->unsaved, &size) : from_disk;
    return wire_unpack(arena, &pb__report__descriptor, data, size, error);
}

/* Returns its link, or NULL. */
static GList *take_oldest(Spool *spool, Arena *arena, Pb__Bundle *bundle)
{
    for (GList *link; (link = next_due(spool->waiting.entries.head));) {
        Entry *entry = link->data;
        if (entry->tries++ == TRIES_IN_A_ROW) {
            g_warning("a report of attempt %" G_GINT64_FORMAT " does not get through; the others "
                      "go first, and it is tried again in %d s",
                      entry->attempt, REST_S);
            entry->tries = TRIES_IN_A_ROW - 1;
            entry->resting_until_us = g_get_monotonic_time() + (gint64)REST_S * G_USEC_PER_SEC;
            continue;
        }
        g_queue_push_tail(&spool->taken, entry);
        g_autoptr(GError) error = NULL;
        Pb__Report *report = read_entry(spool, entry, arena, &error);
        if (report) {
            ARENA_APPEND(arena, bundle, reports, report);
            return link;
        }
        spool_note_rejected(spool, error->message);
    }
    return NULL;
}

/* It stops before one that cannot be read, which is dealt with once it is the oldest. */
static void take_followers(Spool *spool, GList *oldest, Arena *arena, Pb__Bundle *bundle)
{
    Entry *first = oldest->data;
    gint64 bytes = first->bytes;
    for (GList *link = next_due(oldest->next); link; link = next_due(link->next)) {
        Entry *entry = link->data;
        bytes += entry->bytes;
        if (entry->goes_alone || bundle->n_reports == BUNDLE_MAX_REPORTS ||
            bytes > BUNDLE_MAX_BYTES)
            return;
        Pb__Report *report = read_entry(spool, entry, arena, NULL);
        if (!report)
            return;
        ARENA_APPEND(arena, bundle, reports, report);
        g_queue_push_tail(&spool->taken, entry);
        entry->goes_alone = TRUE;
        first->tries = 0;
    }
}

Pb__Bundle *spool_take(Spool *spool, Arena *arena)
{
    Pb__Bundle *bundle = wire_new(arena, &pb__bundle__descriptor);
    g_queue_clear(&spool->taken);
    GList *oldest = take_oldest(spool, arena, bundle);
    if (!oldest)
        return bundle;
    Entry *first = oldest->data;
    if (!first->goes_alone)
        take_followers(spool, oldest, arena, bundle);
    first->goes_alone = TRUE;
    return bundle;
}

static Entry *release_taken(Spool *spool)
{
    Entry *entry = g_queue_pop_head(&spool->taken);
    g_queue_remove(&spool->waiting.entries, entry);
    *(entry->unsaved ? &spool->unsaved_bytes : &spool->waiting.bytes) -= entry->bytes;
    return entry;
}

static void delete_entry(const Folder *folder, Entry *entry)
{
    g_autofree char *path = entry_path(folder, entry);
    if (g_unlink(path) != 0 && errno != ENOENT)
        g_warning("cannot remove %s: %s", path, g_strerror(errno));
    entry_free(entry);
}

void spool_note_delivered(Spool *spool)
{
    while (spool->taken.length > 0)
        delete_entry(&spool->waiting, release_taken(spool));
}

void spool_note_postponed(Spool *spool)
{
    Entry *first = g_queue_peek_head(&spool->taken);
    first->tries = 0;
}

void spool_note_rejected(Spool *spool, const char *reason)
{
    Folder *rejected = &spool->rejected;
    Entry *entry = release_taken(spool);
    g_autofree char *from = entry_path(&spool->waiting, entry);
    g_autofree char *to = entry_path(rejected, entry);
    gboolean kept = entry->unsaved ? write_entry(rejected, entry, NULL) : g_rename(from, to) == 0;
    g_warning("a report cannot be delivered, and %s %s: %s", kept ? "is kept as" : "not moved to",
              to, reason);
    g_clear_pointer(&entry->unsaved, g_bytes_unref);
    g_queue_push_tail(&rejected->entries, entry);
    rejected->bytes += entry->bytes;
    while (rejected->bytes > spool->limit_bytes && rejected->entries.length > 1) {
        Entry *oldest = g_queue_pop_head(&rejected->entries);
        g_warning("%s is over the limit, so its oldest file goes", rejected->path);
        rejected->bytes -= oldest->bytes;
        delete_entry(rejected, oldest);
    }
}

void spool_list_attempts(const Spool *spool, Arena *arena, Pb__Poll *poll)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (GList *link = spool->waiting.entries.head; link; link = link->next) {
        Entry *entry = link->data;
        if (is_due(entry) && g_hash_table_add(seen, &entry->attempt))
            ARENA_APPEND(arena, poll, attempts, entry->attempt);
    }
}
