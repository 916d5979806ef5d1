#include "base/files.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gboolean make_private_dir(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0700) == 0 || fail_errno(error, "cannot create %s", path);
}

gboolean write_private_file(const char *path, const void *data, gssize size, GError **error)
{
    return g_file_set_contents_full(path, data, size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}

gboolean write_file(const char *path, const void *data, gsize size, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "we");
    if (!file || (size > 0 && fwrite(data, size, 1, file) != 1))
        return fail_errno(error, "cannot write %s", path);
    return flush_file(file, path, error);
}

FILE *open_input(const char *path, GError **error)
{
    gboolean is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    FILE *file = is_folder                ? NULL
                 : g_str_equal(path, "-") ? fdopen(dup(STDIN_FILENO), "r")
                                          : fopen(path, "re");
    if (!file)
        fail(error, ERROR_INPUT, "%s: %s", path, g_strerror(is_folder ? EISDIR : errno));
    return file;
}

gboolean flush_file(FILE *file, const char *path, GError **error)
{
    if (fflush(file) != 0)
        return fail_errno(error, "cannot write %s", path);
    /* By now errno may be of any other call. */
    return !ferror(file) ||
           fail(error, ERROR_FAILED, "cannot write %s: an earlier write to it failed", path);
}

gboolean sync_file(FILE *file, const char *path, GError **error)
{
    if (!flush_file(file, path, error))
        return FALSE;
    /* EINVAL is from a pipe or a terminal, which have nothing to sync. */
    return fsync(fileno(file)) == 0 || errno == EINVAL ||
           fail_errno(error, "cannot write %s", path);
}

char *read_whole_text(FILE *file, gsize most, GError **error)
{
    g_autofree char *text = g_malloc(most + 1);
    gsize size = fread(text, 1, most + 1, file);
    if (ferror(file))
        fail_errno(error, "it cannot be read");
    else if (size > most)
        fail(error, ERROR_INPUT, "it is longer than %zu bytes", most);
    else if (!g_utf8_validate_len(text, size, NULL))
        fail(error, ERROR_INPUT, "it is not text in UTF-8");
    else
        return g_strndup(text, size);
    return NULL;
}

char *skip_byte_order_mark(char *text)
{
    static const char MARK[] = "\xEF\xBB\xBF";
    return text + (g_str_has_prefix(text, MARK) ? strlen(MARK) : 0);
}

char *read_secret_file(const char *path, GError **error)
{
    /* The error below quotes the path, and may go to a log. */
    if (strstr(path, API_TOKEN_PREFIX) || strstr(path, JOIN_TOKEN_PREFIX)) {
        fail(error, ERROR_INPUT, "a token was given in place of the name of a file that holds it");
        return NULL;
    }
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    GStatBuf file;
    if (g_stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_mode & S_IROTH)
        g_warning("other users can read the secret in %s; `chmod 600` it", path);
    return g_strdup(g_strstrip(skip_byte_order_mark(text)));
}

char *sibling_program(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    return g_build_filename(folder, name, NULL);
}

void remove_tree(const char *path)
{
    struct stat status;
    gboolean is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
    /* A folder that its owner may not write to could not be emptied. */
    g_autoptr(GDir) folder =
        is_folder && chmod(path, S_IRWXU) == 0 ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inside = g_build_filename(path, name, NULL);
        remove_tree(inside);
    }
    (void)remove(path);
}

char *copy_and_hash(FILE *from, FILE *to, const char *name, gint64 *size, GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guchar chunk[1 << 16];
    *size = 0;
    for (gsize count; (count = fread(chunk, 1, sizeof chunk, from)) > 0; *size += (gint64)count) {
        g_checksum_update(checksum, chunk, (gssize)count);
        if (to)
            fwrite(chunk, 1, count, to);
    }
    if (!ferror(from))
        return g_strdup(g_checksum_get_string(checksum));
    fail_errno(error, "cannot read %s", name);
    return NULL;
}
