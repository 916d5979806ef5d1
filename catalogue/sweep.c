#include "catalogue/sweep.h"

#include "base/compare.h"
#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static gint64 round_to_allowed(const Param *param, double value)
{
    if (param->power_of_two)
        return (gint64)exp2(round(log2(value)));
    gint64 step = MAX(param->step, 1);
    return llround(value / (double)step) * step;
}

static gboolean parse_number(const Param *param, const char *text, gint64 *value, GError **error)
{
    if (!quantity_parse(text, param->unit, value, error))
        return FALSE;
    if (*value >= param->min && *value <= param->max &&
        (!param->power_of_two || round_to_allowed(param, (double)*value) == *value))
        return TRUE;
    g_autofree char *range = param_describe_range(param);
    return fail(error, ERROR_INPUT, "%.80s is out of range; it takes %s", text, range);
}

static gboolean append_value(GArray *values, gint64 value, GError **error)
{
    g_array_append_val(values, value);
    return values->len <= MAX_POINTS ||
           fail(error, ERROR_TOO_LARGE, "more than the limit of %d points", MAX_POINTS);
}

typedef struct {
    gint64 first, last;
    gint64 step;   /* of A..B+step */
    double factor; /* of A..B*factor; otherwise 0 */
} Range;

static gboolean parse_progression(const Param *param, char sign, const char *amount, Range *range,
                                  GError **error)
{
    if (sign == '+')
        return quantity_parse(amount, param->unit, &range->step, error) &&
               (range->step > 0 || fail(error, ERROR_INPUT, "the step must be above 0"));
    char *end;
    range->factor = g_ascii_strtod(amount, &end);
    if (*end || !isfinite(range->factor) || range->factor <= 1)
        return fail(error, ERROR_INPUT, "the factor '%.80s' should be a number above 1", amount);
    return range->first > 0 ||
           fail(error, ERROR_INPUT, "a range that multiplies cannot start at 0");
}

/* Cuts `text` up in place. */
static gboolean parse_range(const Param *param, char *text, Range *range, GError **error)
{
    char *dots = strstr(text, "..");
    char *sign = strpbrk(dots, "*+");
    if (!sign)
        return fail(error, ERROR_INPUT, "the range '%.80s' should end in *factor or +step", text);
    char sign_read = *sign;
    *dots = *sign = '\0';
    if (!parse_number(param, g_strstrip(text), &range->first, error) ||
        !parse_number(param, g_strstrip(dots + 2), &range->last, error))
        return FALSE;
    if (range->first > range->last)
        return fail(error, ERROR_INPUT, "the range runs backwards; put the smaller end first");
    return parse_progression(param, sign_read, g_strstrip(sign + 1), range, error);
}

static gboolean append_range(const Param *param, const Range *range, GArray *values, GError **error)
{
    /* Lets a factor such as 1.41421, short of the root it stands for, still land on the end. */
    const double slack = 1e-4;
    double first = (double)range->first, last = (double)range->last;
    for (int i = 0;; i++) {
        double value = first + i * (double)range->step;
        if (range->factor > 0) {
            value = first * pow(range->factor, i);
            value = fabs(value / last - 1) < MIN(slack, (range->factor - 1) / 2) ? last : value;
        }
        if (value > last)
            return TRUE;
        if (!append_value(values, round_to_allowed(param, value), error))
            return FALSE;
    }
}

static gboolean append_term(const Param *param, char *term, GArray *values, GError **error)
{
    if (param->choices) {
        int index = text_lookup("value", term, param->choices, error);
        return index >= 0 && append_value(values, index, error);
    }
    if (strstr(term, "..")) {
        Range range = {0};
        return parse_range(param, term, &range, error) &&
               append_range(param, &range, values, error);
    }
    gint64 value;
    return parse_number(param, term, &value, error) &&
           append_value(values, round_to_allowed(param, (double)value), error);
}

gboolean sweep_parse(const Param *param, const char *text, GArray *values, GError **error)
{
    g_auto(GStrv) terms = g_strsplit(text, ",", -1);
    if (!*terms)
        return fail(error, ERROR_INPUT, "%s lacks a value", param->name);
    for (char **term = terms; *term; term++)
        if (!append_term(param, g_strstrip(*term), values, error))
            return fail_in(error, "%s", param->name);
    return TRUE;
}

static int compare_values(gconstpointer a, gconstpointer b)
{
    return COMPARE(*(const gint64 *)a, *(const gint64 *)b);
}

void sweep_normalise(GArray *values)
{
    g_array_sort(values, compare_values);
    gint64 *sorted = &g_array_index(values, gint64, 0);
    guint kept = 0;
    for (guint i = 0; i < values->len; i++)
        if (kept == 0 || sorted[i] != sorted[kept - 1])
            sorted[kept++] = sorted[i];
    g_array_set_size(values, kept);
}
