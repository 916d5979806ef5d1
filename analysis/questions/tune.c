#include "analysis/tune/tune.h"

#include "analysis/compare/compare.h"
#include "analysis/questions/common.h"
#include "analysis/select/rules.h"
#include "base/error.h"
#include "base/message_json.h"
#include "base/text.h"

const Option TUNE_OPTIONS[] = {
    {"size", "NAME", "This parameter is a problem size, and is not tuned; or none",
     FORWARDED | REPEATS},
    {"better", "SIDE", "lower or higher, for a metric that does not say", FORWARDED,
     .schema = "BetterSide"},
    {"tie", "PERCENT", "Call variants this close tied, however exact their figures (1%)", FORWARDED,
     .schema = "Percentage"},
    {0},
};

static json_t *problem_to_json(const Ranking *ranking)
{
    json_t *object = json_object();
    json_put_text(object, "benchmark", ranking->point->benchmark);
    json_put_text(object, "version", ranking->point->version);
    json_put(object, "size", params_to_json(ranking->size));
    return object;
}

static void add_metric(json_t *object, const Ranking *ranking)
{
    json_put_text(object, "metric", ranking->metric->name);
    json_put_text(object, "unit", ranking->metric->unit);
    json_put_text(object, "better", better_name(ranking->better));
}

static json_t *add_standing(json_t *object, const Ranking *ranking, const TunedVariant *variant)
{
    json_put_text(object, "model", ranking->model);
    json_put(object, "value", rounded_to_json(variant->value));
    json_put(object, "rank", count_to_json(variant->rank));
    json_put(object, "ratio", rounded_to_json(ranking_ratio(ranking, variant)));
    json_put(object, "dropped", json_boolean(variant->dropped));
    return object;
}

static json_t *ranked_to_json(const Ranking *ranking, const TunedVariant *variant)
{
    json_t *row = add_standing(problem_to_json(ranking), ranking, variant);
    add_metric(row, ranking);
    json_put_text(row, "arch", ranking->arch);
    json_put(row, "params", params_to_json(variant->point->params));
    json_put(row, "tied", json_boolean(variant->tied));
    json_put(row, "devices", count_to_json(variant->devices));
    json_put(row, "runs", count_to_json(variant->runs));
    json_put(row, "flags", flags_to_json(variant->flags));
    return row;
}

static json_t *unranked_to_json(const Ranking *ranking, const TunedVariant *variant)
{
    const Observation *obstacle = variant->obstacle;
    const char *reason = obstacle->reason ? obstacle->reason : "";
    json_t *row = problem_to_json(ranking);
    json_put_text(row, "model", ranking->model);
    json_put(row, "params", params_to_json(variant->point->params));
    json_put_text(row, "status",
                  is_wrong_output(obstacle)    ? "wrong"
                  : obstacle->status == FAILED ? "failed"
                                               : "skipped");
    if (obstacle->run->model != ranking->model)
        json_put(row, "reason", json_sprintf("on %s, %s", obstacle->run->model, reason));
    else if (obstacle->point != variant->point)
        json_put(row, "reason", json_sprintf("at another size, %s", reason));
    else
        json_put_text(row, "reason", reason);
    return row;
}

static json_t *single_choice_to_json(const SingleChoice *choice)
{
    json_t *object = problem_to_json(choice->rankings->pdata[0]);
    add_metric(object, choice->rankings->pdata[0]);
    json_put(object, "params", choice->point ? params_to_json(choice->point->params) : json_null());
    json_t *models = json_member(object, "models", json_array);
    for (guint m = 0; m < choice->variants->len; m++)
        json_array_append_new(models, add_standing(json_object(), choice->rankings->pdata[m],
                                                   choice->variants->pdata[m]));
    return object;
}

static json_t *tuning_to_json(const Tuning *tuning)
{
    json_t *reply =
        json_pack("{s:[], s:[], s:[], s:[]}", "rows", "unranked", "single_choices", "old_versions");
    g_autoptr(GHashTable) unchecked = g_hash_table_new(NULL, NULL);
    for (guint r = 0; r < tuning->rankings->len; r++) {
        const Ranking *ranking = tuning->rankings->pdata[r];
        for (guint i = 0; i < ranking->ranked->len; i++)
            json_array_append_new(json_object_get(reply, "rows"),
                                  json_freeze(ranked_to_json(ranking, ranking->ranked->pdata[i])));
        for (guint i = 0; i < ranking->unranked->len; i++)
            json_array_append_new(json_object_get(reply, "unranked"),
                                  unranked_to_json(ranking, ranking->unranked->pdata[i]));
        if (ranking->unchecked)
            g_hash_table_add(unchecked, (gpointer)ranking->point->benchmark);
    }
    for (guint i = 0; i < tuning->single_choices->len; i++)
        json_array_append_new(json_object_get(reply, "single_choices"),
                              single_choice_to_json(tuning->single_choices->pdata[i]));
    for (guint i = 0; i < tuning->old_versions->len; i++) {
        const Point *point = tuning->old_versions->pdata[i];
        json_array_append_new(
            json_object_get(reply, "old_versions"),
            json_pack("{s:s, s:s}", "benchmark", point->benchmark, "version", point->version));
    }
    json_put(reply, "unchecked", text_set_to_json(unchecked));
    add_caveats(reply, &tuning->caveats, NULL);
    return reply;
}

static gboolean read_better(const Arguments *arguments, Better *better, GError **error)
{
    static const char *const SIDES[] = {"lower", "higher", NULL};
    const char *side = argument_text(arguments, "better");
    if (!side)
        return TRUE;
    int index = text_lookup("side", side, SIDES, error);
    *better = index == 0 ? LOWER : HIGHER;
    return index >= 0 || fail_in(error, "better");
}

static gboolean read_options(const ObservationSource *source, const Arguments *arguments,
                             TuneOptions *options, GError **error)
{
    Condition *const *conditions = options->filter->conditions;
    gboolean is_one_search = conditions[DIMENSION_job] || conditions[DIMENSION_tag];
    if (!source->files && !is_one_search && !conditions[DIMENSION_benchmark])
        return fail(error, ERROR_INPUT,
                    "say what to tune: a spec, result files, a job, a tag or a benchmark");
    options->sizes = argument_values(arguments, "size");
    options->runs = is_one_search || period_is_bounded(options->filter->period) ? 0 : COMPARE_RUNS;
    if (!read_better(arguments, &options->better, error))
        return FALSE;
    return argument_share(arguments, "tie", &options->tie, error);
}

json_t *answer_tune(ObservationSource *source, const Arguments *arguments, GError **error)
{
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    TuneOptions options = {filter, .better = NEITHER, .tie = NEGLIGIBLE};
    if (!filter || !read_options(source, arguments, &options, error))
        return NULL;
    g_autoptr(Tuning) tuning = tune(source, &options, error);
    return tuning ? tuning_to_json(tuning) : NULL;
}
