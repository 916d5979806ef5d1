#include "analysis/select/replaced.h"

gboolean leaves_out_replaced(const Filter *filter)
{
    Condition *const *given = filter->conditions;
    return !given[DIMENSION_device] && !given[DIMENSION_job] && !given[DIMENSION_tag] &&
           filter->period.until_us == NO_END;
}

GHashTable *replaced_cards_find(ObservationSource *source, const Filter *filter, GError **error)
{
    g_autoptr(GArray) fleet = g_array_new(FALSE, FALSE, sizeof(FleetCard));
    if (leaves_out_replaced(filter) && !source->methods->read_fleet(source, filter, fleet, error))
        return NULL;
    GHashTable *replaced = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < fleet->len; i++)
        if (g_strcmp0(g_array_index(fleet, FleetCard, i).obstacle, "replaced") == 0)
            g_hash_table_add(replaced, (gpointer)g_array_index(fleet, FleetCard, i).device);
    return replaced;
}
