/* GET /api/v1/facets: what a page can offer its reader to choose among. */
#include "coordinator/routes/replies.h"
#include "record/dimension.h"

static json_t *filters_to_json(void)
{
    json_t *filters = json_array();
    for (const Option *option = FILTER_OPTIONS; option->name; option++)
        json_array_append_new(filters, json_pack("{s:s, s:s, s:s, s:b}", "name", option->name,
                                                 "form", option->value, "help", option->help,
                                                 "repeats", option->flags & REPEATS));
    return filters;
}

/* A farm's figures have no file. */
static json_t *groupings_to_json(void)
{
    json_t *groupings = json_array();
    for (const Dimension *by = DIMENSIONS; by < DIMENSIONS + DIMENSION_COUNT; by++)
        if (by->is_grouping && by != DIMENSION(file))
            json_array_append_new(groupings, json_pack("{s:s, s:b}", "name", by->name, "takes_key",
                                                       dimension_takes_key(by)));
    return groupings;
}

json_t *handle_facets(const Call *call, GError **error)
{
    json_t *facets = db_row_as_json(call->db, "list_facets", DB_NO_ARGS, error);
    if (!facets)
        return NULL;
    json_put(facets, "filters", filters_to_json());
    json_put(facets, "groupings", groupings_to_json());
    return facets;
}
