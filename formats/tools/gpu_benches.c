/* The output of gpu-latency in gpu-benches: a line of clock readings, and then a line for each
 * footprint. Newer versions give four statistics of the cycles where older ones give one. */
#include "base/error.h"
#include "base/units.h"
#include "formats/tools/scan.h"

#include <math.h>

enum { HOPS, MHZ, FOOTPRINT_KIB, MILLISECONDS, CYCLES, MEDIAN, P5, P95, MOST_COLUMNS };
enum { FEWEST_COLUMNS = CYCLES + 1 };

static const double LARGEST_NUMBER = 1e12;

static gboolean read_numbers(const char *line, double *numbers, gsize *count, GError **error)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", line, 0, 0);
    *count = g_strv_length(words);
    if (*count != FEWEST_COLUMNS && *count != MOST_COLUMNS)
        return fail(error, ERROR_INPUT, "a line of gpu-latency has %d or %d columns, not %zu",
                    FEWEST_COLUMNS, MOST_COLUMNS, *count);
    for (gsize i = 0; i < *count; i++) {
        char *rest;
        numbers[i] = g_ascii_strtod(words[i], &rest);
        if (*rest || !(numbers[i] > 0 && numbers[i] < LARGEST_NUMBER))
            return fail(error, ERROR_INPUT, "'%.80s' should be a number from above 0 to 10^12",
                        words[i]);
    }
    return TRUE;
}

static json_t *to_result(const double *numbers, gboolean has_statistics)
{
    double cycles = numbers[has_statistics ? MEDIAN : CYCLES];
    json_t *facts = json_pack("{s:I}", "hops", (json_int_t)numbers[HOPS]);
    if (has_statistics)
        json_object_update_new(facts,
                               json_pack("{s:f, s:f, s:f}", "cycles_trimmed_mean", numbers[CYCLES],
                                         "cycles_p5", numbers[P5], "cycles_p95", numbers[P95]));
    /* The tool measures time, and multiplies by this clock. */
    double ns = figure_round(cycles * 1000 / numbers[MHZ]);
    return json_pack("{s:s, s:s, s:{s:I}, s:{s:f}, s:o, s:[o, o]}", "benchmark",
                     "gpu-benches.latency", "version", has_statistics ? "median" : "single",
                     "params", "footprint", (json_int_t)llround(numbers[FOOTPRINT_KIB] * KiB),
                     "telemetry", "sm_clock_mhz", numbers[MHZ], "facts", facts, "figures",
                     figure_json("cycles", "cycles", "lower", cycles),
                     figure_json("ns", "ns", "lower", ns));
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "\\A\\s*clock:");
}

static gboolean read_curve(const char *text, ToolResults *results, GError **error)
{
    if (!tool_results_check_gpu_count(results, 1, error))
        return FALSE;
    Pb__Run *run = tool_results_add_run(results, 0, NULL, json_pack("{s:s}", "kind", "gpu"), error);
    if (!run)
        return FALSE;
    g_auto(GStrv) lines = g_regex_split_simple("\\R", text, G_REGEX_RAW | G_REGEX_BSR_ANYCRLF, 0);
    gsize columns = 0;
    for (GStrv line = lines; *line; line++) {
        results->line++;
        if (!*g_strstrip(*line) || g_str_has_prefix(*line, "clock:"))
            continue;
        /* The tool writes a decimal, and then a line end, which an editor may have taken off. */
        if (!line[1] && !g_regex_match_simple("\\.\\d+$", *line, G_REGEX_RAW, 0))
            return fail(error, ERROR_INPUT, "the file ends in the middle of a line");
        double numbers[MOST_COLUMNS] = {0};
        gsize count;
        if (!read_numbers(*line, numbers, &count, error))
            return FALSE;
        if (columns && count != columns)
            return fail(error, ERROR_INPUT, "%zu columns, where the lines above have %zu", count,
                        columns);
        columns = count;
        if (!tool_results_add(results, run, to_result(numbers, count == MOST_COLUMNS), error))
            return FALSE;
    }
    return TRUE;
}

const Reader gpu_benches_reader = {
    .name = "gpu-benches",
    .reads = "the output of gpu-benches' `gpu-latency`",
    .recognises = recognises,
    .read = read_curve,
};
