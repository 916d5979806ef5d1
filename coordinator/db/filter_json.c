#include "coordinator/db/filter_json.h"

#include "base/json.h"
#include "base/text_set.h"
#include "coordinator/db/wanted_marks.h"

static json_t *wanted_params_to_json(GHashTable *params)
{
    json_t *object = json_object();
    GHashTableIter iter;
    gpointer name, set;
    for (g_hash_table_iter_init(&iter, params); g_hash_table_iter_next(&iter, &name, &set);) {
        g_autoptr(GPtrArray) values = text_set_sorted(set);
        json_put(object, name, texts_to_json(values));
    }
    return object;
}

static json_t *condition_to_json(const Dimension *dimension, const Condition *condition)
{
    if (condition->params)
        return wanted_params_to_json(condition->params);
    if (condition->marks)
        return wanted_marks_to_json(condition->marks);
    if (!(dimension->traits & NUMBERED))
        return strv_to_json(condition->values);
    g_autofree char *numbers = g_strjoinv(",", condition->values);
    return json_sprintf("{%s}", numbers);
}

static void put_time(json_t *object, const char *name, gint64 time_us)
{
    g_autofree char *text = time_us == NO_START || time_us == NO_END ? NULL : time_format(time_us);
    if (text)
        json_put_text(object, name, text);
}

char *filter_to_sql(const Filter *filter)
{
    g_autoptr(json_t) object = json_object();
    for (int i = 0; i < DIMENSION_COUNT; i++)
        if (filter->conditions[i])
            json_put(object, DIMENSIONS[i].name,
                     condition_to_json(&DIMENSIONS[i], filter->conditions[i]));
    put_time(object, "since", filter->period.since_us);
    put_time(object, "until", filter->period.until_us);
    return json_to_text(object);
}
