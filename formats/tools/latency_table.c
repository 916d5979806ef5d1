/* A latency curve as anyone's own pointer chase prints it: a row for each footprint, with its size
 * and the cycles of a load. */
#include "base/error.h"
#include "base/units.h"
#include "formats/csv/convention.h"
#include "formats/tools/scan.h"

#include <math.h>
#include <string.h>

enum { MOST_LINES = 10000, MOST_LINE_BYTES = 1000, MOST_TITLE_ROWS = 20 };
static const double LARGEST_NUMBER = 1e12;
/* A sweep in bytes starts at a cache line or more. One in KiB starts below this. */
static const double LEAST_BARE_SIZE = 128;

#define SIZE_UNIT "(?:[KMG]i?B|[KMG]|B|bytes?)"
#define NAMES_CYCLES "cycle|clk|clocks"
#define NAMES_TIME "(?<![a-z/])([nuµm]?s|[a-z]*sec[a-z]*)(?![a-z])"
/* Not after a number, as in the title "A100 80 GB". */
#define NAMES_SIZE_UNIT "(?<![a-z0-9])(?<![0-9] )([KMG]i?B|[KMG]i?bytes?|bytes?|B)(?![a-z0-9/])"
#define NOT_OF_A_STEP "^(?!.*(?:stride|step|line|block|page)).*"

static const char SPACES[] = "\\s+(?!" SIZE_UNIT "\\b)";
static const char COMMAS[] = ",(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)";
/* Commas come last, since they also stand in numbers. */
static const char *const SEPARATORS[] = {";", "\t", "\\|", (SPACES), COMMAS, NULL};

typedef struct {
    GStrv lines;
    const char *separator, *header; /* the header is "" if there is none */
    guint first_row, width;
    guint size_column, cycles_column;
    double size_unit; /* 0 if the header names none */
    Convention numbers;
} Layout;

static void layout_clear(Layout *layout)
{
    g_strfreev(layout->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* Without quotes, and without the empty ones. */
static GPtrArray *split_cells(const char *separator, const char *line)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) parts = g_regex_split_simple(separator, line, G_REGEX_CASELESS, 0);
    for (GStrv part = parts; *part; part++)
        if (*g_strstrip(g_strdelimit(*part, "\"", ' ')))
            g_ptr_array_add(cells, g_strdup(*part));
    return cells;
}

static double bytes_in(const char *unit)
{
    switch (g_ascii_toupper(*unit)) {
    case 'K':
        return KiB;
    case 'M':
        return MiB;
    case 'G':
        return GiB;
    default:
        return 1;
    }
}

/* Takes the unit off a cell such as "64 KiB", and returns its bytes; 0 if it has none. */
static double take_unit(char *cell)
{
    char *unit = cell + strlen(cell);
    while (unit > cell && g_ascii_isalpha(unit[-1]))
        unit--;
    if (!matches("^" SIZE_UNIT "$", unit))
        return 0;
    double bytes = bytes_in(unit);
    *unit = '\0';
    g_strchomp(cell);
    return bytes;
}

static gboolean is_number(char *cell)
{
    double value;
    take_unit(cell);
    return matches("[0-9]$", cell) && (NUMBERS.parse(cell, DECIMAL_POINT, &value) ||
                                       NUMBERS.parse(cell, DECIMAL_COMMA, &value));
}

/* A name for each column. Between spaces, a name may itself have several words. */
static GPtrArray *split_header(const Layout *layout)
{
    const char *const separators[] = {layout->separator, "\\s{2,}", "\\s+", "\\s+(?![(\\[])"};
    for (gsize i = 0; i < G_N_ELEMENTS(separators); i++) {
        g_autoptr(GPtrArray) names =
            split_cells(separators[i], layout->header + strspn(layout->header, "\"# "));
        if (names->len == layout->width)
            return g_steal_pointer(&names);
    }
    return NULL;
}

