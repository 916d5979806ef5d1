#include "cli/winner_files.h"

#include "base/error.h"
#include "base/files.h"
#include "cli/output/winners.h"

#include <errno.h>
#include <unistd.h>

static const struct {
    const char *option;
    char *(*write)(const json_t *reply, GError **error);
} WINNER_FILES[] = {{"winners", winners_to_json}, {"header", winners_to_header}};

gboolean winner_files_check(const Invocation *invocation, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(WINNER_FILES); i++) {
        const char *path = option_text(invocation, WINNER_FILES[i].option);
        g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
        if (path && access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) != 0)
            return fail(error, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
    }
    return TRUE;
}

gboolean winner_files_write(const Invocation *invocation, const json_t *reply, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(WINNER_FILES); i++) {
        const char *path = option_text(invocation, WINNER_FILES[i].option);
        if (!path)
            continue;
        g_autofree char *text = WINNER_FILES[i].write(reply, error);
        if (!text)
            return FALSE;
        if (!write_file(path, text, strlen(text), error))
            return FALSE;
    }
    return TRUE;
}
