#include "base/error.h"
#include "kernels/harness/trial_state.h"

#include <math.h>

static gboolean read_param(const Param *param, const Pb__Field *field, gint64 *value)
{
    if (!param->choices) {
        *value = field->integer;
        return field->value_case == PB__FIELD__VALUE_INTEGER && *value >= param->min &&
               *value <= param->max && *value % MAX(param->step, 1) == 0 &&
               (!param->power_of_two || (*value & (*value - 1)) == 0);
    }
    for (*value = 0; field->value_case == PB__FIELD__VALUE_TEXT && param->choices[*value]; ++*value)
        if (g_str_equal(param->choices[*value], field->text))
            return TRUE;
    return FALSE;
}

static gboolean check_kernel_point(Trial *trial, const Pb__Point *point, GError **error)
{
    const Pb__Kernel *kernel = trial->benchmark->kernel;
    gboolean fits = point->n_params == kernel->n_params;
    for (gsize i = 0; fits && i < kernel->n_params; i++)
        fits = trial_param_text(trial, kernel->params[i]->name) != NULL;
    return fits || fail(error, ERROR_INPUT, "a point's parameters are not the kernel's");
}

static gboolean read_point(Trial *trial, const Pb__Point *point, GError **error)
{
    const Benchmark *benchmark = trial->benchmark;
    for (gsize i = 0; i < point->n_params; i++)
        if (!benchmark_param(benchmark, point->params[i]->name))
            return fail(error, ERROR_INPUT, "%s has no parameter '%s' in this version of gpufarm",
                        benchmark->name, point->params[i]->name);

    /* A tool's command is made of the fields, so each must be one that was checked. */
    g_autofree const char **names = benchmark_param_names(benchmark);
    if (point->n_params > g_strv_length((GStrv)names))
        return fail(error, ERROR_INPUT, "%s: a parameter is given twice", benchmark->name);

    /* A point that passes has as many fields as the benchmark has parameters. */
    trial->params = arena_alloc(trial->arena, point->n_params * sizeof(gint64));
    for (gsize p = 0; benchmark->params[p].name; p++) {
        const Param *param = &benchmark->params[p];
        gsize i = 0;
        while (i < point->n_params && !g_str_equal(point->params[i]->name, param->name))
            i++;
        if (i == point->n_params || !read_param(param, point->params[i], &trial->params[p]))
            return fail(error, ERROR_INPUT, "%s: %s is missing or out of range", benchmark->name,
                        param->name);
    }
    return TRUE;
}

Trial *trial_new(Arena *arena, const Benchmark *benchmark, const Pb__Point *point, double precision,
                 GError **error)
{
    Trial *trial = arena_alloc(arena, sizeof *trial);
    *trial = (Trial){.arena = arena, .benchmark = benchmark, .precision = precision, .repeats = 1};
    gsize metrics = 0;
    while (benchmark->metrics[metrics].name)
        metrics++;
    trial->samples = arena_alloc(arena, metrics * sizeof(Samples));

    Pb__Result *result = trial->result = wire_new(arena, &pb__result__descriptor);
    result->benchmark = (char *)benchmark->name;
    result->version = (char *)benchmark->version;
    result->params = point->params;
    result->n_params = point->n_params;
    result->status = PB__RESULT__STATUS__MEASURED;
    return (benchmark->kernel ? check_kernel_point : read_point)(trial, point, error) ? trial
                                                                                      : NULL;
}

gint64 trial_param(const Trial *trial, const char *name)
{
    const Param *param = benchmark_param(trial->benchmark, name);
    if (!param)
        g_error("%s declares no parameter %s", trial->benchmark->name, name);
    return trial->params[param - trial->benchmark->params];
}

const char *trial_choice(const Trial *trial, const char *name)
{
    gint64 index = trial_param(trial, name);
    return benchmark_param(trial->benchmark, name)->choices[index];
}

Fields trial_params(const Trial *trial)
{
    return FIELDS_OF(trial->result, params);
}

const char *trial_param_text(const Trial *trial, const char *name)
{
    for (gsize i = 0; i < trial->result->n_params; i++) {
        const Pb__Field *field = trial->result->params[i];
        if (g_str_equal(field->name, name) && field->value_case == PB__FIELD__VALUE_TEXT)
            return field->text;
        if (g_str_equal(field->name, name) && field->value_case == PB__FIELD__VALUE_INTEGER)
            return arena_adopt(trial->arena, g_strdup_printf("%" G_GINT64_FORMAT, field->integer));
    }
    return NULL;
}

