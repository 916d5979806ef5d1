#include "agent/file_cache.h"

#include "base/error.h"
#include "base/files.h"
#include "base/trim_folder.h"
#include "base/wire.h"

#include <glib/gstdio.h>

/* The one file that is on its way. */
typedef struct {
    const FileClaim *claim;
    const Pb__Attachment *file;
    FILE *stream;
    GChecksum *checksum;
    gint64 received;
} Download;

struct FileCache {
    char *folder, *partial_path;
    gint64 limit_bytes;
    GQueue claims; /* oldest first */
    Download download;
};

struct FileClaim {
    Arena *arena;
    Pb__Attachment **files;
    gsize n_files;
    const char **paths;
    enum { CLAIM_WAITING, CLAIM_HAS_ROOM, CLAIM_SERVED, CLAIM_FAILED } state;
    FilesListener on_done;
    gpointer data;
};

FileCache *file_cache_new(const char *state_dir, gint64 limit_bytes)
{
    FileCache *cache = g_new(FileCache, 1);
    *cache = (FileCache){g_build_filename(state_dir, "files", NULL),
                         g_build_filename(state_dir, "files", "partial", NULL), limit_bytes};
    return cache;
}

static void end_download(FileCache *cache)
{
    g_clear_pointer(&cache->download.stream, fclose);
    g_clear_pointer(&cache->download.checksum, g_checksum_free);
    cache->download = (Download){0};
    g_unlink(cache->partial_path);
}

static void claim_free(gpointer claim)
{
    arena_free(((FileClaim *)claim)->arena);
}

void file_cache_free(FileCache *cache)
{
    if (cache->download.file)
        end_download(cache);
    g_queue_clear_full(&cache->claims, claim_free);
    g_free(cache->folder);
    g_free(cache->partial_path);
    g_free(cache);
}

/* Fills in the set of the hashes that claims with room hold, and returns their bytes. */
static gint64 list_held(const FileCache *cache, GHashTable *hashes)
{
    gint64 bytes = 0;
    for (const GList *link = cache->claims.head; link; link = link->next) {
        const FileClaim *claim = link->data;
        gboolean holds = claim->state == CLAIM_HAS_ROOM || claim->state == CLAIM_SERVED;
        for (gsize i = 0; holds && i < claim->n_files; i++)
            if (g_hash_table_add(hashes, claim->files[i]->sha256))
                bytes += claim->files[i]->size;
    }
    return bytes;
}

/* FALSE if it has to wait for earlier claims, or with an error if it will never fit. */
static gboolean make_room(const FileCache *cache, FileClaim *claim, GError **error)
{
    g_autoptr(GHashTable) held = g_hash_table_new(g_str_hash, g_str_equal);
    gboolean is_alone = list_held(cache, held) == 0;
    claim->state = CLAIM_HAS_ROOM;
    g_hash_table_remove_all(held);
    gint64 room = cache->limit_bytes - list_held(cache, held);
    if (room >= 0) {
        trim_folder(cache->folder, room, held);
        return TRUE;
    }
    claim->state = CLAIM_WAITING;
    g_autofree char *limit = quantity_format(cache->limit_bytes, UNIT_BYTES);
    return is_alone && fail(error, ERROR_TOO_LARGE,
                            "the task's files do not fit the agent's --cache-limit of %s", limit);
}

static gboolean finish_file(FileCache *cache, GError **error)
{
    const Download *download = &cache->download;
    g_autofree char *path = g_build_filename(cache->folder, download->file->sha256, NULL);
    if (!g_str_equal(g_checksum_get_string(download->checksum), download->file->sha256))
        return fail(error, ERROR_FAILED, "%s arrived damaged", download->file->name);
    if (!sync_file(download->stream, cache->partial_path, error))
        return FALSE;
    if (g_rename(cache->partial_path, path) != 0)
        return fail_errno(error, "cannot write %s", path);
    end_download(cache);
    return TRUE;
}

