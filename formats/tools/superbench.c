/* SuperBench's results-summary.jsonl: an object for each node, with keys
 * BENCHMARK[/RUN]/METRIC[:RANK]. It has no units; those below are from SuperBench's manual and its
 * parsers. */
#include "base/error.h"
#include "formats/tools/nccl_tests.h"
#include "formats/tools/scan.h"

#include <string.h>

enum { MOST_CARDS = 128, LONGEST_METRIC = 200 };

/* Their ranks are processes or network adapters, and not cards. gpu-sm-copy-bw has one for each
 * card and NUMA node. */
#define NOT_OF_CARDS "^([nr]ccl-|ib-|cpu-|disk-|tcp-|gpcnet-|gpu-sm-copy-bw)"

/* The first that matches BENCHMARK/METRIC decides. */
static const struct {
    const char *pattern, *unit, *better;
} UNITS[] = {
    {"^monitor/.*temperature", "C", "neither"},
    {"^monitor/.*power", "W", "neither"},
    {"^monitor/|^gpu-burn|(_count|_pass|/threads|_correctness|_bs)$", "count", "neither"},
    {"^gpcnet.*_x_", "x", "lower"},
    {"^gpcnet.*_bw_", "MiB/s", "higher"},
    {"^(gpcnet|[nr]ccl-|cublas-function|cudnn-function).*_(time|lat)|^ib-.*_lat", "us", "lower"},
    {"^cpu-(stream|hpl).*/.*time", "s", "lower"},
    {"^cpu-hpl.*/throughput", "GFLOP/s", "higher"},
    {"^cpu-.*_(bw|throughput)$|^ib-loopback.*/IB_", "MB/s", "higher"},
    {"_lat(_ns_.*)?$", "ns", "lower"},
    {"^disk-.*_iops$", "IO/s", "higher"},
    {"^gemm-flops.*/(?i)int", "GOP/s", "higher"},
    {"^gemm-flops", "GFLOP/s", "higher"},
    {"^\\w+lt-gemm.*_flops$|_tflops$", "TFLOP/s", "higher"},
    {"(?i)/.*(_bw|algbw|busbw)(_|$)|^gpu-sm-copy-bw", "GB/s", "higher"},
    {"^gpu-stream.*_ratio$", "%", "higher"},
    {"/.*throughput", "samples/s", "higher"},
    {"/.*(time|overhead|cost)|^pytorch-(sharding-)?matmul", "ms", "lower"},
    {"_allocated$", "GB", "neither"},
    {"", "unknown", "neither"},
};

typedef struct {
    ToolResults *results;
    const json_t *summary;
    Pb__Run *cards[MOST_CARDS], *host;
    gsize card_count;
} Node;

typedef struct {
    const char *benchmark, *metric, *rank; /* the rank is "" if there is none */
} Key;

/* The host's own run for a negative index. */
static Pb__Run *run_of(Node *node, gint64 index, GError **error)
{
    const char *name = json_text_at(node->summary, "node");
    if (index >= MOST_CARDS) {
        fail(error, ERROR_INPUT, "a node may have %d cards at most", MOST_CARDS);
        return NULL;
    }
    Pb__Run **run = index < 0 ? &node->host : &node->cards[index];
    if (!*run)
        *run = index < 0 ? tool_results_add_host(node->results, name, NULL, error)
                         : tool_results_add_run(node->results, (gsize)index, name,
                                                json_pack("{s:s}", "kind", "gpu"), error);
    node->card_count = MAX(node->card_count, (gsize)(index + 1));
    return *run;
}

/* Takes the cards out of a name such as "gpu0_to_gpu1_write_by_sm_bw", so that all the cards have
 * one series. `card` is the one that did the work. */
static char *take_cards(const char *metric, gint64 *card, gint64 *peer)
{
    g_auto(GStrv) parts =
        scan_groups(metric, "^(.*?gpu)_?(\\d{1,9})(?:(_.*?gpu)(\\d{1,9}))?(_.*)$");
    if (!parts)
        return g_strdup(metric);
    gint64 first = g_ascii_strtoll(parts[2], NULL, 10);
    gint64 second = *parts[4] ? g_ascii_strtoll(parts[4], NULL, 10) : first;
    /* nvbandwidth's matrices of one row call that row gpu0. */
    if (scan_has(metric, "^(all_to_one|one_to_all|device_local)"))
        first = second;
    gboolean second_works = g_str_has_prefix(parts[5], "_read");
    *card = second_works ? second : first;
    *peer = first == second ? -1 : second_works ? first : second;
    return g_strconcat(parts[1], parts[3], parts[5], NULL);
}

