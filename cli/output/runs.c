#include "cli/output/runs.h"

#include "cli/output/cells.h"
#include "cli/output/rows.h"

void run_fill_line(Line *line, const json_t *row)
{
    line_copy(line, row, KEYS("run"));
    line_set(line, "time", cell_time(json_text_at(row, "time")));
    line_copy(line, row, KEYS("job", "host"));
    const json_t *start = json_object_get(json_object_get(row, "readings"), "start");
    line_set(line, "GPU", cell_plain(json_object_get(start, "index")));
    line_copy(line, row, KEYS("model"));
    line_set(line, "device", cell_device(json_text_at(row, "device")));
    line_copy(line, row, KEYS("benchmarks", "results", "figures", "tags", "labels", "excluded"));
}
