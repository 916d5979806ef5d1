#include "cli/output/runs.h"

#include "cli/output/cells.h"
#include "cli/output/table.h"

void runs_print_table(const json_t *rows)
{
    g_autoptr(json_t) lines = json_array();
    const json_t *row;
    gsize i;
    json_array_foreach (rows, i, row) {
        json_t *line = json_pack("{s:s}", "run", json_text_at(row, "run"));
        table_set(line, "time", cell_time(json_text_at(row, "time")));
        json_copy_members(line, row, (const char *[]){"job", "host", "model", NULL});
        table_set(line, "device", g_strndup(json_text_at(row, "device"), 12));
        json_copy_members(line, row,
                          (const char *[]){"benchmarks", "results", "figures", "excluded", NULL});
        json_array_append_new(lines, line);
    }
    table_print(stdout, lines);
}
