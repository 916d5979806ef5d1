#include "analysis/report/answer.h"

#include <string.h>

/* Declares `text`, and sets it to the function's formatted arguments. */
#define FORMAT_ARGUMENTS(text, format)                                                             \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    g_autofree char *(text) = g_strdup_vprintf(format, args);                                      \
    va_end(args)

/* Speeds closer than this are called the same. */
static const double SAME_SPEED = 1.03;

static gboolean meets(const json_t *params, const char *condition)
{
    const char *wanted = strchr(condition, '=') + 1;
    g_autofree char *name = g_strndup(condition, wanted - 1 - condition);
    const json_t *value = json_object_get(params, name);
    return json_is_integer(value) ? json_integer_value(value) == g_ascii_strtoll(wanted, NULL, 10)
                                  : g_strcmp0(json_string_value(value), wanted) == 0;
}

const json_t **rows_where(Answer *answer, Series series, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    g_auto(GStrv) conditions = g_strsplit(text, " ", -1);
    const json_t *all =
        json_object_get(json_object_get(answer->subject, "series"), series.benchmark);
    const json_t **found =
        arena_alloc(answer->arena, (json_array_size(all) + 1) * sizeof(json_t *));
    const json_t *row;
    gsize i, count = 0;
    json_array_foreach (all, i, row) {
        gboolean matches = g_str_equal(json_text_at(row, "metric"), series.metric);
        for (GStrv condition = conditions; matches && *condition; condition++)
            matches =
                g_str_equal(*condition, "*") || meets(json_object_get(row, "params"), *condition);
        if (matches)
            found[count++] = row;
    }
    return found;
}

double peek(Answer *answer, Series series, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    double highest = NAN;
    for (const json_t **row = rows_where(answer, series, "%s", text); *row; row++)
        highest = fmax(highest, json_number_at(*row, "value"));
    return highest;
}

void answer_lacks(Answer *answer, const char *benchmark)
{
    for (gsize i = 0; i < json_array_size(answer->missing); i++)
        if (g_str_equal(json_string_value(json_array_get(answer->missing, i)), benchmark))
            return;
    json_array_append_new(answer->missing, json_string(benchmark));
}

double need(Answer *answer, Series series, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    double value = peek(answer, series, "%s", text);
    if (isnan(value))
        answer_lacks(answer, series.benchmark);
    return value;
}

double largest(Answer *answer, Series series, const char *param, const char *where)
{
    double found = 0;
    for (const json_t **row = rows_where(answer, series, "%s", where); *row; row++)
        found = MAX(found, row_param(*row, param));
    return found;
}

void curve_add(GArray *curve, double x, double y)
{
    guint place = curve->len;
    while (place > 0 && g_array_index(curve, CurvePoint, place - 1).x > x)
        place--;
    CurvePoint *before = place ? &g_array_index(curve, CurvePoint, place - 1) : NULL;
    if (before && before->x == x)
        before->y = MAX(before->y, y);
    else
        g_array_insert_vals(curve, place, &(CurvePoint){x, y}, 1);
}

GArray *curve_along(Answer *answer, Series series, const char *param, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    GArray *curve = g_array_new(FALSE, FALSE, sizeof(CurvePoint));
    for (const json_t **row = rows_where(answer, series, "%s", text); *row; row++)
        curve_add(curve, row_param(*row, param), json_number_at(*row, "value"));
    return curve;
}

double curve_reaches(const GArray *curve, double y)
{
    for (guint i = 0; i < curve->len; i++) {
        CurvePoint to = g_array_index(curve, CurvePoint, i);
        CurvePoint from = g_array_index(curve, CurvePoint, i ? i - 1 : 0);
        if (to.y >= y)
            return i ? from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y) : to.x;
    }
    return NAN;
}

double row_param(const json_t *row, const char *name)
{
    return json_number_at(json_object_get(row, "params"), name);
}

double device_property(const Answer *answer, const char *name)
{
    const json_t *value = json_object_get(json_object_get(answer->subject, "properties"), name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

int device_arch(const Answer *answer)
{
    const char *arch = json_text_at(answer->subject, "arch");
    return arch && g_str_has_prefix(arch, "sm_") ? (int)g_ascii_strtoll(arch + 3, NULL, 10) : 0;
}

void tell(Answer *answer, const char *format, ...)
{
    FORMAT_ARGUMENTS(sentence, format);
    if (!answer->sentence_has_gap)
        g_string_append_printf(answer->text, "%s%s", answer->text->len ? " " : "", sentence);
    answer->sentence_has_gap = FALSE;
}

const char *phrase(Answer *answer, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    return arena_strdup(answer->arena, text);
}

static const char *with_decimals(Answer *answer, double value, int decimals)
{
    answer->sentence_has_gap |= !isfinite(value);
    return phrase(answer, "%.*f", decimals, value);
}

const char *number(Answer *answer, double value)
{
    return with_decimals(answer, value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

const char *whole(Answer *answer, double value)
{
    return with_decimals(answer, value, 0);
}

const char *percent(Answer *answer, double share)
{
    return phrase(answer, "%s%%", whole(answer, 100 * share));
}

const char *bytes(Answer *answer, double count)
{
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB"};
    gsize unit = 0;
    for (; count >= KiB && unit + 1 < G_N_ELEMENTS(UNITS); unit++)
        count /= KiB;
    return phrase(answer, "%s %s",
                  with_decimals(answer, count, count < 100 && count != round(count)), UNITS[unit]);
}

const char *speed(Answer *answer, double ratio)
{
    double factor = ratio >= 1 ? ratio : 1 / ratio;
    const char *side = ratio >= 1 ? "faster" : "slower";
    if (factor < SAME_SPEED)
        return "about as fast as";
    if (factor < 2)
        return phrase(answer, "%s %s than", percent(answer, fabs(ratio - 1)), side);
    return phrase(answer, "%s times %s than", with_decimals(answer, factor, factor < 10), side);
}

void derive(Answer *answer, Topic topic, const char *metric, const char *unit, Better better,
            double value)
{
    if (isfinite(value))
        json_array_append_new(
            answer->figures,
            json_pack("{s:s, s:{s:s}, s:s, s:s, s:s, s:f}", "benchmark", topic.benchmark, "params",
                      topic.key, topic.value, "metric", metric, "unit", unit, "better",
                      better_name(better), "value",
                      g_str_equal(unit, "B") ? round(value) : figure_round(value)));
}
