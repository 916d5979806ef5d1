#include "cli/output/runs.h"

#include "cli/output/cells.h"
#include "cli/output/rows.h"

void runs_print_table(const json_t *rows)
{
    g_autoptr(Table) table = table_new();
    const json_t *row;
    gsize i;
    json_array_foreach (rows, i, row) {
        Line *line = table_add_line(table);
        line_copy(line, row, KEYS("run"));
        line_set(line, "time", cell_time(json_text_at(row, "time")));
        line_copy(line, row, KEYS("job", "host"));
        const json_t *start = json_object_get(json_object_get(row, "readings"), "start");
        line_set(line, "GPU", cell_plain(json_object_get(start, "index")));
        line_copy(line, row, KEYS("model"));
        line_set(line, "device", cell_device(json_text_at(row, "device")));
        line_copy(line, row,
                  KEYS("benchmarks", "results", "figures", "tags", "labels", "excluded"));
    }
    table_print(table);
}