/* Under a header that names them, columns may also hold words. */
static gboolean find_separator(Layout *layout, const char *line)
{
    for (const char *const *separator = SEPARATORS; *separator; separator++) {
        g_autoptr(GPtrArray) cells = split_cells(*separator, line);
        guint numbers = 0;
        for (guint i = 0; i < cells->len; i++)
            numbers += is_number(cells->pdata[i]);
        layout->separator = *separator;
        layout->width = cells->len;
        g_autoptr(GPtrArray) names =
            matches(NAMES_CYCLES, layout->header) ? split_header(layout) : NULL;
        if (numbers >= 2 && (numbers == cells->len || names))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_blank(const char *line)
{
    return !line[strspn(line, " \t,;|\"-=:#`")];
}

/* The header is the last line with words above the first row of numbers. A bad row under it is a
 * row all the same, so that the error is about that. */
static gboolean find_first_row(Layout *layout, const char *text)
{
    layout->lines = g_strsplit(text, strchr(text, '\n') ? "\n" : "\r", MOST_LINES + 1);
    layout->header = "";
    gboolean has_bad_row = FALSE;
    for (guint i = 0, titles = 0; layout->lines[i] && titles <= MOST_TITLE_ROWS + 1; i++) {
        const char *line = g_strstrip(layout->lines[i]);
        if (strlen(line) > MOST_LINE_BYTES)
            return FALSE;
        if (is_blank(line))
            continue;
        if (!has_bad_row)
            layout->first_row = i;
        if (*line != '#' && find_separator(layout, line))
            return TRUE;
        titles += *line != '#';
        has_bad_row |= matches("^[\"| ]*[0-9]", line) && matches(NAMES_CYCLES, layout->header);
        if (!has_bad_row)
            layout->header = line;
    }
    return FALSE;
}

static gboolean recognises(const char *whole)
{
    g_autofree char *text = g_utf8_make_valid(whole, (gssize)strnlen(whole, 4 * KiB));
    g_auto(Layout) layout = {0};
    return find_first_row(&layout, text) &&
           (layout.width == 2 || matches(NAMES_CYCLES, layout.header));
}

static guint count_named(const GPtrArray *names, const char *pattern, guint *first)
{
    guint count = 0;
    for (guint i = 0; names && i < names->len; i++)
        if (matches(pattern, names->pdata[i]) && count++ == 0)
            *first = i;
    return count;
}

static double unit_named_in(const char *name)
{
    g_auto(GStrv) parts = g_regex_split_simple(NAMES_SIZE_UNIT, name, G_REGEX_CASELESS, 0);
    return g_strv_length(parts) > 1 ? bytes_in(parts[1]) : 0;
}

static gboolean find_columns(Layout *layout, GError **error)
{
    g_autoptr(GPtrArray) names = split_header(layout);
    layout->cycles_column = 1;
    if (count_named(names, NAMES_CYCLES, &layout->cycles_column) != 1 && layout->width > 2)
        return fail(error, ERROR_INPUT,
                    "a table of %u columns needs a header with a name for each, and just one with "
                    "'cycles' in it",
                    layout->width);
    if (!matches(NAMES_CYCLES, layout->header) && matches(NAMES_TIME, layout->header))
        return fail(error, ERROR_INPUT, "the header names a time; a table's latency is in cycles");
    layout->size_column = layout->cycles_column == 0;
    gboolean has_size =
        count_named(names, NOT_OF_A_STEP "(footprint|size|working)", &layout->size_column) > 0 ||
        count_named(names, NOT_OF_A_STEP NAMES_SIZE_UNIT, &layout->size_column) > 0;
    gboolean is_header = has_size || (*layout->header && *layout->header != '#');
    if (is_header && !matches(NAMES_CYCLES "|latenc", layout->header))
        return fail(error, ERROR_INPUT,
                    "the header should name a column 'cycles'; a comment starts with #");
    if (layout->size_column == layout->cycles_column || (!has_size && layout->width > 2))
        return fail(error, ERROR_INPUT, "the header should name a column 'size' or 'footprint'");
    layout->size_unit = unit_named_in(names ? names->pdata[layout->size_column] : layout->header);
    return TRUE;
}

/* NULL for a line that is no row. */
static GPtrArray *cells_at(const Layout *layout, guint index)
{
    const char *line = g_strstrip(layout->lines[index]);
    if (is_blank(line) || *line == '#' || g_str_equal(line, layout->header))
        return NULL;
    return split_cells(layout->separator, line);
}

static gboolean learn_numbers(Layout *layout, ToolResults *results, GError **error)
{
    if (!convention_init(&layout->numbers, &NUMBERS, results->source->decimal, error))
        return FALSE;
    for (guint i = layout->first_row; layout->lines[i]; i++) {
        results->line = i + 1;
        if (i == MOST_LINES && *layout->lines[i])
            return fail(error, ERROR_INPUT, "a table may have %d lines at most", MOST_LINES);
        if (strlen(layout->lines[i]) > MOST_LINE_BYTES)
            return fail(error, ERROR_INPUT, "a line may have %d bytes at most", MOST_LINE_BYTES);
        g_autoptr(GPtrArray) cells = cells_at(layout, i);
        for (guint column = 0; cells && column < cells->len; column++) {
            take_unit(cells->pdata[column]);
            convention_learn(&layout->numbers, cells->pdata[column], results->line);
        }
    }
    if (layout->numbers.way == WAY_UNKNOWN && g_str_equal(layout->separator, COMMAS))
        layout->numbers.way = DECIMAL_POINT;
    return TRUE;
}

static gboolean read_number(const Layout *layout, const char *cell, double *value, GError **error)
{
    if (!convention_read(&layout->numbers, cell, value, error))
        return FALSE;
    return (*value > 0 && *value < LARGEST_NUMBER) ||
           fail(error, ERROR_INPUT, "'%.80s' should be a number from above 0 to 10^12", cell);
}

static gboolean read_size(const Layout *layout, char *cell, double *bytes, GError **error)
{
    double unit = take_unit(cell);
    unit = unit > 0 ? unit : layout->size_unit;
    if (!read_number(layout, cell, bytes, error))
        return FALSE;
    if (unit == 0 && *bytes < LEAST_BARE_SIZE)
        return fail(error, ERROR_INPUT,
                    "'%.80s' is too small to be taken for bytes; name the unit in a header, as in "
                    "'KiB cycles'",
                    cell);
    *bytes = round(*bytes * MAX(unit, 1));
    return (*bytes >= 1 && *bytes < LARGEST_NUMBER) ||
           fail(error, ERROR_INPUT, "should be from 1 to 10^12 bytes");
}

static gboolean read_row(const Layout *layout, const GPtrArray *cells, Pb__Run *run,
                         ToolResults *results, GError **error)
{
    double bytes, cycles;
    if (cells->len != layout->width)
        return fail(error, ERROR_INPUT,
                    "the rows above have %u columns, and this has %u; a comment starts with #",
                    layout->width, cells->len);
    if (!read_size(layout, cells->pdata[layout->size_column], &bytes, error))
        return fail_in(error, "size");
    if (!read_number(layout, cells->pdata[layout->cycles_column], &cycles, error))
        return fail_in(error, "cycles");
    json_t *result = json_pack("{s:s, s:s, s:{s:I}, s:[o]}", "benchmark", "table.latency",
                               "version", "imported", "params", "footprint", (json_int_t)bytes,
                               "figures", figure_json("cycles", "cycles", "lower", cycles));
    return tool_results_add(results, run, result, error);
}

static gboolean read_table(const char *text, ToolResults *results, GError **error)
{
    g_auto(Layout) layout = {0};
    if (!find_first_row(&layout, text))
        return fail(error, ERROR_INPUT, "the table has no row of numbers");
    if (!find_columns(&layout, error) || !tool_results_check_gpu_count(results, 1, error))
        return FALSE;
    Pb__Run *run = tool_results_add_run(results, 0, NULL, json_pack("{s:s}", "kind", "gpu"), error);
    if (!run || !learn_numbers(&layout, results, error))
        return FALSE;
    for (guint i = layout.first_row; layout.lines[i]; i++) {
        results->line = i + 1;
        g_autoptr(GPtrArray) cells = cells_at(&layout, i);
        if (cells && !read_row(&layout, cells, run, results, error))
            return FALSE;
    }
    return TRUE;
}

const Reader latency_table_reader = {
    .name = "table",
    .reads = "a table of size and cycles, from any pointer chase",
    .recognises = recognises,
    .read = read_table,
};