/* NULL unless the key, or its benchmark's return code, tells of one. */
static char *find_failure(const Node *node, Key key, double value)
{
    g_autofree char *of_all = g_strconcat(key.benchmark, "/return_code", NULL);
    g_autofree char *of_rank = g_strconcat(of_all, ":", key.rank, NULL);
    double code =
        json_number_at(node->summary, json_object_get(node->summary, of_rank) ? of_rank : of_all);
    if (code != 0)
        return g_strdup_printf("return code %g", code);
    if (value == 0 ? scan_has(key.metric, "(_pass|_correctness)$")
                   : g_str_equal(key.metric, "abort"))
        return g_strdup_printf("%s is %g", key.metric, value);
    return NULL;
}

static void add_figure(json_t *result, const char *benchmark, const char *metric, double value)
{
    g_autofree char *path = g_strconcat(benchmark, "/", metric, NULL);
    gsize kind = 0;
    while (!scan_has(path, UNITS[kind].pattern))
        kind++;
    /* cuDNN's names hold all the arguments of a call. */
    if (strlen(metric) > LONGEST_METRIC && strrchr(metric, '_')) {
        json_put_text(json_object_get(result, "params"), "case", metric);
        metric = strrchr(metric, '_') + 1;
    }
    if (value >= NCCL_LEAST_BANDWIDTH || !scan_has(path, "^[nr]ccl-.*(alg|bus)bw$"))
        result_add_figure(result, metric, UNITS[kind].unit, UNITS[kind].better, value);
}

static gboolean read_value(Node *node, Key key, double value, GError **error)
{
    gint64 card = -1, peer = -1, rank = *key.rank ? g_ascii_strtoll(key.rank, NULL, 10) : -1;
    /* A process with a rank sees only its own card, and calls that gpu0. */
    g_autofree char *metric =
        rank < 0 ? take_cards(key.metric, &card, &peer) : g_strdup(key.metric);
    g_autoptr(json_t) result = result_json("superbench", key.benchmark, NULL, NULL);
    json_t *params = json_object_get(result, "params");
    if (rank >= 0 && scan_has(key.benchmark, NOT_OF_CARDS))
        json_put(params, "rank", json_integer(rank));
    else if (rank >= 0)
        card = rank;
    if (peer >= 0)
        json_put(params, "peer", json_integer(peer));
    g_autofree char *failure = find_failure(node, key, value);
    if (failure)
        result_set_status(result, "failed", failure);
    else if (!scan_has(metric, "^(return_code|abort)$"))
        add_figure(result, key.benchmark, metric, value);
    if (!failure && !json_object_get(result, "figures"))
        return TRUE;
    Pb__Run *run = run_of(node, card, error);
    Pb__Run *other = run && peer >= 0 ? run_of(node, peer, error) : NULL;
    if (!run || (peer >= 0 && !other))
        return FALSE;
    tool_results_gather_between(node->results, run, other, g_steal_pointer(&result));
    return TRUE;
}

static gboolean read_node(json_t *summary, ToolResults *results, GError **error)
{
    Node node = {results, summary};
    const char *name;
    json_t *value;
    if (!json_text_at(summary, "node"))
        return fail(error, ERROR_INPUT, "node: should be a host's name");
    json_object_foreach (summary, name, value) {
        g_auto(GStrv) parts = scan_groups(name, "^(.+?)(?:/\\d+)?/([^/]+?)(?::(\\d{1,9}))?$");
        if (!parts || json_is_null(value))
            continue;
        if (!json_is_number(value))
            return fail(error, ERROR_INPUT, "%.200s: should be a number", name);
        if (!read_value(&node, (Key){parts[1], parts[2], parts[3]}, json_number_value(value),
                        error))
            return FALSE;
    }
    return tool_results_check_gpu_count(results, node.card_count, error);
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "\"node\"\\s*:\\s*\"") &&
           scan_has(text, "\"[\\w:.-]++/[\\w./:+-]++\"\\s*:\\s*-?\\d");
}

static gboolean read_summary(const char *text, ToolResults *results, GError **error)
{
    g_autofree char *valid = scan_without_nan(text);
    g_auto(GStrv) lines = scan_lines(valid);
    gsize nodes = 0;
    for (GStrv line = lines; *line; line++) {
        results->line++;
        if (**line != '{')
            continue;
        if (nodes++ > 0 && results->source->device_count > 0)
            return fail(error, ERROR_INPUT, "--device is for a file of one node");
        g_autoptr(json_t) written = json_from_text(*line, strlen(*line), error);
        g_autoptr(json_t) summary = scan_trimmed(written);
        if (!summary || !read_node(summary, results, error))
            return FALSE;
    }
    return TRUE;
}

const Reader superbench_reader = {
    .name = "superbench",
    .reads = "SuperBench's `results-summary.jsonl`",
    .recognises = recognises,
    .read = read_summary,
};
