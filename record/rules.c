#include "record/rules.h"

#include "base/error.h"
#include "base/marks.h"
#include "catalogue/code.h"
#include "catalogue/user_kernel.h"
#include "record/observation.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Names and parameters are index keys, and PostgreSQL bounds the size of those. */
enum { MAX_NAME_BYTES = 200, MAX_PARAMS_BYTES = 1024, MAX_SAMPLES = 10000 };
enum { MAX_READINGS = 256, MAX_READING_BYTES = 500 };
static const gint64 MAX_AHEAD_US = G_TIME_SPAN_MINUTE; /* for clocks that differ a little */
static const gint64 YEAR_2000_US = 946684800 * (gint64)G_USEC_PER_SEC;
static const gint64 YEAR_2200_US = 7258118400 * (gint64)G_USEC_PER_SEC;

static gboolean check_name(const char *key, const char *name, GError **error)
{
    return (*name && strlen(name) <= MAX_NAME_BYTES) ||
           fail(error, ERROR_INPUT, "%s: should be 1 to %d bytes long", key, MAX_NAME_BYTES);
}

gboolean record_time_is_plausible(gint64 time_us)
{
    return time_us >= YEAR_2000_US && time_us < YEAR_2200_US;
}

/* A result from the future would be "the latest" until then, and hide all that is measured
 * meanwhile. */
static gboolean check_time(gint64 time_us, GError **error)
{
    if (!record_time_is_plausible(time_us))
        return fail(error, ERROR_INPUT,
                    "time_us: should be microseconds since 1970, for a year from 2000 to 2199");
    gint64 now_us = g_get_real_time();
    if (time_us <= now_us + MAX_AHEAD_US)
        return TRUE;
    g_autofree char *time = time_format(time_us), *now = time_format(now_us);
    return fail(error, ERROR_INPUT,
                "the time %s is in the future: it is now %s. Correct it if the clock of the host "
                "that measured was wrong, or give its offset if it is not in UTC",
                time, now);
}

/* Any that a clock can show, however wrong. Linux counts up to the year 2262. */
static gboolean check_clock_reading(gint64 time_us, GError **error)
{
    if (time_us > 0 && time_us <= G_MAXINT64 / 1000)
        return TRUE;
    return fail(error, ERROR_INPUT, "time_us: should be microseconds since 1970");
}

/* Agents run what is stored under a hash, so a file must not be able to choose it. */
static gboolean check_kernel(const Pb__Run *run, GError **error)
{
    if (!kernel_check(run->kernel, error))
        return FALSE;
    g_autofree char *hash = kernel_hash(run->kernel);
    return g_strcmp0(hash, run->kernel_hash) == 0 ||
           fail(error, ERROR_INPUT, "kernel_hash is not the hash of the run's kernel");
}

static gboolean check_readings(Fields readings, GError **error)
{
    if (readings.count > MAX_READINGS)
        return fail(error, ERROR_INPUT, "%zu readings are more than the limit of %d",
                    readings.count, MAX_READINGS);
    for (gsize i = 0; i < readings.count; i++) {
        const char *name = readings.items[i]->name, *text = field_string(readings.items[i]);
        if (!check_name("a reading's name", name, error))
            return FALSE;
        if (text && strlen(text) > MAX_READING_BYTES)
            return fail(error, ERROR_INPUT, "the reading '%s' is longer than %d bytes", name,
                        MAX_READING_BYTES);
    }
    return TRUE;
}

static gboolean check_run(const Pb__Run *run, GError **error)
{
    if (!g_uuid_string_is_valid(run->id))
        return fail(error, ERROR_INPUT, "the run's id '%.80s' is not a UUID", run->id);
    if (!check_name("uuid", run->device->uuid, error))
        return FALSE;
    if (!check_name("model", run->device->model, error))
        return FALSE;
    if (!marks_check(MARK_TAG, FIELDS_OF(run, tags), error))
        return FALSE;
    if (!marks_check(MARK_LABEL, FIELDS_OF(run, labels), error))
        return FALSE;
    if (run->readings && !check_readings(FIELDS_OF(run->readings, start), error))
        return FALSE;
    if (run->readings && !check_readings(FIELDS_OF(run->readings, end), error))
        return FALSE;
    return !run->kernel || check_kernel(run, error);
}

/* Samples and readings are kept in four bytes. */
static gboolean fits_real(double value)
{
    return value == 0 || (fabs(value) >= FLT_MIN && fabs(value) <= FLT_MAX);
}

static gboolean check_telemetry(const Pb__Telemetry *sensed, GError **error)
{
    return !sensed ||
           (fits_real(sensed->sm_clock_mhz) && fits_real(sensed->memory_clock_mhz) &&
            fits_real(sensed->temperature_c) && fits_real(sensed->power_w)) ||
           fail(error, ERROR_INPUT, "telemetry: a reading is out of range");
}

