#include "analysis/report/answer.h"

#include "base/statistics.h"

#include <string.h>

Answer *answer_new(const Subject *subject, AskFunction ask)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) cite_names = g_hash_table_new(NULL, NULL);
    Answer *answer = g_new(Answer, 1);
    *answer = (Answer){
        .subject = subject,
        .text = g_string_new(NULL),
        .advice = g_string_new(NULL),
        .method = g_string_new(NULL),
        .conclusions = g_array_new(FALSE, FALSE, sizeof(Statement)),
        .evidence = g_array_new(FALSE, FALSE, sizeof(Statement)),
        .cites = g_ptr_array_new(),
        .workings = g_array_new(FALSE, FALSE, sizeof(Working)),
        .derived = g_array_new(FALSE, FALSE, sizeof(DerivedFigure)),
        .missing = g_ptr_array_new(),
        .kept = g_string_chunk_new(1024),
        .arena = arena,
        .cite_names = cite_names,
    };
    ask(answer);
    answer->arena = NULL;
    answer->cite_names = NULL;
    return answer;
}

void answer_free(Answer *answer)
{
    g_string_free(answer->text, TRUE);
    g_string_free(answer->advice, TRUE);
    g_string_free(answer->method, TRUE);
    g_array_unref(answer->conclusions);
    g_array_unref(answer->evidence);
    g_ptr_array_unref(answer->cites);
    g_array_unref(answer->workings);
    g_array_unref(answer->derived);
    g_ptr_array_unref(answer->missing);
    g_string_chunk_free(answer->kept);
    g_free(answer);
}

gboolean *answer_quoted_cites(const Answer *answer)
{
    gboolean *quoted = g_new0(gboolean, answer->cites->len);
    for (guint i = 0; i < answer->workings->len; i++) {
        const Working *working = &g_array_index(answer->workings, Working, i);
        if (!working->quoted)
            continue;
        for (const char *name = strchr(working->formula, 'c'); name; name = strchr(name + 1, 'c'))
            if (g_ascii_isdigit(name[1]))
                quoted[g_ascii_strtoull(name + 1, NULL, 10)] = TRUE;
    }
    return quoted;
}

const Statement *statement_find(const GArray *statements, const char *label)
{
    for (guint i = 0; i < statements->len; i++)
        if (g_str_equal(g_array_index(statements, Statement, i).label, label))
            return &g_array_index(statements, Statement, i);
    return NULL;
}

static gboolean meets(Fields params, const char *condition)
{
    const char *wanted = strchr(condition, '=') + 1;
    g_autofree char *name = g_strndup(condition, wanted - 1 - condition);
    const Pb__Field *param = fields_find(params, name);
    if (field_string(param))
        return g_str_equal(field_string(param), wanted);
    return field_number(param) == g_ascii_strtod(wanted, NULL);
}

const Observation **figures_where(Answer *answer, SeriesName series, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    g_auto(GStrv) conditions = g_strsplit(text, " ", -1);
    const GPtrArray *all = g_hash_table_lookup(answer->subject->by_benchmark, series.benchmark);
    gsize total = all ? all->len : 0, count = 0;
    const Observation **found = arena_alloc(answer->arena, (total + 1) * sizeof(Observation *));
    for (gsize i = 0; i < total; i++) {
        const Observation *figure = all->pdata[i];
        gboolean matches = g_str_equal(figure->metric->name, series.metric);
        for (GStrv condition = conditions; matches && *condition; condition++)
            matches = g_str_equal(*condition, "*") || meets(figure->point->params, *condition);
        if (matches)
            found[count++] = figure;
    }
    return found;
}

Amount cite(Answer *answer, const Observation *figure)
{
    if (!figure)
        return NO_AMOUNT;
    const char *name = g_hash_table_lookup(answer->cite_names, figure);
    if (!name) {
        name = phrase(answer, "c%u", answer->cites->len);
        g_hash_table_insert(answer->cite_names, (gpointer)figure, (gpointer)name);
        g_ptr_array_add(answer->cites, (gpointer)figure);
    }
    return (Amount){figure->value, name};
}

Amount cite_param(Answer *answer, const Observation *figure, const char *name)
{
    if (!figure)
        return NO_AMOUNT;
    return (Amount){figure_param(figure, name),
                    phrase(answer, "%s.%s", cite(answer, figure).formula, name)};
}

const Observation *highest_figure(Answer *answer, SeriesName series, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    const Observation *highest = NULL;
    for (const Observation **figure = figures_where(answer, series, "%s", text); *figure; figure++)
        if (!highest || (*figure)->value > highest->value)
            highest = *figure;
    return highest;
}

Amount measured(Answer *answer, SeriesName series, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    return cite(answer, highest_figure(answer, series, "%s", text));
}

Amount measured_at_level(Answer *answer, const char *level, const char *metric)
{
    return measured(answer, SERIES(answer->subject->method->benchmark, metric), "level=%s", level);
}

void answer_needs(Answer *answer, const char *benchmark)
{
    char *name = g_string_chunk_insert_const(answer->kept, benchmark);
    if (!g_ptr_array_find(answer->missing, name, NULL))
        g_ptr_array_add(answer->missing, name);
}

Amount required(Answer *answer, SeriesName series, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    Amount amount = measured(answer, series, "%s", text);
    if (isnan(amount.value))
        answer_needs(answer, series.benchmark);
    return amount;
}

