#include "cli/spec_operand.h"

#include "base/error.h"
#include "base/files.h"
#include "catalogue/user_kernel.h"
#include "cli/shadowed_headers.h"
#include "spec/attachments.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static gboolean looks_like_a_path(const char *operand)
{
    g_autofree char *folded = g_ascii_strdown(operand, -1);
    return strchr(folded, '/') || g_str_has_suffix(folded, ".yaml") ||
           g_str_has_suffix(folded, ".yml") || g_str_has_suffix(folded, ".json");
}

static GBytes *read_up_to(const char *path, gsize limit, GError **error)
{
    g_autoptr(FILE) file = open_input(path, error);
    if (!file)
        return NULL;
    /* A byte past the limit is enough to refuse it, however large it is. */
    g_autofree char *data = g_malloc(limit + 1);
    gsize size = fread(data, 1, limit + 1, file);
    g_autofree char *most = quantity_format((gint64)limit, UNIT_BYTES);
    if (ferror(file))
        fail(error, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
    else if (size == 0)
        fail(error, ERROR_INPUT, "%s: the file is empty", path);
    else if (size > limit)
        fail(error, ERROR_INPUT, "%s: larger than the limit of %s", path, most);
    else
        return g_bytes_new(data, size);
    return NULL;
}

char *spec_operand_path(const SpecText *given, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(given->source);
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

static gboolean attach(SpecText *given, const char *name, GError **error)
{
    g_autofree char *path = spec_operand_path(given, name);
    GStatBuf status;
    if (g_stat(path, &status) == 0 && status.st_size > KERNEL_MAX_SOURCE_BYTES)
        return fail(
            error, ERROR_INPUT,
            "%s: larger than the limit of 128KiB; name its folder under include, and #include it",
            path);
    g_autoptr(GBytes) bytes = read_up_to(path, KERNEL_MAX_SOURCE_BYTES, error);
    return bytes && spec_text_add_file(given, name, g_bytes_get_data(bytes, NULL),
                                       g_bytes_get_size(bytes), error);
}

static gboolean attach_files(SpecText *given, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) names = spec_list_named(arena, given, NAMED_SOURCE);
    for (guint i = 0; i < names->len; i++) {
        const Node *name = names->pdata[i];
        if (!spec_text_find_file(given, name->text) && !attach(given, name->text, error))
            return node_blame(name, error);
    }
    return shadowed_headers_check(given, error);
}

gboolean spec_operand_read(const char *operand, SpecText *given, GError **error)
{
    *given = (SpecText){operand};
    gboolean is_stdin = g_str_equal(operand, "-");
    gboolean is_file = g_file_test(operand, G_FILE_TEST_EXISTS) && !spec_is_built_in(operand);
    if (!is_stdin && !is_file && !looks_like_a_path(operand))
        return TRUE;
    given->text = read_up_to(operand, YAML_MAX_BYTES, error);
    return given->text && attach_files(given, error);
}

gboolean operand_is_spec(const char *operand)
{
    g_autofree char *folded = g_ascii_strdown(operand, -1);
    if (g_str_has_suffix(folded, ".yaml") || g_str_has_suffix(folded, ".yml"))
        return TRUE;
    if (!g_file_test(operand, G_FILE_TEST_EXISTS))
        return !g_regex_match_simple("\\.(jsonl|csv|txt)$", folded, 0, 0);
    if (spec_is_built_in(operand) || !g_file_test(operand, G_FILE_TEST_IS_REGULAR))
        return spec_is_built_in(operand);
    g_autoptr(FILE) file = open_input(operand, NULL);
    g_autofree char *text = file ? read_whole_text(file, YAML_MAX_BYTES, NULL) : NULL;
    g_autoptr(Arena) arena = arena_new();
    const Node *root = text ? yaml_tree_read(arena, operand, text, strlen(text), NULL) : NULL;
    return root && node_member(root, "experiments");
}
