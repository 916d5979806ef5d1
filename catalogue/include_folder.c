#include "catalogue/include_folder.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text_set.h"
#include "base/units.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_MIB = 256, MAX_ENTRIES = 50000, MAX_BARE_HEADER_BYTES = 1 * MiB };

static const char *const SUFFIXES[] = {"h",   "hh",  "hpp", "hxx", "cuh", "cu", "inl",
                                       "inc", "ipp", "tpp", "tcc", "def", NULL};

static const char DIRECTIVE[] = "^(\xEF\xBB\xBF)?#(include [<\"]|pragma |ifndef |define )";

typedef struct {
    const char *root;
    GString *packed;
    guint entries;
} Packer;

typedef struct Ancestor {
    const struct stat *status;
    const struct Ancestor *parent;
} Ancestor;

static gboolean fail_too_large(const Packer *packer, GError **error)
{
    return fail(error, ERROR_TOO_LARGE,
                "%s has more than the limit of %d files, or of %d MiB of headers", packer->root,
                MAX_ENTRIES, MAX_MIB);
}

static void append_header(GString *packed, const char *name, char *text)
{
    g_string_append_c(g_string_append(packed, name), '\0');
    text = skip_byte_order_mark(text);
    for (char *end; (end = strchr(text, '\r')); text = end + 1 + (end[1] == '\n'))
        g_string_append_c(g_string_append_len(packed, text, end - text), '\n');
    g_string_append_c(g_string_append(packed, text), '\0');
}

/* A file with no suffix may be a header, as libcu++'s are, but also a program or a key. */
static gboolean pack_file(Packer *packer, const char *name, const char *path, gsize size,
                          GError **error)
{
    const char *dot = strrchr(strrchr(path, '/'), '.');
    g_autofree char *suffix = dot ? g_ascii_strdown(dot + 1, -1) : NULL, *text = NULL;
    if (suffix ? !g_strv_contains(SUFFIXES, suffix) : size > MAX_BARE_HEADER_BYTES)
        return TRUE;
    if (packer->packed->len + size > MAX_MIB * MiB)
        return fail_too_large(packer, error);
    if (!g_file_get_contents(path, &text, &size, NULL))
        return fail(error, ERROR_INPUT, "%s cannot be read", path);
    gboolean is_text = strlen(text) == size;
    if (suffix && !is_text)
        return fail(error, ERROR_INPUT, "%s: not UTF-8 text; save the file as UTF-8", path);
    if (suffix ||
        (is_text && g_regex_match_simple(DIRECTIVE, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0)))
        append_header(packer->packed, name, text);
    return TRUE;
}

static gboolean lies_above(const char *path, const char *root)
{
    g_autofree char *real = realpath(path, NULL), *real_root = realpath(root, NULL);
    if (!real || !real_root || !g_str_has_prefix(real_root, real))
        return FALSE;
    return g_str_equal(real, "/") || real_root[strlen(real)] == '/';
}

/* Links are followed, but for those that lead nowhere or back up. */
static gboolean pack_entry(Packer *packer, const char *name, const Ancestor *parent, GError **error)
{
    g_autofree char *path = g_build_filename(packer->root, name, NULL);
    struct stat status;
    if (++packer->entries > MAX_ENTRIES)
        return fail_too_large(packer, error);
    if (stat(path, &status) != 0)
        return TRUE;
    if (!S_ISDIR(status.st_mode))
        return !S_ISREG(status.st_mode) || pack_file(packer, name, path, status.st_size, error);
    for (const Ancestor *up = parent; up; up = up->parent)
        if (up->status->st_dev == status.st_dev && up->status->st_ino == status.st_ino)
            return TRUE;
    if (parent && lies_above(path, packer->root))
        return TRUE;

    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return fail(error, ERROR_INPUT, "%s cannot be read", path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry; (entry = g_dir_read_name(folder));)
        if (*entry != '.')
            g_ptr_array_add(names, g_build_filename(name, entry, NULL));
    sort_texts(names);
    for (guint i = 0; i < names->len; i++)
        if (!pack_entry(packer, names->pdata[i], &(Ancestor){&status, parent}, error))
            return FALSE;
    return TRUE;
}

GBytes *include_folder_pack(const char *folder, GError **error)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        fail(error, ERROR_INPUT, "there is no folder %s", folder);
        return NULL;
    }
    if (!pack_entry(&(Packer){folder, packed}, "", NULL, error))
        return NULL;
    if (packed->len > 0)
        return g_string_free_to_bytes(g_steal_pointer(&packed));
    fail(error, ERROR_INPUT, "%s has no headers", folder);
    return NULL;
}

static gboolean write_header(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    g_autofree char *parent = g_path_get_dirname(path), *start = g_strconcat(folder, "/", NULL);
    if (!g_str_has_prefix(path, start))
        return fail(error, ERROR_INPUT, "'%.200s' is no path within the folder", name);
    if (!make_private_dir(parent, error))
        return FALSE;
    return write_file(path, text, strlen(text), error);
}

gboolean include_folder_unpack(GBytes *packed, const char *folder, GError **error)
{
    gsize size, entries = 0;
    const char *name = g_bytes_get_data(packed, &size), *end = name + size;
    g_autofree char *root = g_canonicalize_filename(folder, NULL);
    if (size == 0 || end[-1] != '\0')
        return fail(error, ERROR_INPUT, "it is no folder of headers");
    for (const char *text; name < end; name = strchr(text, '\0') + 1) {
        text = strchr(name, '\0') + 1;
        if (text == end || ++entries > MAX_ENTRIES)
            return fail(error, ERROR_INPUT, "it is no folder of headers");
        if (!write_header(root, name, text, error))
            return FALSE;
    }
    return TRUE;
}
