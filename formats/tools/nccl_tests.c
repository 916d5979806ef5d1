/* What the programs of nccl-tests print: the ranks, and a row for each size, first out of place and
 * then in place. Versions differ in their columns, so the header decides. A file may hold several
 * runs, and NCCL's own log, which can break into a row. */
#include "formats/tools/nccl_tests.h"

#include "base/error.h"
#include "formats/tools/scan.h"

#include <string.h>

#define COLLECTIVE                                                                                 \
    "(all_reduce|all_gather|reduce_scatter|alltoallv?|broadcast|sendrecv|hypercube|reduce|"        \
    "gather|scatter)"
#define HEADER "#?[ \\t]*(size[ \\t]+count[ \\t].*algbw[ \\t]+busbw.*)"
#define LOG_PREFIX "\\S*:\\d+:\\d+ \\[\\d+\\] (\\S+ )?NCCL "

enum { MOST_RANKS = 256 };

/* One run of one program. */
typedef struct {
    ToolResults *results;
    json_t *about;    /* the collective, version, host and failure, as they become known */
    json_t *settings; /* the parameters of all its points */
    json_t *ranks;    /* the number and the device of each */
    json_t *points;   /* results, whose benchmark is not yet known */
    GStrv columns;
    GString *row;   /* the part of one that has come */
    gsize row_line; /* on which it began */
    gboolean has_wrong_point, sends_twice;
} Section;

static Section section_new(ToolResults *results)
{
    return (Section){results,      json_object(), json_object(),
                     json_array(), json_array(),  .row = g_string_new(NULL)};
}

