#include "analysis/provenance.h"

#include "base/statistics.h"
#include "base/wire.h"

#include <math.h>

typedef enum { PROPERTY, SOFTWARE, THROTTLING, READING, HOST } TraitKind;

typedef struct {
    const char *name;
    TraitKind kind;
    gboolean rolled_out;
    gboolean of_hardware;   /* a baseline keeps what is usual */
    gboolean follows_model; /* goes without saying between different models */
    gsize offset;
    /* A reading differs only by more than this share, or this amount. */
    double min_share, min_amount;
} Trait;

#define OF_RUN(member) #member, SOFTWARE, .offset = offsetof(Run, member)
#define OF_TELEMETRY(member) #member, READING, .offset = offsetof(Telemetry, member)

/* Causes stand before what they bring about. */
static const Trait TRAITS[] = {
    {OF_RUN(model)},
    {OF_RUN(driver), .rolled_out = TRUE},
    {OF_RUN(toolkit), .rolled_out = TRUE},
    {OF_RUN(gpufarm_version), .rolled_out = TRUE},
    {OF_RUN(kernel_hash), .rolled_out = TRUE},
    {"vbios", .rolled_out = TRUE, .follows_model = TRUE},
    {"ecc", .rolled_out = TRUE, .of_hardware = TRUE},
    {"mig", .rolled_out = TRUE},
    {"huge_pages", .rolled_out = TRUE},
    {"power_limit_w", .rolled_out = TRUE, .of_hardware = TRUE},
    {"sm_count", .of_hardware = TRUE, .follows_model = TRUE},
    {"cpus", .follows_model = TRUE},
    {"pcie_generation"},
    {"pcie_lanes", .of_hardware = TRUE},
    {"throttle_reasons", THROTTLING},
    {OF_TELEMETRY(sm_clock_mhz), .of_hardware = TRUE, .min_share = 0.01},
    {OF_TELEMETRY(memory_clock_mhz), .of_hardware = TRUE, .min_share = 0.01},
    {OF_TELEMETRY(temperature_c), .min_amount = 15},
    /* Differs between any two cards, and means something only for one card over time. */
    {"host", HOST, .offset = offsetof(Run, host)},
};
G_STATIC_ASSERT(G_N_ELEMENTS(TRAITS) == PROVENANCE_TRAITS);
enum { MODEL_TRAIT = 0 };

static const TraitValue UNKNOWN = {NULL, NAN};

static gboolean is_known(TraitValue value)
{
    return value.text || !isnan(value.number);
}

static gboolean is_same(TraitValue a, TraitValue b)
{
    if (a.text || b.text)
        return a.text == b.text || g_strcmp0(a.text, b.text) == 0;
    return a.number == b.number;
}

/* An import may say that a figure was throttled, and not why. */
static const char *throttling_of(const Observation *figure)
{
    if (figure->telemetry.throttle_reasons)
        return figure->telemetry.throttle_reasons;
    return figure->flags & FLAG_THROTTLED ? "throttled" : "none";
}

static TraitValue trait_value(const Trait *trait, const Observation *figure)
{
    if (trait->kind == THROTTLING)
        return (TraitValue){throttling_of(figure), NAN};
    if (trait->kind == READING)
        return (TraitValue){NULL, G_STRUCT_MEMBER(float, &figure->telemetry, trait->offset)};
    if (trait->kind != PROPERTY)
        return (TraitValue){G_STRUCT_MEMBER(const char *, figure->run, trait->offset), NAN};
    const Pb__Field *property = fields_find(figure->run->properties, trait->name);
    return (TraitValue){field_string(property), field_number(property)};
}

Provenance provenance_of(const Observation *figure)
{
    Provenance provenance;
    for (int i = 0; i < PROVENANCE_TRAITS; i++)
        provenance.values[i] = trait_value(&TRAITS[i], figure);
    return provenance;
}

/* A figure that stands for so many devices. */
typedef struct {
    const Observation *figure;
    gsize devices;
} WeightedFigure;

/* A fleet has few setups, and looking into each device's would take most of a comparison's time. */
static GArray *sample_devices(const DeviceList *devices, gboolean one_for_each_setup)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(WeightedFigure));
    for (gsize i = 0; i < devices->len; i++) {
        const Observation *newest = device_at(devices, i)->figures[0];
        guint at = one_for_each_setup ? 0 : samples->len;
        while (at < samples->len &&
               g_array_index(samples, WeightedFigure, at).figure->run->setup != newest->run->setup)
            at++;
        if (at == samples->len)
            g_array_append_vals(samples, &(WeightedFigure){newest, 0}, 1);
        g_array_index(samples, WeightedFigure, at).devices++;
    }
    return samples;
}

