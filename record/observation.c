#include "record/observation.h"

#include <string.h>

int series_compare(Series a, Series b)
{
    int order = strcmp(a.point->benchmark, b.point->benchmark);
    order = order ? order : strcmp(a.metric->name, b.metric->name);
    order = order ? order : strcmp(a.metric->unit, b.metric->unit);
    order = order ? order : fields_compare(a.point->params, b.point->params);
    return order ? order : strcmp(a.point->version, b.point->version);
}

Flags flags_of_figure(const Pb__Figure *figure)
{
    Flags flags = 0;
    for (gsize i = 0; i < figure->n_flags; i++)
        flags |= 1U << figure->flags[i];
    return flags;
}

Flags flags_parse(const char *names)
{
    if (!*names)
        return 0;
    g_auto(GStrv) given = g_strsplit(names, " ", -1);
    Flags flags = 0;
    for (Flags flag = 1; flag <= FLAG_EXCLUDED; flag <<= 1) {
        g_auto(GStrv) name = flags_names(flag);
        if (*name && g_strv_contains((const char *const *)given, *name))
            flags |= flag;
    }
    return flags;
}

GStrv flags_names(Flags flags)
{
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = 0; i < pb__figure__flag__descriptor.n_values; i++) {
        const ProtobufCEnumValue *flag = &pb__figure__flag__descriptor.values[i];
        if (flags & 1U << flag->value)
            g_ptr_array_add(names, g_ascii_strdown(flag->name, -1));
    }
    if (flags & FLAG_RECORDED)
        g_ptr_array_add(names, g_strdup("recorded"));
    if (flags & FLAG_EXCLUDED)
        g_ptr_array_add(names, g_strdup("excluded"));
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

Flags observation_flags(const Observation *observation)
{
    const Run *run = observation->run;
    return observation->flags | (run->recorded ? FLAG_RECORDED : 0) |
           (run->excluded ? FLAG_EXCLUDED : 0);
}

gint64 run_index(const Run *run)
{
    gint64 index = -1;
    if (run->index)
        g_ascii_string_to_signed(run->index, 10, 0, G_MAXINT32, &index, NULL);
    return index;
}