gboolean trial_ok(const Trial *trial)
{
    return trial->result->status == PB__RESULT__STATUS__MEASURED;
}

G_GNUC_PRINTF(3, 0)
static void set_outcome(Trial *trial, Pb__Result__Status status, const char *format, va_list args)
{
    if (!trial_ok(trial))
        return;
    g_autofree char *reason = g_strdup_vprintf(format, args);
    trial->result->status = status;
    trial->result->reason = wire_text(trial->arena, reason);
}

void trial_unsupported(Trial *trial, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_outcome(trial, PB__RESULT__STATUS__UNSUPPORTED, format, args);
    va_end(args);
}

void trial_fail(Trial *trial, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_outcome(trial, PB__RESULT__STATUS__FAILED, format, args);
    va_end(args);
}

void trial_refuse(Trial *trial, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    trial->refused |= trial_ok(trial);
    set_outcome(trial, PB__RESULT__STATUS__FAILED, format, args);
    va_end(args);
}

void trial_prefix_reason(Trial *trial, const char *prefix)
{
    if (trial_ok(trial))
        return;
    g_autofree char *reason = g_strconcat(prefix, trial->result->reason, NULL);
    trial->result->reason = wire_text(trial->arena, reason);
}

const char *trial_refusal(const Trial *trial)
{
    return trial->refused ? trial->result->reason : NULL;
}

void trial_warn(Trial *trial, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!trial->result->reason)
        set_outcome(trial, PB__RESULT__STATUS__MEASURED, format, args);
    va_end(args);
}

void trial_check(Trial *trial, const char *what, guint64 got, guint64 expected)
{
    trial->checked = TRUE;
    if (got != expected)
        trial_fail(trial,
                   "wrong output: %s is %#" G_GINT64_MODIFIER "x, not %#" G_GINT64_MODIFIER "x",
                   what, got, expected);
}

gpointer trial_scratch(Trial *trial, gsize size)
{
    return arena_alloc(trial->arena, size);
}

/* A fact is changed in place, since a load may give it anew with each launch, for days. */
static Pb__Field *fact_named(Trial *trial, const char *name)
{
    Pb__Result *result = trial->result;
    for (gsize i = 0; i < result->n_facts; i++)
        if (g_str_equal(result->facts[i]->name, name))
            return result->facts[i];
    Pb__Field *fact = field_new_integer(trial->arena, name, 0);
    ARENA_APPEND(trial->arena, result, facts, fact);
    return fact;
}

void trial_fact(Trial *trial, const char *name, double value)
{
    if (!isfinite(value))
        return;
    Pb__Field *fact = fact_named(trial, name);
    if (value == round(value)) {
        fact->value_case = PB__FIELD__VALUE_INTEGER;
        fact->integer = llround(value);
    } else {
        fact->value_case = PB__FIELD__VALUE_REAL;
        fact->real = figure_round(value);
    }
}

void trial_fact_text(Trial *trial, const char *name, const char *value)
{
    Pb__Field *fact = fact_named(trial, name);
    fact->value_case = PB__FIELD__VALUE_TEXT;
    fact->text = arena_strdup(trial->arena, value);
}

static Samples *samples_of(const Trial *trial, const char *metric)
{
    for (gsize m = 0; trial->benchmark->metrics[m].name; m++)
        if (g_str_equal(trial->benchmark->metrics[m].name, metric))
            return &trial->samples[m];
    g_error("%s declares no metric %s", trial->benchmark->name, metric);
}

void trial_record(Trial *trial, const char *metric, double value)
{
    Samples *samples = samples_of(trial, metric);
    /* A first round can be shorter than one step of the card's timer, and so give any value. */
    if (!trial_is_warm(trial)) {
        samples->warm_up = isfinite(value) ? figure_round(value) : 0;
        return;
    }
    if (!isfinite(value) || value < 0)
        trial_fail(trial, "a sample of %s came out as %g", metric, value);
    if (samples->count < MAX_SAMPLES)
        samples->values[samples->count++] = figure_round(value);
}

void trial_record_exact(Trial *trial, const char *metric, double value)
{
    *samples_of(trial, metric) = (Samples){{figure_round(value)}, .count = 1, .exact = TRUE};
}

