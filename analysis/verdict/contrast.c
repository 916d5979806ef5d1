#include "analysis/verdict/contrast.h"

#include "analysis/statistics.h"

#include <math.h>

/* With fewer pairs, Student's t asks for so much that a tenth's loss would not show. */
enum { ENOUGH_PAIRS = 4 };

/* Pairs the sides if half of the smaller one or more is on both, as after a partial rollout. */
static void choose_rows(Contrast *contrast, json_t *rows, json_t *baseline_rows)
{
    g_autoptr(json_t) by_device = json_object();
    g_autoptr(json_t) shared = json_array();
    g_autoptr(json_t) partners = json_array();
    json_t *row;
    gsize i;
    json_array_foreach (baseline_rows, i, row)
        json_object_set(by_device, json_text_at(row, "device"), row);
    json_array_foreach (rows, i, row) {
        json_t *partner = json_object_get(by_device, json_text_at(row, "device"));
        if (partner) {
            json_array_append(shared, row);
            json_array_append(partners, partner);
        }
    }
    gsize smaller = MIN(json_array_size(rows), json_array_size(baseline_rows));
    gsize pairs = json_array_size(shared);
    contrast->paired = pairs >= MIN(smaller, 2) && 2 * pairs >= smaller;
    contrast->rows = json_incref(contrast->paired ? shared : rows);
    contrast->baseline_rows = json_incref(contrast->paired ? partners : baseline_rows);
}

static double repeats(const Contrast *contrast)
{
    const Devices *side = &contrast->side, *baseline = &contrast->baseline;
    return (double)(side->runs - side->count + baseline->runs - baseline->count);
}

double contrast_run_variance(const Contrast *contrast)
{
    return (contrast->side.squares + contrast->baseline.squares) / MAX(repeats(contrast), 1);
}

static double at_least_noise(const Contrast *contrast, double variance)
{
    return MAX(variance, pow(contrast->scale.least_noise, 2));
}

static void estimate_from_runs(Contrast *contrast)
{
    double shares = 0, count = (double)contrast->side.count;
    for (gsize i = 0; i < contrast->side.count; i++)
        shares += contrast->side.shares[i] + contrast->baseline.shares[i];
    double variance = at_least_noise(contrast, contrast_run_variance(contrast));
    contrast->by_runs = TRUE;
    contrast->error = sqrt(variance * shares) / count;
    contrast->degrees_of_freedom = repeats(contrast);
}

static void estimate_from_pairs(Contrast *contrast)
{
    g_autofree double *rises = g_new(double, contrast->side.count);
    for (gsize i = 0; i < contrast->side.count; i++)
        rises[i] = contrast->side.centres[i] - contrast->baseline.centres[i];
    Moments pairs = moments_of(rises, contrast->side.count);
    double variance = 2 * at_least_noise(contrast, pairs.squares / (pairs.count - 1) / 2);
    contrast->error = sqrt(variance / pairs.count);
    contrast->degrees_of_freedom = pairs.count - 1;
}

/* Welch's estimate, but never below the pooled one: a few cards can lie close together by luck. A
 * lone card is taken to vary as the other side's do. */
static void estimate_from_devices(Contrast *contrast, Moments a, Moments b)
{
    double freedom = a.count + b.count - 2;
    double pooled = at_least_noise(contrast, (a.squares + b.squares) / freedom);
    double variance = pooled * (1 / a.count + 1 / b.count);
    if (a.count > 1 && b.count > 1 && a.squares + b.squares > 0) {
        double of_a = a.squares / (a.count - 1) / a.count;
        double of_b = b.squares / (b.count - 1) / b.count;
        double share = of_a / (of_a + of_b);
        variance = MAX(variance, of_a + of_b);
        freedom = 1 / (pow(share, 2) / (a.count - 1) + pow(1 - share, 2) / (b.count - 1));
    }
    contrast->error = sqrt(variance);
    contrast->degrees_of_freedom = freedom;
}

Contrast contrast_of(json_t *rows, json_t *baseline_rows)
{
    Contrast contrast = {0};
    choose_rows(&contrast, rows, baseline_rows);
    g_autoptr(json_t) both = json_copy(contrast.rows);
    json_array_extend(both, contrast.baseline_rows);
    contrast.scale = scale_for(both);
    contrast.side = devices_of(contrast.scale, contrast.rows);
    contrast.baseline = devices_of(contrast.scale, contrast.baseline_rows);
    Moments side = moments_of(contrast.side.centres, contrast.side.count);
    Moments baseline = moments_of(contrast.baseline.centres, contrast.baseline.count);
    contrast.centre = side.mean;
    contrast.baseline_centre = baseline.mean;

    gboolean two_cards = side.count == 1 && baseline.count == 1;
    if (two_cards ||
        (contrast.paired && side.count < ENOUGH_PAIRS && repeats(&contrast) >= side.count))
        estimate_from_runs(&contrast);
    else if (contrast.paired)
        estimate_from_pairs(&contrast);
    else
        estimate_from_devices(&contrast, side, baseline);
    return contrast;
}

void contrast_clear(Contrast *contrast)
{
    json_decref(contrast->rows);
    json_decref(contrast->baseline_rows);
    devices_clear(&contrast->side);
    devices_clear(&contrast->baseline);
}

double contrast_rise(const Contrast *contrast)
{
    return contrast->centre - contrast->baseline_centre;
}

double contrast_chance(const Contrast *contrast, double distance)
{
    return student_tail(distance == 0 ? 0 : distance / contrast->error,
                        contrast->degrees_of_freedom);
}