static TraitValue commonest_value(const Trait *trait, const GArray *samples)
{
    g_autofree TraitValue *values = g_new(TraitValue, samples->len);
    g_autofree gsize *votes = g_new0(gsize, samples->len);
    gsize count = 0, winner = 0;
    for (guint i = 0; i < samples->len; i++) {
        WeightedFigure sample = g_array_index(samples, WeightedFigure, i);
        TraitValue value = trait_value(trait, sample.figure);
        if (!is_known(value))
            continue;
        gsize at = 0;
        while (at < count && !is_same(values[at], value))
            at++;
        count += at == count;
        values[at] = value;
        votes[at] += sample.devices;
    }
    for (gsize at = 1; at < count; at++)
        winner = votes[at] > votes[winner] ? at : winner;
    return count ? values[winner] : UNKNOWN;
}

static TraitValue median_reading(const Trait *trait, const GArray *samples)
{
    g_autofree double *readings = g_new(double, samples->len);
    gsize count = 0;
    for (guint i = 0; i < samples->len; i++) {
        readings[count] =
            trait_value(trait, g_array_index(samples, WeightedFigure, i).figure).number;
        count += !isnan(readings[count]);
    }
    return count ? (TraitValue){NULL, median_of(readings, count)} : UNKNOWN;
}

Provenance provenance_usual(const DeviceList *devices)
{
    g_autoptr(GArray) each = sample_devices(devices, FALSE);
    g_autoptr(GArray) setups = sample_devices(devices, TRUE);
    Provenance usual;
    for (int i = 0; i < PROVENANCE_TRAITS; i++) {
        const Trait *trait = &TRAITS[i];
        if (trait->kind == HOST)
            usual.values[i] = UNKNOWN;
        else if (trait->kind == READING)
            usual.values[i] = median_reading(trait, each);
        else
            usual.values[i] = commonest_value(trait, trait->kind == THROTTLING ? each : setups);
    }
    return usual;
}

static gboolean differs(const Provenance *from, const Provenance *to, int index)
{
    const Trait *trait = &TRAITS[index];
    TraitValue a = from->values[index], b = to->values[index];
    if (!is_known(a) || !is_known(b) || (trait->follows_model && differs(from, to, MODEL_TRAIT)))
        return FALSE;
    if (a.text || b.text)
        return !is_same(a, b);
    return fabs(a.number - b.number) > trait->min_share * fabs(a.number) + trait->min_amount;
}

static char *trait_text(const Provenance *provenance, int index)
{
    enum { HASH_CHARACTERS = 8 };
    TraitValue value = provenance->values[index];
    if (!value.text)
        return g_strdup_printf(TRAITS[index].kind == READING ? "%.0f" : "%g", value.number);
    gboolean is_long_hash = g_str_has_suffix(TRAITS[index].name, "_hash") &&
                            g_utf8_strlen(value.text, -1) > HASH_CHARACTERS;
    return is_long_hash ? g_utf8_substring(value.text, 0, HASH_CHARACTERS) : g_strdup(value.text);
}

static char *describe(const Provenance *first, const Provenance *second, const char *except,
                      const char *between, const char *after)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < PROVENANCE_TRAITS; i++) {
        if (!differs(first, second, i) || g_strcmp0(TRAITS[i].name, except) == 0)
            continue;
        g_autofree char *a = trait_text(first, i);
        g_autofree char *b = trait_text(second, i);
        g_string_append_printf(text, "%s%s %s%s%s%s", text->len ? "; " : "", TRAITS[i].name, a,
                               between, b, after);
    }
    return g_string_free(text, text->len == 0);
}

char *provenance_changes(const Provenance *from, const Provenance *to, const char *except)
{
    return describe(from, to, except, " -> ", "");
}

char *provenance_unlike_peers(const Provenance *own, const Provenance *peers)
{
    return describe(own, peers, NULL, " (peers ", ")");
}

Fields provenance_hardware(const Provenance *provenance, Arena *arena)
{
    Fields fields = {arena_alloc(arena, PROVENANCE_TRAITS * sizeof(Pb__Field *))};
    for (int i = 0; i < PROVENANCE_TRAITS; i++) {
        TraitValue value = provenance->values[i];
        if (TRAITS[i].of_hardware && is_known(value))
            fields.items[fields.count++] =
                value.text ? field_new_text(arena, TRAITS[i].name, value.text)
                           : field_new_real(arena, TRAITS[i].name, value.number);
    }
    return fields;
}

char *provenance_unlike_usual(const Provenance *own, Fields hardware, const char *except)
{
    Provenance usual;
    for (int i = 0; i < PROVENANCE_TRAITS; i++) {
        const Pb__Field *field = fields_find(hardware, TRAITS[i].name);
        usual.values[i] = (TraitValue){field_string(field), field_number(field)};
    }
    return describe(own, &usual, except, " (usually ", ")");
}

char *provenance_main_change(const Provenance *from, const Provenance *to, gboolean *rolled_out)
{
    for (int i = 0; i < PROVENANCE_TRAITS; i++) {
        if (!differs(from, to, i))
            continue;
        g_autofree char *value = TRAITS[i].kind == READING ? NULL : trait_text(to, i);
        *rolled_out = TRAITS[i].rolled_out;
        return g_strjoin(" ", TRAITS[i].name, value, NULL);
    }
    return NULL;
}