static void section_clear(Section *section)
{
    json_decref(section->about);
    json_decref(section->settings);
    json_decref(section->ranks);
    json_decref(section->points);
    g_strfreev(section->columns);
    g_string_free(section->row, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Section, section_clear)

static gboolean is_time(const char *column)
{
    return g_str_equal(column, "time") || g_str_equal(column, "cputime");
}

static gboolean read_measurement(Section *section, const char *column, const char *word,
                                 json_t *point, GError **error)
{
    gboolean is_bandwidth = g_str_equal(column, "algbw") || g_str_equal(column, "busbw");
    gboolean counts_wrong = g_str_equal(column, "#wrong") && !g_str_equal(word, "N/A");
    double value;
    if (!is_time(column) && !is_bandwidth && !counts_wrong)
        return TRUE;
    if (!scan_number(word, &value, error))
        return fail_in(error, "%s", column);
    if (counts_wrong && value > 0) {
        g_autofree char *reason = g_strdup_printf("%g elements came out wrong", value);
        result_set_status(point, "failed", reason);
        section->has_wrong_point = TRUE;
    } else if (is_time(column)) {
        result_add_figure(point, column, "us", "lower", value);
    } else if (is_bandwidth && value < NCCL_LEAST_BANDWIDTH) {
        json_put(json_member(point, "facts", json_object), column, json_real(value));
    } else if (is_bandwidth) {
        result_add_figure(point, column, "GB/s", "higher", value);
    }
    return TRUE;
}

static gboolean read_parameter(const char *column, const char *word, json_t *params, GError **error)
{
    gint64 number = 0;
    gboolean is_number = g_str_equal(column, "size") || g_str_equal(column, "root");
    if (is_number && !g_ascii_string_to_signed(word, 10, -1, G_MAXINT64, &number, NULL))
        return fail(error, ERROR_INPUT, "%s: '%.80s' is not a whole number", column, word);
    /* Older versions have no column where newer ones print -1 or "none". */
    if (number >= 0 && !g_str_equal(word, "none") && !g_str_equal(column, "count"))
        json_put(params, column, is_number ? json_integer(number) : json_string(word));
    return TRUE;
}

static gboolean read_row(Section *section, GStrv words, GError **error)
{
    g_autoptr(json_t) params = json_object();
    json_t *point = NULL;
    for (guint i = 0; section->columns[i]; i++) {
        const char *column = section->columns[i];
        if (is_time(column)) {
            json_t *own = json_copy(params);
            json_put(own, "in_place", json_integer(point != NULL));
            json_array_append_new(section->points, point = json_pack("{s:o}", "params", own));
        }
        if (point ? !read_measurement(section, column, words[i], point, error)
                  : !read_parameter(column, words[i], params, error))
            return FALSE;
        /* Only in an all-reduce is the bus bandwidth above the algorithm's. */
        if (i > 0 && g_str_equal(column, "busbw"))
            section->sends_twice |=
                g_ascii_strtod(words[i], NULL) > 1.2 * g_ascii_strtod(words[i - 1], NULL) + 0.02;
    }
    return TRUE;
}

static gboolean check_no_open_row(const Section *section, GError **error)
{
    if (section->row->len == 0)
        return TRUE;
    section->results->line = section->row_line;
    return fail(error, ERROR_INPUT, "the row does not have the header's %u columns",
                g_strv_length(section->columns));
}

static gboolean add_to_row(Section *section, const char *line, GError **error)
{
    if (scan_has(line, "^\\d+\\s+\\d+\\s+[a-z]")) {
        if (!check_no_open_row(section, error))
            return FALSE;
        section->row_line = section->results->line;
    } else if (section->row->len == 0 && !scan_has(line, "^[\\d.]+(\\s+[\\d.]+|$)")) {
        return TRUE;
    } else if (section->row->len == 0) {
        return fail(error, ERROR_INPUT, "a row should start with a size, a count and a type");
    }
    /* A log line starts with its host's name, right after the last word that was printed. */
    g_auto(GStrv) logged = scan_groups(
        line, "^(.*?\\s(?:-?[\\d.]+|N/A|sum|prod|min|max|avg|none|float|half)?)" LOG_PREFIX);
    g_string_append_printf(section->row, " %s", logged ? g_strchomp(logged[1]) : line);
    g_auto(GStrv) words = scan_words(section->row->str + 1);
    guint count = g_strv_length(words), width = g_strv_length(section->columns);
    if (count < width)
        return TRUE;
    gboolean has_timestamp = g_str_equal(section->columns[width - 1], "timestamp");
    if (count != width + has_timestamp)
        return check_no_open_row(section, error);
    g_string_truncate(section->row, 0);
    return read_row(section, words, error);
}

static gboolean read_rank(Section *section, GStrv groups, GError **error)
{
    enum { GROUP = 1, HOST, NUMBER, DOMAIN, ADDRESS, MODEL };
    const char *host = json_text_at(section->about, "host");
    if (host && !g_str_equal(host, groups[HOST]))
        return fail(error, ERROR_INPUT,
                    "the ranks are on %.80s and %.80s; a figure across hosts belongs to no device",
                    host, groups[HOST]);
    if (json_array_size(section->ranks) == MOST_RANKS)
        return fail(error, ERROR_INPUT, "a host may have %d ranks at most", MOST_RANKS);
    json_put_text(section->about, "host", groups[HOST]);
    json_put_text(section->about, "model", groups[MODEL]);
    gint64 group = g_ascii_strtoll(groups[GROUP], NULL, 10);
    if (group > 0 && group >= json_integer_at(section->settings, "groups"))
        json_put(section->settings, "groups", json_integer(group + 1));
    /* As nvbandwidth writes it, so that a card gets one name from both. */
    json_t *pci =
        *groups[DOMAIN] ? json_sprintf("0000%s:%s", groups[DOMAIN], groups[ADDRESS]) : NULL;
    json_array_append_new(
        section->ranks, json_pack("{s:I, s:{s:s, s:s, s:{s:o*}}}", "number",
                                  (json_int_t)g_ascii_strtoll(groups[NUMBER], NULL, 10), "device",
                                  "kind", "gpu", "model", groups[MODEL], "properties", "pci", pci));
    return TRUE;
}

static void read_setting(const Section *section, const char *line, const char *pattern,
                         const char *name, gint64 usual)
{
    g_auto(GStrv) groups = scan_groups(line, pattern);
    gint64 value = groups ? g_ascii_strtoll(groups[1], NULL, 10) : usual;
    if (value != usual)
        json_put(section->settings, name, json_integer(value));
}

/* The first line that matches gives the value. */
static gboolean note(const Section *section, const char *line, const char *pattern, const char *key)
{
    g_auto(GStrv) groups = scan_groups(line, pattern);
    if (groups && !json_object_get(section->about, key))
        json_put_text(section->about, key, groups[1]);
    return groups != NULL;
}

static char *name_collective(const Section *section, GError **error)
{
    g_autofree char *file = g_path_get_basename(section->results->source->name);
    const char *printed = json_text_at(section->about, "collective");
    if (printed || section->sends_twice)
        return g_strdup(printed ? printed : "all_reduce");
    g_auto(GStrv) words = scan_groups(file, "(all|reduce)[-_]?(reduce|gather|scatter)");
    if (words)
        return g_strconcat(words[1], "_", words[2], NULL);
    g_auto(GStrv) word = scan_groups(file, COLLECTIVE);
    if (word)
        return g_strdup(word[1]);
    fail(error, ERROR_INPUT,
         "this version of nccl-tests does not print which test it is; name the file after the "
         "program, such as all_gather_perf.txt");
    return NULL;
}

static Pb__Run *add_runs(const Section *section, GError **error)
{
    ToolResults *results = section->results;
    const char *host = json_text_at(section->about, "host");
    gsize count = json_array_size(section->ranks), given = results->source->device_count, i;
    if (!tool_results_check_gpu_count(results, count, error))
        return NULL;
    Pb__Run *run =
        tool_results_add_host(results, host, json_text_at(section->about, "model"), error);
    const json_t *rank;
    json_array_foreach (section->ranks, i, rank) {
        gsize position = given ? i : (gsize)json_integer_at(rank, "number");
        Pb__Run *card =
            run ? tool_results_add_run(results, position, host,
                                       json_copy(json_object_get(rank, "device")), error)
                : NULL;
        if (!card)
            return NULL;
        tool_results_name_card(results, run, card);
    }
    if (count > 0)
        json_put(section->settings, "cards", json_integer((json_int_t)count));
    return run;
}

static gboolean finish(const Section *section, GError **error)
{
    if (!check_no_open_row(section, error))
        return FALSE;
    const char *failure = json_text_at(section->about, "failure");
    if (failure)
        json_array_append_new(section->points, json_pack("{s:s, s:s, s:{}}", "status", "failed",
                                                         "reason", failure, "params"));
    if (json_array_size(section->points) == 0)
        return TRUE;
    section->results->line = 0;
    g_autofree char *collective = name_collective(section, error);
    Pb__Run *run = collective ? add_runs(section, error) : NULL;
    if (!run)
        return failure ? fail_in(error, "the test failed (%.200s)", failure) : FALSE;
    /* The older column `error` is a distance, and only the last lines say if one was too large. */
    const char *wrong = section->has_wrong_point ? NULL : json_text_at(section->about, "wrong");
    json_t *point;
    gsize i;
    json_array_foreach (section->points, i, point) {
        json_t *result =
            result_json("nccl-tests", collective, json_text_at(section->about, "version"), NULL);
        json_object_update(result, point);
        json_object_update(json_object_get(result, "params"), section->settings);
        json_object_set(json_member(result, "facts", json_object), "nccl",
                        json_object_get(section->about, "library"));
        if (wrong && json_object_get(result, "figures"))
            result_set_status(result, "failed", wrong);
        tool_results_gather(section->results, run, result);
    }
    return TRUE;
}

static gboolean read_line(Section *section, const char *line, GError **error)
{
    static const char PROGRAM[] = "(?|Collective test starting: (\\w+?)(?:_perf\\w*)?$|"
                                  "^[^#]*?\\b" COLLECTIVE "_perf\\w* +-)";
    gboolean has_begun = section->columns || json_array_size(section->ranks) > 0;
    if (has_begun && (scan_has(line, "^# *(nThread|nccl-tests version|Using devices)") ||
                      scan_has(line, PROGRAM))) {
        ToolResults *results = section->results;
        gsize at = results->line;
        if (!finish(section, error))
            return FALSE;
        section_clear(section);
        *section = section_new(results);
        results->line = at;
    }
    note(section, line, PROGRAM, "collective");
    note(section, line, "^# *nccl-tests version (\\S+)", "version");
    note(section, line, "(?:nccl-library=|NCCL version )(\\S+)", "library");
    note(section, line, "^# *(Out of bounds values.*FAILED)", "wrong");
    note(section, line, "^# *(Avg bus bandwidth.*FAILED)", "failure");
    read_setting(section, line, "^# *nThread.* agg iters: (\\d{1,9})", "agg_iters", 1);
    read_setting(section, line, "^# *nThread.* graph: (\\d{1,9})", "graph", 0);
    if (note(section, line, "(Test (?:(?:NCCL |CUDA )?failure|timeout).*)", "failure")) {
        g_string_truncate(section->row, 0);
        return TRUE;
    }
    g_auto(GStrv) rank = scan_groups(
        line, "^# *Rank +\\d+(?: Group +(\\d{1,9}))?(?: Pid +\\d+)? on +(\\S+) device +(\\d{1,9}) "
              "\\[(?:0x\\w+|([[:xdigit:]]{4}):([[:xdigit:]:]+))\\] +(.+)");
    if (rank)
        return read_rank(section, rank, error);
    g_auto(GStrv) header = scan_groups(line, "^" HEADER);
    if (header) {
        g_strfreev(section->columns);
        section->columns = scan_words(header[1]);
    }
    if (!section->columns && scan_has(line, "^\\d+\\s+\\d+\\s+[a-z]\\w*\\s.*\\d\\.\\d\\d"))
        return fail(error, ERROR_INPUT, "a row needs the header '# size count type ...' above it");
    if (!section->columns || !scan_has(line, "^[\\d.]+(\\s|$)"))
        return TRUE;
    return add_to_row(section, line, error);
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "# *nThread \\d+ nGpus \\d+|" HEADER);
}

static gboolean read_log(const char *text, ToolResults *results, GError **error)
{
    g_auto(Section) section = section_new(results);
    g_auto(GStrv) lines = scan_lines(text);
    for (GStrv line = lines; *line; line++) {
        results->line++;
        /* What `mpirun --tag-output` and `srun --label` put before each line. */
        g_auto(GStrv) tagged =
            scan_groups(*line, "^(?:\\[[\\d,]+\\]<std\\w+>|\\d+(?=: )):\\s*(.*)");
        if (!read_line(&section, tagged ? tagged[1] : *line, error))
            return FALSE;
    }
    return finish(&section, error);
}

const Reader nccl_tests_reader = {
    .name = "nccl-tests",
    .reads = "what `all_reduce_perf` and the other programs of nccl-tests print",
    .recognises = recognises,
    .read = read_log,
};
