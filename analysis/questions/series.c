/* Which series and groups pass a filter. The answer stays small however many devices do, so a page
 * can ask it before it asks for figures. */
#include "analysis/order.h"
#include "analysis/questions/common.h"
#include "analysis/select/no_match.h"
#include "analysis/select/rules.h"
#include "base/text_set.h"

#include <string.h>

enum { MOST_GROUPS_NAMED = 100 };

const Option SERIES_OPTIONS[] = {
    {"by", "GROUPING", "What to list the groups of, as for compare", FORWARDED,
     .schema = "Grouping"},
    {0},
};

typedef struct {
    Grouping grouping;
    ObservationPool *pool;
    GTree *examples; /* of Observations: one for each series and model */
    GHashTable *groups;
} Survey;

static int in_reading_order(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    const Observation *a = left, *b = right;
    int order = strcmp(a->point->benchmark, b->point->benchmark);
    if (!order && a->point != b->point)
        order = params_order(a->point->benchmark, a->point->params, b->point->params);
    order = order ? order : series_compare(observation_series(a), observation_series(b));
    return order ? order : strcmp(a->run->model, b->run->model);
}

static gboolean survey_figure(const Observation *figure, gpointer data, GError **error)
{
    Survey *survey = data;
    if (figure->status != MEASURED)
        return TRUE;
    const char *group = group_of(&survey->grouping, figure, survey->pool);
    if (group && figure_counts(figure))
        g_hash_table_add(survey->groups, (gpointer)group);
    if (!g_tree_lookup_node(survey->examples, figure))
        g_tree_insert(survey->examples, g_memdup2(figure, sizeof *figure), NULL);
    return check_row_count((gsize)g_tree_nnodes(survey->examples), error);
}

static json_t *survey_to_json(const Survey *survey)
{
    json_t *reply = json_object();
    json_t *rows = json_member(reply, "rows", json_array);
    for (GTreeNode *node = g_tree_node_first(survey->examples); node;
         node = g_tree_node_next(node)) {
        const Observation *example = g_tree_node_key(node);
        json_t *row = json_object();
        add_series(row, observation_series(example));
        json_put_text(row, "model", example->run->model);
        json_array_append_new(rows, row);
    }
    g_autoptr(GPtrArray) groups = text_set_sorted(survey->groups);
    json_put(reply, "group_count", count_to_json(groups->len));
    g_ptr_array_set_size(groups, (int)MIN(groups->len, MOST_GROUPS_NAMED));
    json_put(reply, "groups", texts_to_json(groups));
    return reply;
}

json_t *answer_series(ObservationSource *source, const Arguments *arguments, GError **error)
{
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    Grouping by;
    if (!filter || !grouping_parse(arguments, filter, &by, error))
        return NULL;
    g_autoptr(GTree) examples = g_tree_new_full(in_reading_order, NULL, g_free, NULL);
    g_autoptr(GHashTable) groups = text_set_new();
    Survey survey = {by, source->pool, examples, groups};
    PointQuery census = {filter, by.dimension, by.param, by.key, .newest = 1, .is_census = TRUE};
    if (!source->methods->read_points(source, &census, survey_figure, &survey, error))
        return NULL;
    const char *no_match = NULL;
    if (g_tree_nnodes(examples) == 0 && !explain_no_match(source, filter, &no_match, error))
        return NULL;
    json_t *reply = survey_to_json(&survey);
    if (no_match)
        json_put_text(reply, "no_match", no_match);
    return reply;
}
