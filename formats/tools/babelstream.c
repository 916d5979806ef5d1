/* What BabelStream prints: its settings, and then a row for each kernel with its best bandwidth. A
 * file may hold several runs. With --csv, each row has the settings, and nothing names the card. */
#include "base/error.h"
#include "base/units.h"
#include "formats/tools/scan.h"

#include <math.h>
#include <string.h>

#define KERNEL "(Copy|Mul|Add|Triad|Dot|Nstream)"
#define UNIT "([KMGT]i?)(?:B|[Bb]ytes)"
#define TABLE_HEADER "Function[ \\t]+" UNIT "/s(?:ec)?[ \\t]+Min"
#define CSV_HEADER "function,num_times,n_elements,sizeof,(?:max_)?(?i)" UNIT "_per_sec"

/* Each line that matches gives the setting of that name. */
static const struct {
    const char *name, *pattern;
} SETTINGS[] = {
    {"version", "^Version: *(\\S+)"},
    {"implementation", "^Implementation: *(.+)"},
    {"precision", "^Precision: *(\\w+)"},
    {"elements", "^Number of elements: *(\\d+)"},
    {"size", "^Array size: *([\\d.]+) *" UNIT},
    {"size_unit", "^Array size: *[\\d.]+ *" UNIT},
    {"model", "^(?|Using \\w+ device:? +(.+)|CUDA Device \\d+: \"(.+)\")"},
    {"index", "^CUDA Device (\\d{1,9}): "},
    {"unit", "^(?|" TABLE_HEADER "|" CSV_HEADER ")"},
    {"failure", "^((?:Validation failed|FAILED validation).*)"},
};

typedef struct {
    ToolResults *results;
    json_t *settings;
    json_t *cards; /* the place of each in the file, by its model and index */
    Pb__Run *run;  /* NULL until this run of the program has a result */
} Log;

static double megabytes_in(const char *prefix)
{
    static const char PREFIXES[] = "KMGT";
    double power = (double)(strchr(PREFIXES, g_ascii_toupper(*prefix)) - PREFIXES + 1);
    return prefix[1] ? pow(KiB, power) / 1e6 : pow(1000, power - 2);
}

static double number_at(const json_t *settings, const char *name)
{
    const char *text = json_text_at(settings, name);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

/* The size is as exact as most versions print it. */
static json_t *params_of(const json_t *settings)
{
    const char *precision = json_text_at(settings, "precision");
    double megabytes =
        number_at(settings, "elements") * (g_strcmp0(precision, "float") == 0 ? 4 : 8) / 1e6;
    if (megabytes == 0 && json_text_at(settings, "size_unit"))
        megabytes = number_at(settings, "size") * megabytes_in(json_text_at(settings, "size_unit"));
    return json_pack("{s:o*, s:s*, s:s*}", "array_mb",
                     megabytes > 0 ? json_real(round(megabytes * 10) / 10) : NULL, "precision",
                     precision, "implementation", json_text_at(settings, "implementation"));
}

static Pb__Run *add_run(const Log *log, GError **error)
{
    const char *model = json_text_at(log->settings, "model");
    gsize index = (gsize)number_at(log->settings, "index");
    g_autofree char *card = g_strdup_printf("%zu %s", index, model ? model : "");
    if (!json_object_get(log->cards, card))
        json_put(log->cards, card, json_integer((json_int_t)json_object_size(log->cards)));
    gsize position =
        log->results->source->device_count ? (gsize)json_integer_at(log->cards, card) : index;
    return tool_results_add_run(log->results, position, NULL,
                                json_pack("{s:s, s:s*}", "kind", "gpu", "model", model), error);
}

static gboolean add_kernel(Log *log, const char *kernel, const char *bandwidth, const char *unit,
                           GError **error)
{
    const char *failure = json_text_at(log->settings, "failure");
    double value = 0;
    if (!failure && !scan_number(bandwidth, &value, error))
        return FALSE;
    if (!log->run && !(log->run = add_run(log, error)))
        return FALSE;
    g_autofree char *name = g_ascii_strdown(kernel, -1);
    json_t *result = result_json("babelstream", name, json_text_at(log->settings, "version"),
                                 params_of(log->settings));
    if (failure)
        result_set_status(result, "failed", failure);
    else
        result_add_figure(result, "bandwidth", "MB/s", "higher", value * megabytes_in(unit));
    tool_results_gather(log->results, log->run, result);
    return TRUE;
}

/* Newer versions stop before the table if the arrays come out wrong. */
static gboolean finish_run(Log *log, GError **error)
{
    gboolean has_stopped = !log->run && json_text_at(log->settings, "failure");
    if (has_stopped && !add_kernel(log, "validation", "", "M", error))
        return FALSE;
    json_object_clear(log->settings);
    log->run = NULL;
    return TRUE;
}

static gboolean read_row(Log *log, const char *line, GError **error)
{
    const char *unit = json_text_at(log->settings, "unit");
    g_auto(GStrv) alone = scan_groups(line, "^Bandwidth \\(" UNIT "/s\\): *(\\d+\\.\\d{3})$");
    if (alone)
        return add_kernel(log, "triad_only", alone[2], alone[1], error);
    if (!unit || !scan_has(line, "^" KERNEL "([\\s,]|$)"))
        return TRUE;
    g_auto(GStrv) cells = scan_groups(line, "^" KERNEL ",\\d+,(\\d+),([48]),([^,]+)(,[^,]+){3}$");
    if (cells) {
        json_put_text(log->settings, "elements", cells[2]);
        json_put_text(log->settings, "precision", *cells[3] == '4' ? "float" : "double");
        return add_kernel(log, cells[1], cells[4], unit, error);
    }
    /* From 10 TB/s on, the bandwidth fills its column and touches the next. */
    g_auto(GStrv) words =
        scan_groups(line, "^" KERNEL "\\s+(?|(\\S+)\\s+|(\\d{8,}\\.\\d{3}))\\S+\\s+\\S+\\s+\\S+$");
    if (!words)
        return fail(error, ERROR_INPUT, "a kernel's row should have a bandwidth and three times");
    return add_kernel(log, words[1], words[2], unit, error);
}

static gboolean read_line(Log *log, const char *line, GError **error)
{
    if (g_str_equal(line, "BabelStream"))
        return finish_run(log, error);
    for (gsize i = 0; i < G_N_ELEMENTS(SETTINGS); i++) {
        g_auto(GStrv) groups = scan_groups(line, SETTINGS[i].pattern);
        /* Settings come before the rows, so this is the next run, though it has no title. */
        if (groups && log->run && !finish_run(log, error))
            return FALSE;
        if (groups)
            json_put_text(log->settings, SETTINGS[i].name, groups[1]);
    }
    return read_row(log, line, error);
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "^[ \\t]*(BabelStream\\s+Version:|" TABLE_HEADER "|" CSV_HEADER ")");
}

static gboolean read_log(const char *text, ToolResults *results, GError **error)
{
    g_autoptr(json_t) settings = json_object();
    g_autoptr(json_t) cards = json_object();
    Log log = {results, settings, cards};
    g_auto(GStrv) lines = scan_lines(text);
    for (GStrv line = lines; *line; line++) {
        results->line++;
        if (!read_line(&log, *line, error))
            return FALSE;
    }
    results->line = 0;
    return finish_run(&log, error) &&
           tool_results_check_gpu_count(results, json_object_size(cards), error);
}

const Reader babelstream_reader = {
    .name = "babelstream",
    .reads = "what BabelStream prints, also with `--csv`",
    .recognises = recognises,
    .read = read_log,
};
