#include "cli/output/textfile.h"

#include "base/error.h"
#include "cli/output/cells.h"
#include "cli/output/rows.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define STATUS "gpufarm_card_status"
#define LAST_RESULT "gpufarm_card_last_result_timestamp_seconds"

static void append_label(GString *text, const json_t *row, const char *name)
{
    g_autofree char *value = cell_plain(json_object_get(row, name));
    g_string_append_printf(text, "%s%s=\"", text->len ? "," : "", name);
    for (const char *at = value; *at; at++) {
        if (strchr("\\\"\n", *at))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at == '\n' ? 'n' : *at);
    }
    g_string_append_c(text, '"');
}

static char *labels_of(const json_t *row, const char *const *names)
{
    GString *text = g_string_new(NULL);
    for (; *names; names++)
        append_label(text, row, *names);
    return g_string_free(text, FALSE);
}

/* Also for the card that was in its place before; but the slices of a card share theirs. */
static gboolean is_superseded(const char *line, const json_t *rows)
{
    for (gsize i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *device = labels_of(row, KEYS("device"));
        g_autofree char *place = labels_of(row, KEYS("host", "index"));
        gboolean has_place = row_index(row) >= 0 && !strstr(device, "\"MIG-");
        if (strstr(line, device) || (has_place && strstr(line, place)))
            return TRUE;
    }
    return FALSE;
}

static void begin_family(GString *text, const char *name, const char *help, GStrv old_lines,
                         const json_t *rows)
{
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
    for (GStrv line = old_lines; line && *line; line++)
        if (g_str_has_prefix(*line, name) && !is_superseded(*line, rows))
            g_string_append_printf(text, "%s\n", *line);
}

/* A sample has no timestamp, for which the collector would refuse the file. */
static char *compose(const char *status, const json_t *rows, GStrv old_lines)
{
    GString *text = g_string_new(NULL);
    begin_family(text, "gpufarm_check_status", "1 for the outcome of the last check.", NULL, NULL);
    g_string_append_printf(text, "gpufarm_check_status{status=\"%s\"} 1\n", status);
    begin_family(text, "gpufarm_check_timestamp_seconds", "When it ended.", NULL, NULL);
    g_string_append_printf(text, "gpufarm_check_timestamp_seconds %" G_GINT64_FORMAT "\n",
                           g_get_real_time() / G_USEC_PER_SEC);
    const json_t *row;
    gsize i;
    begin_family(text, STATUS, "1 for the card's status.", old_lines, rows);
    json_array_foreach (rows, i, row) {
        g_autofree char *labels =
            labels_of(row, KEYS("device", "host", "index", "model", "status"));
        g_string_append_printf(text, STATUS "{%s} 1\n", labels);
    }
    begin_family(text, LAST_RESULT, "When the card was last measured.", old_lines, rows);
    json_array_foreach (rows, i, row) {
        const char *written = json_text_at(row, "time");
        g_autoptr(GDateTime) time = written ? g_date_time_new_from_iso8601(written, NULL) : NULL;
        g_autofree char *labels = labels_of(row, KEYS("device", "host", "index", "model"));
        if (time)
            g_string_append_printf(text, LAST_RESULT "{%s} %" G_GINT64_FORMAT "\n", labels,
                                   g_date_time_to_unix(time));
    }
    return g_string_free(text, FALSE);
}

gboolean textfile_write(const char *path, const char *status, const json_t *rows,
                        gboolean keeps_others, GError **error)
{
    /* Two jobs on one node may end at once. The file is replaced, so its folder holds the lock. */
    g_autofree char *folder = g_path_get_dirname(path);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return fail_errno(error, "cannot write %s", path);
    flock(lock, LOCK_EX);
    g_autofree char *old = NULL;
    g_auto(GStrv) old_lines = keeps_others && g_file_get_contents(path, &old, NULL, NULL)
                                  ? g_strsplit(old, "\n", -1)
                                  : NULL;
    g_autofree char *text = compose(status, rows, old_lines);
    gboolean written =
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, error);
    close(lock);
    return written;
}
