/* The JSON of mt4g. It has no curve: the tool finds each level's latency and size itself. */
#include "base/error.h"
#include "base/units.h"
#include "formats/tools/scan.h"

/* mt4g does not use a size of its own that has this confidence or less. */
static const double LEAST_CONFIDENCE = 0.5;
static const double LARGEST_NUMBER = 1e15;

typedef struct {
    const char *level, *key, *inner_key;
} Place;

static const Place PLACES[] = {
    {"L1", "l1"},
    {"L2", "l2"},
    {"L3", "l3"},
    {"DRAM", "main"},
    {"shared", "shared"},
    {"constant-L1", "constant", "l1"},
    {"constant-L1.5", "constant", "l1.5"},
    {"read-only", "readOnly"},
    {"texture", "texture"},
    {"scalar-L1", "scalarL1"},
};

typedef struct {
    const char *key, *member, *unit; /* as mt4g has them */
    const char *metric, *our_unit, *better;
    double factor;
} Quantity;

/* Of two for one metric, the first that a level has is taken. A segment is the part of a split L2
 * that has the latency. */
static const Quantity QUANTITIES[] = {
    {"latency", "p50", "cycles", "cycles", "cycles", "lower", 1},
    {"segmentSize", "size", "bytes", "size", "B", "higher", 1},
    {"size", "size", "bytes", "size", "B", "higher", 1},
    {"readBandwidth", "value", "GiB/s", "read", "GB/s", "higher", GiB / 1e9},
    {"writeBandwidth", "value", "GiB/s", "write", "GB/s", "higher", GiB / 1e9},
};

/* Gives 0 for what the tool did not measure, or does not trust. */
static gboolean read_quantity(const json_t *level, const Quantity *quantity, double *value,
                              GError **error)
{
    const json_t *entry = json_object_get(level, quantity->key);
    const json_t *confidence = json_object_get(entry, "confidence");
    *value = 0;
    if (!entry || json_is_null(entry))
        return TRUE;
    if (confidence && json_number_value(confidence) <= LEAST_CONFIDENCE)
        return TRUE;
    if (g_strcmp0(json_text_at(entry, "unit"), quantity->unit) != 0)
        return fail(error, ERROR_INPUT, "%s: the unit should be '%s'", quantity->key,
                    quantity->unit);
    /* What the driver says, and the tool did not measure, is a `value`. */
    const char *member = json_object_get(entry, "value") ? "value" : quantity->member;
    const json_t *number = json_object_get(entry, member);
    *value = json_number_value(number);
    if (!json_is_number(number) || *value < 0 || *value >= LARGEST_NUMBER)
        return fail(error, ERROR_INPUT, "%s: %s should be a number from 0 to 10^15", quantity->key,
                    member);
    if (quantity->factor != 1)
        *value = figure_round(*value * quantity->factor);
    return TRUE;
}

static gboolean read_level(const json_t *level, const char *name, Pb__Run *run,
                           ToolResults *results, GError **error)
{
    g_autoptr(json_t) figures = json_array();
    const char *taken = NULL;
    for (const Quantity *next = QUANTITIES; next < QUANTITIES + G_N_ELEMENTS(QUANTITIES); next++) {
        double value;
        if (!read_quantity(level, next, &value, error))
            return FALSE;
        if (value == 0 || g_strcmp0(taken, next->metric) == 0)
            continue;
        json_array_append_new(figures,
                              figure_json(next->metric, next->our_unit, next->better, value));
        taken = next->metric;
    }
    if (!taken)
        return TRUE;
    json_t *result = json_pack("{s:s, s:s, s:{s:s}, s:O}", "benchmark", "mt4g.levels", "version",
                               "median", "params", "level", name, "figures", figures);
    return tool_results_add(results, run, result, error);
}

static json_t *device_of(const json_t *general)
{
    json_t *device =
        json_pack("{s:s, s:s*}", "kind", "gpu", "model", json_text_at(general, "name"));
    const json_t *capability = json_object_get(general, "computeCapability");
    /* AMD's cards report one too. */
    if (capability && g_strcmp0(json_text_at(general, "vendor"), "NVIDIA") == 0)
        json_put(device, "arch",
                 json_sprintf("sm_%" G_GINT64_FORMAT "%" G_GINT64_FORMAT,
                              json_integer_at(capability, "major"),
                              json_integer_at(capability, "minor")));
    return device;
}

static gboolean read_time(const json_t *meta, ToolResults *results, GError **error)
{
    const char *stamp = json_text_at(meta, "timestamp");
    if (!stamp)
        return TRUE;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(stamp, utc);
    if (!time)
        return fail(error, ERROR_INPUT, "meta.timestamp: '%.80s' is not an ISO 8601 time", stamp);
    results->time_us = g_date_time_to_unix(time) * G_USEC_PER_SEC;
    return TRUE;
}

static gboolean recognises(const char *text)
{
    return scan_has(text, "\"general\"\\s*:") && scan_has(text, "\"memory\"\\s*:");
}

static gboolean read_levels(const char *text, ToolResults *results, GError **error)
{
    g_autoptr(json_t) document = scan_document(text, "general", results, error);
    if (!document)
        return FALSE;
    if (!read_time(json_object_get(document, "meta"), results, error))
        return FALSE;
    if (!tool_results_check_gpu_count(results, 1, error))
        return FALSE;
    json_t *device = device_of(json_object_get(document, "general"));
    Pb__Run *run = tool_results_add_run(results, 0, NULL, device, error);
    if (!run)
        return FALSE;
    for (const Place *place = PLACES; place < PLACES + G_N_ELEMENTS(PLACES); place++) {
        const json_t *level = json_object_get(json_object_get(document, "memory"), place->key);
        if (place->inner_key)
            level = json_object_get(level, place->inner_key);
        if (!read_level(level, place->level, run, results, error))
            return fail_in(error, "memory.%s%s%s", place->key, place->inner_key ? "." : "",
                           place->inner_key ? place->inner_key : "");
    }
    return TRUE;
}

const Reader mt4g_reader = {
    .name = "mt4g",
    .reads = "mt4g's JSON",
    .recognises = recognises,
    .read = read_levels,
};
