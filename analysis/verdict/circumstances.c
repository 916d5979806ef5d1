#include "analysis/verdict/circumstances.h"

#include "analysis/statistics.h"

#include <math.h>

typedef struct {
    const char *name;
    gboolean deliberate;
    gboolean of_model; /* goes without saying between different models */
    /* A reading differs only by more than this share, or this amount. */
    double least_share, least_amount;
} Trait;

/* Causes stand before what they bring about. */
static const Trait TRAITS[] = {
    {"model"},
    {"driver", .deliberate = TRUE},
    {"toolkit", .deliberate = TRUE},
    {"gpufarm_version", .deliberate = TRUE},
    {"kernel_hash", .deliberate = TRUE},
    {"vbios", .deliberate = TRUE, .of_model = TRUE},
    {"ecc", .deliberate = TRUE},
    {"mig", .deliberate = TRUE},
    {"huge_pages", .deliberate = TRUE},
    {"power_limit_w", .deliberate = TRUE},
    {"sm_count", .of_model = TRUE},
    {"cpus", .of_model = TRUE},
    {"pcie_generation"},
    {"pcie_lanes"},
    {"throttle_reasons"},
    {"sm_clock_mhz", .least_share = 0.01},
    {"memory_clock_mhz", .least_share = 0.01},
    {"temperature_c", .least_amount = 15},
};

/* Differs between any two cards, and means something only for one card over time. */
static const Trait HOST = {"host"};

static gboolean is_reading(const Trait *trait)
{
    return trait->least_share > 0 || trait->least_amount > 0;
}

static json_t *trait_of(const json_t *row, const Trait *trait)
{
    return json_object_get(json_object_get(row, "circumstances"), trait->name);
}

static json_t *median_reading(const json_t *rows, const Trait *trait)
{
    g_autofree double *readings = g_new(double, json_array_size(rows));
    gsize count = 0;
    for (gsize i = 0; i < json_array_size(rows); i++)
        if (json_is_number(trait_of(json_array_get(rows, i), trait)))
            readings[count++] = json_number_value(trait_of(json_array_get(rows, i), trait));
    return count ? json_real(median_of(readings, count)) : NULL;
}

static json_t *commonest_value(const json_t *rows, const Trait *trait)
{
    g_autoptr(json_t) counts = json_object();
    json_t *commonest = NULL;
    gint64 most = 0;
    for (gsize i = 0; i < json_array_size(rows); i++) {
        json_t *value = trait_of(json_array_get(rows, i), trait);
        if (!value)
            continue;
        g_autofree char *key = json_to_key(value);
        gint64 count = json_integer_at(counts, key) + 1;
        json_object_set_new(counts, key, json_integer(count));
        if (count > most) {
            most = count;
            commonest = value;
        }
    }
    return json_incref(commonest);
}

json_t *circumstances_usual(const json_t *rows)
{
    json_t *usual = json_object();
    for (const Trait *trait = TRAITS; trait < TRAITS + G_N_ELEMENTS(TRAITS); trait++) {
        json_t *value = (is_reading(trait) ? median_reading : commonest_value)(rows, trait);
        if (value)
            json_object_set_new(usual, trait->name, value);
    }
    return usual;
}

static gboolean differs(const Trait *trait, const json_t *from, const json_t *to)
{
    const json_t *a = json_object_get(from, trait->name), *b = json_object_get(to, trait->name);
    if (!a || !b || (trait->of_model && differs(&TRAITS[0], from, to)))
        return FALSE;
    if (!json_is_number(a) || !json_is_number(b))
        return !json_equal(a, b);
    return fabs(json_number_value(a) - json_number_value(b)) >
           trait->least_share * fabs(json_number_value(a)) + trait->least_amount;
}

static GPtrArray *differences(const json_t *from, const json_t *to)
{
    GPtrArray *traits = g_ptr_array_new();
    for (const Trait *trait = TRAITS; trait < TRAITS + G_N_ELEMENTS(TRAITS); trait++)
        if (differs(trait, from, to))
            g_ptr_array_add(traits, (gpointer)trait);
    if (differs(&HOST, from, to))
        g_ptr_array_add(traits, (gpointer)&HOST);
    return traits;
}

static char *trait_text(const json_t *set, const Trait *trait)
{
    enum { HASH_CHARACTERS = 8 };
    const json_t *value = json_object_get(set, trait->name);
    if (json_is_number(value))
        return g_strdup_printf(is_reading(trait) ? "%.0f" : "%g", json_number_value(value));
    if (!json_is_string(value))
        return json_to_text(value);
    const char *text = json_string_value(value);
    gboolean long_hash =
        g_str_has_suffix(trait->name, "_hash") && g_utf8_strlen(text, -1) > HASH_CHARACTERS;
    return long_hash ? g_utf8_substring(text, 0, HASH_CHARACTERS) : g_strdup(text);
}

static char *describe(const json_t *first, const json_t *second, const char *except,
                      const char *between, const char *after)
{
    g_autoptr(GPtrArray) traits = differences(first, second);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < traits->len; i++) {
        const Trait *trait = traits->pdata[i];
        g_autofree char *a = trait_text(first, trait);
        g_autofree char *b = trait_text(second, trait);
        if (g_strcmp0(trait->name, except) != 0)
            g_string_append_printf(text, "%s%s %s%s%s%s", text->len ? "; " : "", trait->name, a,
                                   between, b, after);
    }
    return g_string_free(text, text->len == 0);
}

char *circumstances_changed(const json_t *from, const json_t *to, const char *except)
{
    return describe(from, to, except, " -> ", "");
}

char *circumstances_unlike_peers(const json_t *own, const json_t *peers)
{
    return describe(own, peers, NULL, " (peers ", ")");
}

char *circumstances_event(const json_t *from, const json_t *to, gboolean *deliberate)
{
    g_autoptr(GPtrArray) traits = differences(from, to);
    if (traits->len == 0)
        return NULL;
    const Trait *trait = traits->pdata[0];
    g_autofree char *value = is_reading(trait) ? NULL : trait_text(to, trait);
    *deliberate = trait->deliberate;
    return g_strjoin(" ", trait->name, value, NULL);
}