static gboolean check_figure(const Pb__Figure *figure, GError **error)
{
    if (!check_name("metric", figure->metric, error) || !check_name("unit", figure->unit, error))
        return FALSE;
    if (figure->has_low != figure->has_high ||
        (figure->has_low && !(figure->low <= figure->value && figure->value <= figure->high)))
        return fail(error, ERROR_INPUT, "%s: low and high should enclose the value",
                    figure->metric);
    if (figure->n_samples > MAX_SAMPLES)
        return fail(error, ERROR_INPUT, "%s: more than %d samples", figure->metric, MAX_SAMPLES);
    for (gsize i = 0; i < figure->n_samples; i++)
        if (!fits_real(figure->samples[i]))
            return fail(error, ERROR_INPUT, "%s: a sample is out of range", figure->metric);
    return TRUE;
}

static const Metric *own_metrics(const Pb__Result *result)
{
    const Benchmark *known = catalogue_get(result->benchmark);
    if (known && g_str_equal(known->version, result->version))
        return known->metrics;
    return g_str_has_prefix(result->benchmark, KERNEL_OFFER ".") ? KERNEL_METRICS : NULL;
}

/* A series keeps the unit of its first figure, so one wrong import would shut out all the farm's
 * own results for that point. */
static gboolean check_unit(const Pb__Result *result, const Pb__Figure *figure, GError **error)
{
    for (const Metric *metric = own_metrics(result); metric && metric->name; metric++)
        if (g_str_equal(metric->name, figure->metric) && !g_str_equal(metric->unit, figure->unit))
            return fail(error, ERROR_INPUT, "%s of %s is measured in '%s', not in '%s'",
                        metric->name, result->benchmark, metric->unit, figure->unit);
    return TRUE;
}

/* So that no published figure is ever in a series with a measured one, or loses its flag. */
static gboolean check_published(const Pb__Result *result, const Pb__Figure *figure, GError **error)
{
    gboolean is_flagged = (flags_of_figure(figure) & FLAG_PUBLISHED) != 0;
    if (is_flagged == g_str_has_prefix(result->benchmark, PUBLISHED_PREFIX))
        return TRUE;
    return fail(error, ERROR_INPUT,
                "the flag 'published' and a benchmark whose name starts with '%s' go together",
                PUBLISHED_PREFIX);
}

static gboolean check_figures(const Pb__Result *result, GError **error)
{
    g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < result->n_figures; i++) {
        if (!check_figure(result->figures[i], error) ||
            !check_unit(result, result->figures[i], error))
            return FALSE;
        if (!check_published(result, result->figures[i], error))
            return FALSE;
        if (!g_hash_table_add(metrics, result->figures[i]->metric))
            return fail(error, ERROR_INPUT, "the metric '%s' is given twice",
                        result->figures[i]->metric);
    }
    return TRUE;
}

static gboolean check_code(const Pb__Result *result, GError **error)
{
    if (result->code->cubin.len > CODE_MAX_BYTES || result->code->n_log > CODE_MAX_LOG_LINES)
        return fail(error, ERROR_INPUT, "code: larger than 8 MiB, or %d lines of log",
                    CODE_MAX_LOG_LINES);
    g_autofree char *id = code_id(result->code);
    return g_strcmp0(id, code_id_of(result)) == 0 ||
           fail(error, ERROR_INPUT, "the fact 'code' is not the hash of the result's code");
}

static gboolean check_result(const Pb__Result *result, GError **error)
{
    gboolean measured = result->status == PB__RESULT__STATUS__MEASURED;
    if (measured != (result->n_figures > 0))
        return fail(error, ERROR_INPUT, "a result has figures if, and only if, it is 'measured'");
    if (!measured && !result->reason)
        return fail(error, ERROR_INPUT, "a result that is not 'measured' needs a reason");
    gsize params_size = 0;
    for (gsize i = 0; i < result->n_params; i++)
        params_size += pb__field__get_packed_size(result->params[i]);
    if (params_size > MAX_PARAMS_BYTES)
        return fail(error, ERROR_INPUT, "params: larger than %d bytes", MAX_PARAMS_BYTES);
    if (!check_name("benchmark", result->benchmark, error))
        return FALSE;
    if (!check_name("version", result->version, error))
        return FALSE;
    if (!check_telemetry(result->telemetry, error))
        return FALSE;
    if (result->code && !check_code(result, error))
        return FALSE;
    return check_figures(result, error);
}

gboolean record_check_run(const Pb__Run *run, GError **error)
{
    return check_run(run, error) && check_time(run->time_us, error);
}

gboolean record_check_result(const Pb__Result *result, GError **error)
{
    return check_result(result, error) && check_time(result->time_us, error);
}

gboolean record_check_reported(const Pb__Run *run, Pb__Result *const *results, gsize count,
                               GError **error)
{
    if (!check_run(run, error) || !check_clock_reading(run->time_us, error))
        return FALSE;
    for (gsize i = 0; i < count; i++)
        if (!check_result(results[i], error) || !check_clock_reading(results[i]->time_us, error))
            return FALSE;
    return TRUE;
}

gboolean record_has_end_readings(const Pb__Run *run)
{
    return run->readings && run->readings->n_end > 0;
}

gboolean record_had_tenant(const Pb__Result *result)
{
    for (gsize i = 0; i < result->n_figures; i++)
        if (flags_of_figure(result->figures[i]) & FLAG_TENANT)
            return TRUE;
    return FALSE;
}
