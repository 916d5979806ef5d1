#include "analysis/questions/questions.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_set.h"
#include "catalogue/tuning.h"
#include "cli/action.h"
#include "cli/follow.h"
#include "cli/inquiry.h"
#include "cli/local_job.h"
#include "cli/new_job.h"
#include "cli/output/cells.h"
#include "cli/output/job_status.h"
#include "cli/output/rankings.h"
#include "cli/output/verdict.h"
#include "cli/spec_operand.h"
#include "cli/winner_files.h"
#include "record/memory_source.h"
#include "spec/options.h"

static const Option LOCAL_OPTIONS[] = {
    {"local", NULL, "Measure the spec on this machine, even if there is a farm"},
    {"output", "FILE", "The same, and keep the results", LOCAL, 'o'},
    {"tool", "NAME|FILE", "The same, with this tool", REPEATS},
    {0},
};

/* With a spec, these filters say where and what to measure, as they do in `submit`. */
static const char *const FOR_THE_SPEC[] = {"param", "model", "arch",  "host", "device",
                                           "slot",  "tag",   "label", "size", NULL};
static const char *const FOR_THE_RANKING[] = {"benchmark", "metric", "size", "better", "tie", NULL};

typedef struct {
    json_t *reply;
    GError *shortfall; /* why the search was not whole, if it was not */
} Outcome;

