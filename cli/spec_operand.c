#include "cli/spec_operand.h"

#include "common/error.h"
#include "common/files.h"
#include "common/spec.h"

#include <errno.h>
#include <string.h>

static gboolean looks_like_a_path(const char *operand)
{
    g_autofree char *folded = g_ascii_strdown(operand, -1);
    return strchr(folded, '/') || g_str_has_suffix(folded, ".yaml") ||
           g_str_has_suffix(folded, ".yml") || g_str_has_suffix(folded, ".json");
}

gboolean spec_operand_read(const char *operand, GBytes **text, GError **error)
{
    *text = NULL;
    gboolean is_stdin = g_str_equal(operand, "-");
    gboolean is_file = g_file_test(operand, G_FILE_TEST_EXISTS) && !spec_is_built_in(operand);
    if (!is_stdin && !is_file && !looks_like_a_path(operand))
        return TRUE;

    g_autoptr(FILE) file = open_input(operand, error);
    if (!file)
        return FALSE;
    /* A byte past the limit is enough to refuse it, however large it is. */
    g_autofree char *data = g_malloc(YAML_MAX_BYTES + 1);
    gsize size = fread(data, 1, YAML_MAX_BYTES + 1, file);
    if (ferror(file))
        return fail(error, ERROR_INPUT, "%s: %s", operand, g_strerror(errno));
    if (size == 0 || size > YAML_MAX_BYTES)
        return fail(error, ERROR_INPUT, "%s: %s", operand,
                    size ? "larger than the limit of 1 MiB" : "the file is empty");
    *text = g_bytes_new(data, size);
    return TRUE;
}
