/* The attachments of users' kernels and programs, by hash, within a limit of disk space. Those that
 * were used longest ago make room. Claims are served in their order, so none waits for a later one.
 */
#pragma once

#include "base/arena.h"
#include "proto/agent.pb-c.h"

typedef struct FileCache FileCache;
typedef struct FileClaim FileClaim;

/* The folder is made when it is first needed. */
FileCache *file_cache_new(const char *state_dir, gint64 limit_bytes);
void file_cache_free(FileCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileCache, file_cache_free)

/* Called once, perhaps at once: with the path of each of the files, or with an error. */
typedef void (*FilesListener)(const char *const *paths, const GError *error, gpointer data);

/* The files have passed attachments_check(). They stay until the claim is released. */
FileClaim *file_cache_claim(FileCache *cache, const GPtrArray *files, FilesListener on_done,
                            gpointer data);
void file_cache_release(FileCache *cache, FileClaim *claim);

/* The piece to ask the farm for, without its data; or NULL. */
Pb__Piece *file_cache_wanted_piece(const FileCache *cache, Arena *arena);
/* The farm's answer to that. */
void file_cache_take_piece(FileCache *cache, const Pb__Piece *piece);