static void outcome_clear(Outcome *outcome)
{
    json_decref(outcome->reply);
    g_clear_error(&outcome->shortfall);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

static const Option *first_given(const Invocation *invocation, const Option *options)
{
    while (options->name && !option_given(invocation, options->name))
        options++;
    return options->name ? options : NULL;
}

static gboolean is_measuring_option(const char *name)
{
    FOR_EACH_OPTION (option, OPTION_GROUPS(MEASURING_OPTIONS))
        if (g_str_equal(option->name, name))
            return TRUE;
    return FALSE;
}

static gboolean split_arguments(const Arguments *all, Arguments *spec, Arguments *ranking,
                                GError **error)
{
    for (const char *const *name = arguments_names(all); *name; name++) {
        gboolean for_spec = g_strv_contains(FOR_THE_SPEC, *name) || is_measuring_option(*name);
        gboolean for_ranking = g_strv_contains(FOR_THE_RANKING, *name);
        if (!for_spec && !for_ranking)
            return fail(error, ERROR_INPUT,
                        "--%s chooses among earlier results, so it takes no spec", *name);
        for (const char *const *value = argument_values(all, *name); *value; value++) {
            if (for_spec)
                arguments_add(spec, *name, *value);
            if (for_ranking)
                arguments_add(ranking, *name, *value);
        }
    }
    return TRUE;
}

static gboolean measure_on_farm(const Invocation *invocation, Arguments *ranking, Outcome *outcome,
                                GError **error)
{
    g_autoptr(Client) client = client_open(invocation, error);
    g_autoptr(json_t) plan = client ? action_post_spec(client, invocation, JOBS_PATH, error) : NULL;
    g_autoptr(json_t) job = plan ? follow_to_end(client, plan, error) : NULL;
    if (!job)
        return FALSE;
    job_check_whole(job, &outcome->shortfall);
    arguments_set_integer(ranking, "job", json_integer_at(job, "id"));
    outcome->reply = client_get(client, TUNE_PATH, ranking, error);
    return outcome->reply != NULL;
}

/* A mistyped metric would waste the search. A tool's metrics are not known until it has run. */
static gboolean check_metric(const Spec *spec, const char *pattern, GError **error)
{
    g_autoptr(GHashTable) known = text_set_new();
    for (guint i = 0; i < spec->experiments->len; i++) {
        const Benchmark *benchmark = ((const Experiment *)spec->experiments->pdata[i])->benchmark;
        if (benchmark->tool)
            return TRUE;
        for (const Metric *metric = benchmark->metrics; metric->name; metric++) {
            if (text_matches(pattern, metric->name))
                return TRUE;
            g_hash_table_add(known, (gpointer)metric->name);
        }
    }
    g_autofree gpointer *names = g_hash_table_get_keys_as_array(known, NULL);
    return text_lookup("metric", pattern, (const char *const *)names, error) >= 0;
}

static gboolean measure_here(const Invocation *invocation, const Arguments *ranking,
                             Outcome *outcome, GError **error)
{
    g_auto(SpecText) given = {0};
    if (!spec_operand_read(invocation->operands[0], &given, error))
        return FALSE;
    g_autoptr(Spec) spec = local_spec_read(&given, invocation, invocation->forwarded, error);
    if (!spec)
        return FALSE;
    for (const char *const *metric = argument_values(ranking, "metric"); *metric; metric++)
        if (!check_metric(spec, *metric, error))
            return FALSE;
    g_autoptr(LocalJob) job = local_job_run(spec, invocation, error);
    if (!job || !local_run_close(local_job_results(job), error))
        return FALSE;
    if (local_run_check_whole(local_job_results(job), &outcome->shortfall))
        local_job_check_devices(job, &outcome->shortfall);
    outcome->reply =
        json_thaw(answer_tune(local_run_figures(local_job_results(job)), ranking, error));
    return outcome->reply != NULL;
}

/* A mistake in the options must show before the measuring, not after it. */
static gboolean check_ranking_arguments(const Arguments *ranking, GError **error)
{
    g_autoptr(ObservationSource) nothing = memory_source_new();
    g_autoptr(json_t) reply = answer_tune(nothing, ranking, error);
    return reply != NULL;
}

static gboolean measure_and_rank(const Invocation *invocation, Outcome *outcome, GError **error)
{
    g_autoptr(Arguments) overrides = arguments_new();
    g_autoptr(Arguments) ranking = arguments_new();
    if (!split_arguments(invocation->forwarded, overrides, ranking, error))
        return FALSE;
    if (!check_ranking_arguments(ranking, error))
        return FALSE;
    Invocation for_spec = {invocation->options, overrides, invocation->operands};
    if (first_given(invocation, LOCAL_OPTIONS) || !client_has_farm(invocation))
        return measure_here(&for_spec, ranking, outcome, error);
    return measure_on_farm(&for_spec, ranking, outcome, error);
}

static gboolean check_named_jobs(const Invocation *invocation, Outcome *outcome, GError **error)
{
    const char *const *ids = option_values(invocation, "job");
    g_autoptr(Client) client = client_open(invocation, error);
    for (; client && *ids; ids++) {
        g_autofree char *path = job_path(*ids, "", error);
        g_autoptr(json_t) job = path ? client_get(client, path, NULL, error) : NULL;
        if (!job)
            return FALSE;
        if (!outcome->shortfall)
            job_check_whole(job, &outcome->shortfall);
    }
    return client != NULL;
}

static gboolean rank_earlier_results(const Invocation *invocation, Outcome *outcome, GError **error)
{
    const Option *stray = first_given(invocation, MEASURING_OPTIONS);
    stray = stray ? stray : first_given(invocation, LOCAL_OPTIONS);
    if (stray)
        return fail(error, ERROR_INPUT, "--%s is for measuring, so it takes a spec", stray->name);
    if (!*invocation->operands && !check_named_jobs(invocation, outcome, error))
        return FALSE;
    outcome->reply = inquire(invocation, TUNE_PATH, error);
    return outcome->reply != NULL;
}

/* A model that cannot run a kernel at all needs no winner. */
static gboolean check_winners(const json_t *reply, GError **error)
{
    g_autoptr(GHashTable) won = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *const *keys = KEYS("benchmark", "version", "size", "model");
    const json_t *row;
    gsize i;
    json_array_foreach (json_object_get(reply, "rows"), i, row)
        g_hash_table_add(won, row_key(row, keys));
    json_array_foreach (json_object_get(reply, "unranked"), i, row) {
        g_autofree char *key = row_key(row, keys);
        gboolean cannot_run =
            row_text_is(row, "status", "skipped") && !row_text_is(row, "reason", BUDGET_SPENT);
        g_autofree char *size = cell_plain(json_object_get(row, "size"));
        if (!cannot_run && !g_hash_table_contains(won, key))
            return fail(error, ERROR_FAILED, "%s has no winner on %s%s%s",
                        json_text_at(row, "benchmark"), json_text_at(row, "model"),
                        *size ? " at " : "", size);
    }
    if (g_hash_table_size(won) > 0)
        return TRUE;
    const char *no_match = json_text_at(reply, "no_match");
    gboolean is_empty = no_match && json_array_size(json_object_get(reply, "unranked")) == 0;
    return fail(error, ERROR_FAILED, "there is nothing to rank%s%s", is_empty ? ": " : "",
                is_empty ? no_match : "");
}

static void print_outcome(const json_t *reply, Format format, gint64 top)
{
    static const Layout LAYOUT = {"model params value rank benchmark version arch size metric unit "
                                  "ratio tied dropped devices runs flags"};
    if (format == FORMAT_TABLE)
        rankings_print(reply, top);
    else
        listing_print(&LAYOUT, format, json_object_get(reply, "rows"));
    rankings_print_notes(reply);
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    gint64 top = 5;
    if (!format_read(invocation, &format, error) || !option_count(invocation, "top", &top, error))
        return FALSE;
    if (!winner_files_check(invocation, error))
        return FALSE;
    GStrv operands = invocation->operands;
    gboolean has_spec = operands[0] && !operands[1] && operand_is_spec(operands[0]);
    g_auto(Outcome) outcome = {0};
    if (!(has_spec ? measure_and_rank : rank_earlier_results)(invocation, &outcome, error))
        return FALSE;

    /* The files come first, since printing may end the process, as under `| head`. */
    if (!outcome.shortfall && check_winners(outcome.reply, &outcome.shortfall))
        winner_files_write(invocation, outcome.reply, &outcome.shortfall);
    print_outcome(outcome.reply, format, top);
    if (!outcome.shortfall)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&outcome.shortfall));
    return FALSE;
}

const Command tune_command = {
    .name = "tune",
    .operands = "[SPEC|FILE...]",
    .summary = "Find the best parameters for each model and problem size",
    .details =
        "With a SPEC it measures first: on the farm if there is one, and else on this machine.\n"
        "Otherwise it ranks earlier results: the farm's, or those of files. A kernel is ranked\n"
        "by time, unless --metric names another. A variant with wrong output never wins.",
    .example = "gpufarm tune matmul.yaml --budget 1m --header tuned.h\n"
               "  gpufarm tune --job 7 --metric cold_time --winners best.json",
    .options = OPTION_GROUPS(
        OPTIONS({"winners", "FILE", "Write the winners there, as JSON"},
                {"header", "FILE", "Write them there as macros, for C and C++"},
                {"top", "COUNT", "Show this many variants in each table (5)"}),
        TUNE_OPTIONS, MEASURING_OPTIONS, LOCAL_OPTIONS, FILTER_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