static gboolean begin_download(FileCache *cache, const FileClaim *claim, const Pb__Attachment *file,
                               GError **error)
{
    if (!make_private_dir(cache->folder, error))
        return FALSE;
    cache->download = (Download){claim, file, fopen(cache->partial_path, "we"),
                                 g_checksum_new(G_CHECKSUM_SHA256)};
    if (!cache->download.stream)
        return fail_errno(error, "cannot write %s", cache->partial_path);
    return file->size > 0 || finish_file(cache, error);
}

/* FALSE while the claim has to wait, or with an error. */
static gboolean serve(FileCache *cache, FileClaim *claim, GError **error)
{
    if (claim->state == CLAIM_WAITING && !make_room(cache, claim, error))
        return FALSE;
    for (gsize i = 0; i < claim->n_files && !cache->download.file; i++) {
        gboolean is_here = g_utime(claim->paths[i], NULL) == 0;
        if (!is_here && !begin_download(cache, claim, claim->files[i], error))
            return FALSE;
    }
    return !cache->download.file;
}

static void settle(FileCache *cache, FileClaim *claim, const GError *error)
{
    if (cache->download.claim == claim)
        end_download(cache);
    claim->state = error ? CLAIM_FAILED : CLAIM_SERVED;
    claim->on_done(error ? NULL : claim->paths, error, claim->data);
}

static void serve_claims(FileCache *cache)
{
    for (GList *link = cache->claims.head; link; link = link->next) {
        FileClaim *claim = link->data;
        if (claim->state >= CLAIM_SERVED)
            continue;
        g_autoptr(GError) error = NULL;
        if (!serve(cache, claim, &error) && !error)
            return;
        settle(cache, claim, error);
    }
}

FileClaim *file_cache_claim(FileCache *cache, const GPtrArray *files, FilesListener on_done,
                            gpointer data)
{
    Arena *arena = arena_new();
    FileClaim *claim = arena_alloc(arena, sizeof *claim);
    *claim = (FileClaim){arena, .paths = arena_alloc(arena, (files->len + 1) * sizeof(char *)),
                         .on_done = on_done, .data = data};
    for (guint i = 0; i < files->len; i++) {
        ARENA_APPEND(arena, claim, files, wire_copy(arena, files->pdata[i]));
        claim->paths[i] =
            arena_adopt(arena, g_build_filename(cache->folder, claim->files[i]->sha256, NULL));
    }
    g_queue_push_tail(&cache->claims, claim);
    serve_claims(cache);
    return claim;
}

void file_cache_release(FileCache *cache, FileClaim *claim)
{
    if (cache->download.claim == claim)
        end_download(cache);
    g_queue_remove(&cache->claims, claim);
    claim_free(claim);
    serve_claims(cache);
}

Pb__Piece *file_cache_wanted_piece(const FileCache *cache, Arena *arena)
{
    if (!cache->download.file)
        return NULL;
    Pb__Piece *piece = wire_new(arena, &pb__piece__descriptor);
    piece->sha256 = cache->download.file->sha256;
    piece->start = cache->download.received;
    return piece;
}

static gboolean append_piece(FileCache *cache, const Pb__Piece *piece, GError **error)
{
    Download *download = &cache->download;
    gint64 left = download->file->size - download->received;
    if (piece->data.len == 0 || piece->data.len > (gsize)left)
        return fail(error, ERROR_FAILED, "the farm no longer has %s; submit the spec again",
                    download->file->name);
    if (fwrite(piece->data.data, piece->data.len, 1, download->stream) != 1)
        return fail_errno(error, "cannot write %s", cache->partial_path);
    g_checksum_update(download->checksum, piece->data.data, (gssize)piece->data.len);
    download->received += (gint64)piece->data.len;
    return download->received < download->file->size || finish_file(cache, error);
}

void file_cache_take_piece(FileCache *cache, const Pb__Piece *piece)
{
    const Download *download = &cache->download;
    /* The claim that wanted it may have gone meanwhile. */
    if (!download->file || !g_str_equal(piece->sha256, download->file->sha256) ||
        piece->start != download->received)
        return;
    g_autoptr(GError) error = NULL;
    if (!append_piece(cache, piece, &error))
        settle(cache, (FileClaim *)download->claim, error);
    serve_claims(cache);
}
