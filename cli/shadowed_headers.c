#include "cli/shadowed_headers.h"

#include "base/error.h"
#include "cli/spec_operand.h"
#include "spec/attachments.h"

#include <sys/stat.h>

static gboolean is_same_file(const char *left, const char *right)
{
    struct stat a, b;
    if (stat(left, &a) != 0 || stat(right, &b) != 0)
        return FALSE;
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static gboolean is_listed(const SpecText *given, const Node **files, const char *path)
{
    for (; *files; files++) {
        g_autofree char *listed = spec_operand_path(given, (*files)->text);
        if (is_same_file(listed, path))
            return TRUE;
    }
    return FALSE;
}

static char *find_in_folders(const SpecText *given, const Node **folders, const char *header)
{
    for (; *folders; folders++) {
        g_autofree char *folder = spec_operand_path(given, (*folders)->text);
        g_autofree char *path = g_build_filename(folder, header, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static gboolean check_source(const SpecText *given, const SourceLists *lists, const Node *name,
                             GError **error)
{
    const char *text = spec_text_find_file(given, name->text);
    g_autofree char *path = spec_operand_path(given, name->text);
    g_autofree char *folder = g_path_get_dirname(path);
    /* Every second part is a header's name. */
    g_auto(GStrv) parts =
        g_regex_split_simple("^[ \t]*#[ \t]*include[ \t]*\"(.+?)\"", text ? text : "",
                             G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    for (guint i = 1, count = g_strv_length(parts); i < count; i += 2) {
        g_autofree char *beside = g_build_filename(folder, parts[i], NULL);
        if (!g_file_test(beside, G_FILE_TEST_IS_REGULAR) || is_listed(given, lists->files, beside))
            continue;
        g_autofree char *taken = find_in_folders(given, lists->folders, parts[i]);
        if (taken && !is_same_file(taken, beside))
            return node_fail(name, error,
                             "%s would get %s, where nvcc takes %s; list that one under file",
                             name->text, taken, beside);
    }
    return TRUE;
}

gboolean shadowed_headers_check(const SpecText *given, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) kernels = spec_list_sources(arena, given);
    for (guint k = 0; k < kernels->len; k++) {
        const SourceLists *lists = &g_array_index(kernels, SourceLists, k);
        for (const Node **name = lists->files; *name; name++)
            if (!check_source(given, lists, *name, error))
                return FALSE;
    }
    return TRUE;
}