double largest_param(Answer *answer, SeriesName series, const char *param, const char *where)
{
    double found = 0;
    for (const Observation **figure = figures_where(answer, series, "%s", where); *figure; figure++)
        found = MAX(found, figure_param(*figure, param));
    return found;
}

void sweep_add(GArray *sweep, Step step)
{
    guint place = sweep->len;
    while (place > 0 && g_array_index(sweep, Step, place - 1).x.value > step.x.value)
        place--;
    Step *before = place ? &g_array_index(sweep, Step, place - 1) : NULL;
    if (before && before->x.value == step.x.value)
        before->y = higher(before->y, step.y);
    else
        g_array_insert_val(sweep, place, step);
}

GArray *sweep_along(Answer *answer, SeriesName series, const char *param, const char *where, ...)
{
    FORMAT_ARGUMENTS(text, where);
    GArray *sweep = g_array_new(FALSE, FALSE, sizeof(Step));
    for (const Observation **figure = figures_where(answer, series, "%s", text); *figure; figure++)
        sweep_add(sweep, (Step){cite_param(answer, *figure, param), cite(answer, *figure)});
    return sweep;
}

Amount sweep_reaches(Answer *answer, const GArray *sweep, Amount y)
{
    for (guint i = 0; i < sweep->len; i++) {
        Step to = g_array_index(sweep, Step, i);
        if (!(to.y.value >= y.value))
            continue;
        if (i == 0)
            return to.x;
        Step from = g_array_index(sweep, Step, i - 1);
        Amount run = difference(answer, to.x, from.x), rise = difference(answer, to.y, from.y);
        Amount part = quotient(answer, product(answer, run, difference(answer, y, from.y)), rise);
        return sum(answer, from.x, part);
    }
    return NO_AMOUNT;
}

Bracket sweep_bracket(const GArray *sweep, double x)
{
    Bracket bracket = {0};
    for (guint i = 0; i < sweep->len && bracket.above == 0; i++) {
        double step = g_array_index(sweep, Step, i).x.value;
        *(step > x ? &bracket.above : &bracket.below) = step;
    }
    return bracket;
}

Step sweep_peak(const GArray *sweep)
{
    Step peak = {NO_AMOUNT, NO_AMOUNT};
    for (guint i = 0; i < sweep->len; i++)
        if (i == 0 || g_array_index(sweep, Step, i).y.value > peak.y.value)
            peak = g_array_index(sweep, Step, i);
    return peak;
}

Amount sweep_median(Answer *answer, const GArray *sweep, double first, double last)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GString) terms = g_string_new(NULL);
    for (guint i = 0; i < sweep->len; i++) {
        Step step = g_array_index(sweep, Step, i);
        if (step.x.value < first || step.x.value > last)
            continue;
        g_array_append_val(values, step.y.value);
        g_string_append_printf(terms, "%s%s", terms->len ? "," : "", step.y.formula);
    }
    if (values->len == 0)
        return NO_AMOUNT;
    return (Amount){median_of_array(values), phrase(answer, "median(%s)", terms->str)};
}

Amount constant(Answer *answer, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.12g", value);
    return (Amount){value, arena_strdup(answer->arena, text)};
}

Amount quotient(Answer *answer, Amount a, Amount b)
{
    return (Amount){a.value / b.value, phrase(answer, "(%s/%s)", a.formula, b.formula)};
}

Amount product(Answer *answer, Amount a, Amount b)
{
    return (Amount){a.value * b.value, phrase(answer, "(%s*%s)", a.formula, b.formula)};
}

Amount sum(Answer *answer, Amount a, Amount b)
{
    return (Amount){a.value + b.value, phrase(answer, "(%s+%s)", a.formula, b.formula)};
}

Amount difference(Answer *answer, Amount a, Amount b)
{
    return (Amount){a.value - b.value, phrase(answer, "(%s-%s)", a.formula, b.formula)};
}

Amount rounded_up(Answer *answer, Amount a)
{
    return (Amount){ceil(a.value), phrase(answer, "ceil(%s)", a.formula)};
}

Amount higher(Amount a, Amount b)
{
    return isnan(a.value) || b.value > a.value ? b : a;
}

Amount lower(Amount a, Amount b)
{
    return isnan(a.value) || b.value < a.value ? b : a;
}

double figure_param(const Observation *figure, const char *name)
{
    double number = field_number(fields_find(figure->point->params, name));
    return isnan(number) ? 0 : number;
}

double device_property(const Answer *answer, const char *name)
{
    return field_number(fields_find(answer->subject->run->properties, name));
}

int device_arch(const Answer *answer)
{
    const char *arch = answer->subject->run->arch;
    return arch && g_str_has_prefix(arch, "sm_") ? (int)g_ascii_strtoll(arch + 3, NULL, 10) : 0;
}

const char *phrase(Answer *answer, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    return arena_strdup(answer->arena, text);
}

void derive(Answer *answer, Topic topic, const char *metric, const char *unit, Better better,
            double value)
{
    if (!isfinite(value))
        return;
    topic.value = g_string_chunk_insert_const(answer->kept, topic.value);
    DerivedFigure figure = {topic,
                            {g_string_chunk_insert_const(answer->kept, metric), unit, better},
                            g_str_equal(unit, "B") ? round(value) : figure_round(value)};
    g_array_append_val(answer->derived, figure);
}