double trial_median(const Trial *trial, const char *metric)
{
    const Samples *samples = samples_of(trial, metric);
    return samples->count ? median_interval(samples->values, samples->count).value : 0;
}

void trial_limit(Trial *trial, const char *metric, double most, const char *limit_name)
{
    Samples *samples = samples_of(trial, metric);
    samples->limit = most;
    samples->limit_name = limit_name;
}

void trial_note_tenants(Trial *trial, Tenants tenants)
{
    if (tenants == TENANTS_PRESENT || trial->tenants == TENANTS_NONE)
        trial->tenants = tenants;
}

void tenants_flag_figure(Arena *arena, Tenants tenants, Pb__Figure *figure)
{
    if (tenants == TENANTS_PRESENT)
        ARENA_APPEND(arena, figure, flags, PB__FIGURE__FLAG__TENANT);
    if (tenants == TENANTS_UNKNOWN)
        ARENA_APPEND(arena, figure, flags, PB__FIGURE__FLAG__TENANTS_UNKNOWN);
}

Tenants trial_tenants(const Trial *trial)
{
    return trial->tenants;
}

gboolean trial_has_tenant(const Trial *trial)
{
    return trial->tenants == TENANTS_PRESENT;
}

static gboolean was_throttled(const Trial *trial, const Pb__Telemetry *telemetry)
{
    const char *reasons = telemetry ? telemetry->throttle_reasons : NULL;
    if (!reasons || g_str_equal(reasons, "none"))
        return FALSE;
    /* A healthy card meets its power cap under a load. */
    return !trial->benchmark->is_load || !g_str_equal(reasons, "power-cap");
}

static void add_figure(Trial *trial, const Metric *metric, Samples *samples, gboolean throttled)
{
    Interval median = median_interval(samples->values, samples->count);
    if (samples->limit > 0 && median.value > samples->limit)
        trial_fail(trial, "%g %s is above %s of %g, so something else was measured", median.value,
                   metric->unit, samples->limit_name, samples->limit);

    Pb__Figure *figure = wire_new(trial->arena, &pb__figure__descriptor);
    figure->metric = (char *)metric->name;
    figure->unit = (char *)metric->unit;
    figure->better = (Pb__Figure__Better)metric->better;
    figure->value = figure_round(median.value);
    figure->low = median.low;
    figure->high = median.high;
    figure->has_low = figure->has_high = !trial->dropped && (samples->count > 1 || !samples->exact);
    figure->samples = samples->values;
    figure->n_samples = samples->exact ? 0 : samples->count;
    if (!is_within(median, 2 * trial->precision) || (trial->dropped && !samples->exact))
        ARENA_APPEND(trial->arena, figure, flags, PB__FIGURE__FLAG__NOISY);
    if (throttled)
        ARENA_APPEND(trial->arena, figure, flags, PB__FIGURE__FLAG__THROTTLED);
    tenants_flag_figure(trial->arena, trial->tenants, figure);
    if (trial->result->reason)
        ARENA_APPEND(trial->arena, figure, flags, PB__FIGURE__FLAG__DOUBTFUL);
    ARENA_APPEND(trial->arena, trial->result, figures, figure);
}

Pb__Result *trial_conclude(Trial *trial, Pb__Telemetry *telemetry)
{
    Pb__Result *result = trial->result;
    gboolean throttled = was_throttled(trial, telemetry);
    if (trial->interrupted)
        trial_fail(trial, "the load gave way to another process after %.0f s",
                   (double)(g_get_monotonic_time() - trial->started_us) / 1e6);
    for (gsize m = 0; trial->benchmark->metrics[m].name; m++)
        if (trial->samples[m].count > 0)
            add_figure(trial, &trial->benchmark->metrics[m], &trial->samples[m], throttled);
    /* Nobody but its author knows what a user's kernel or a tool should give. */
    if (!trial->checked && !trial->benchmark->kernel && !trial->benchmark->tool)
        trial_fail(trial, "the benchmark checked nothing");
    if (result->n_figures == 0)
        trial_fail(trial, "the benchmark gave no sample");
    if (!trial_ok(trial))
        result->n_figures = 0;
    if (trial->tenants == TENANTS_UNKNOWN)
        trial_fact_text(trial, "tenants", "unknown");
    result->telemetry = telemetry;
    result->time_us = g_get_real_time();
    return result;
}
