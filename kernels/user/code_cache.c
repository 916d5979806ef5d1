#include "kernels/user/code_cache.h"

#include "base/error.h"
#include "base/files.h"
#include "base/trim_folder.h"
#include "base/wire.h"
#include "catalogue/include_folder.h"
#include "kernels/user/attachments.h"
#include "kernels/user/compiler_process.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* An entry starts with the hash of its rest, which a crash may have cut. */
enum { HASH_DIGITS = 64 };
static const gint64 ROOM_BYTES = 1 * GiB;

static gboolean unpack(const CodeCache *cache, const Pb__Attachment *include, GError **error)
{
    g_autofree char *path = g_build_filename(cache->folder, include->sha256, NULL);
    if (g_utime(path, NULL) == 0)
        return TRUE;
    g_autofree char *partial = g_strconcat(path, ".XXXXXX", NULL);
    if (!g_mkdtemp(partial))
        return fail_errno(error, "cannot write to %s", cache->folder);
    gboolean unpacked = include_folder_unpack(attachment_bytes(include), partial, error);
    /* Another runner may have been faster. */
    if (!unpacked || g_rename(partial, path) != 0)
        remove_tree(partial);
    return unpacked;
}

static gboolean prepare_folder(const CodeCache *cache, const Pb__Kernel *kernel, GError **error)
{
    static GMutex mutex;
    static gboolean is_trimmed;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    for (gsize i = 0; i < kernel->n_includes; i++)
        if (!unpack(cache, kernel->includes[i], error))
            return fail_in(error, "include: %s", kernel->includes[i]->name);
    if (!is_trimmed)
        trim_folder(cache->folder, ROOM_BYTES, NULL);
    is_trimmed = TRUE;
    return TRUE;
}

/* A local run reads the user's own file, which a build may have replaced meanwhile. */
static gboolean add_binary(Arena *arena, const Pb__Attachment *file, Pb__Compilation *job,
                           GError **error)
{
    ProtobufCBinaryData contents;
    contents.data = (guint8 *)g_bytes_get_data(attachment_bytes(file), &contents.len);
    ARENA_APPEND(arena, job, binaries, contents);
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, attachment_bytes(file));
    return g_str_equal(hash, file->sha256) ||
           fail(error, ERROR_FAILED, "%s has changed since it was hashed", file->name);
}

static Pb__Compiled *compile(const CodeCache *cache, Arena *arena, Pb__Compilation job,
                             GError **error)
{
    if (!prepare_folder(cache, job.kernel, error))
        return NULL;
    job.folder = job.kernel->n_includes > 0 ? (char *)cache->folder : NULL;
    for (gsize i = 0; i < job.kernel->n_binaries; i++)
        if (!add_binary(arena, job.kernel->binaries[i], &job, error))
            return NULL;
    return compiler_run(arena, &job, error);
}

static int open_entry(const CodeCache *cache, const Pb__Compilation *job)
{
    g_autoptr(GBytes) packed = wire_pack(&job->base);
    g_autofree char *key = g_compute_hmac_for_data(
        G_CHECKSUM_SHA256, (const guchar *)cache->compiler, strlen(cache->compiler),
        g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    g_autofree char *path = g_strdup_printf("%s/%s.code", cache->folder, key);
    int entry = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    TEMP_FAILURE_RETRY(flock(entry, LOCK_EX));
    futimens(entry, NULL);
    return entry;
}

static Pb__Compiled *read_entry(Arena *arena, int entry)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(entry, FALSE, NULL);
    if (!file || g_mapped_file_get_length(file) <= HASH_DIGITS)
        return NULL;
    const guchar *start = (const guchar *)g_mapped_file_get_contents(file);
    gsize size = g_mapped_file_get_length(file) - HASH_DIGITS;
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, start + HASH_DIGITS, size);
    if (memcmp(hash, start, HASH_DIGITS) != 0)
        return NULL;
    return wire_decode(arena, &pb__compiled__descriptor, start + HASH_DIGITS, size, NULL);
}

static void write_entry(int entry, const Pb__Compiled *compiled)
{
    g_autoptr(GBytes) packed = wire_pack(&compiled->base);
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, packed);
    g_autoptr(FILE) file =
        ftruncate(entry, 0) == 0 ? fdopen(fcntl(entry, F_DUPFD_CLOEXEC, 0), "w") : NULL;
    if (file && fputs(hash, file) != EOF)
        fwrite(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), 1, file);
}

Pb__Compiled *code_cache_compile(const CodeCache *cache, Arena *arena, const Pb__Compilation *job,
                                 GError **error)
{
    int entry = open_entry(cache, job);
    Pb__Compiled *compiled = read_entry(arena, entry);
    if (!compiled) {
        compiled = compile(cache, arena, *job, error);
        /* What this machine lacks may be installed by the next time. */
        if (compiled && compiled->status != PB__COMPILED__STATUS__UNSUPPORTED)
            write_entry(entry, compiled);
    }
    close(entry);
    return compiled;
}
