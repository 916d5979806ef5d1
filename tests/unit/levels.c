/* Level detection, on made-up curves whose levels are known. */
#include "analysis/report/levels.h"
#include "base/statistics.h"

#include "base/units.h"

#include <math.h>

enum { SEEDS = 200 };

typedef struct {
    double latency, size; /* a size of 0 ends a hierarchy */
} Known;

typedef struct {
    const char *name;
    Known levels[5];
} Hierarchy;

static const Hierarchy HIERARCHIES[] = {
    {"one", {{650, 0}}},
    {"two", {{30, 96 * KiB}, {450, 0}}},
    {"three", {{28, 96 * KiB}, {212, 6 * MiB}, {434, 0}}},
    {"split", {{32, 224 * KiB}, {284, 24 * MiB}, {529, 56 * MiB}, {688, 0}}},
};

static guint count_levels(const Known *levels)
{
    guint count = 1;
    while (levels[count - 1].size > 0)
        count++;
    return count;
}

/* Past its size, a level's hits die away over this factor in footprint. */
static double latency_at(const Known *level, double footprint, double width)
{
    if (level->size == 0 || footprint <= level->size)
        return level->latency;
    double missed = MIN(log(footprint / level->size) / log(width), 1);
    return (1 - missed) * level->latency + missed * latency_at(level + 1, footprint, width);
}

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static GArray *sample(const Known *levels, double step, double width, double noise, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GArray *curve = g_array_new(FALSE, FALSE, sizeof(CurvePoint));
    for (int i = 0; 4 * KiB * pow(step, i) <= 1.001 * GiB; i++) {
        double x = 4 * KiB * pow(step, i);
        CurvePoint point = {x, latency_at(levels, x, width) * (1 + noise * normal(random))};
        g_array_append_val(curve, point);
    }
    return curve;
}

static double latency_of(Level level, const GArray *curve)
{
    g_autofree double *flat = g_new(double, curve->len);
    gsize count = 0;
    for (guint i = 0; i < curve->len; i++) {
        CurvePoint point = g_array_index(curve, CurvePoint, i);
        if (point.x >= level.flat_first && point.x <= level.flat_last)
            flat[count++] = point.y;
    }
    return median_of(flat, count);
}

static gboolean finds(const Known *known, const GArray *curve, double step, double tolerance)
{
    g_autoptr(GArray) levels = levels_find(curve);
    gboolean right = levels->len == count_levels(known);
    for (guint i = 0; right && i < levels->len; i++) {
        Level level = g_array_index(levels, Level, i);
        right = fabs(latency_of(level, curve) / known[i].latency - 1) <= tolerance &&
                level.outgrown == (known[i].size > 0) &&
                (!level.outgrown || fabs(log(level.last / known[i].size)) <= log(step * 1.2));
    }
    return right;
}

static void test_clean(gconstpointer data)
{
    const Known *known = ((const Hierarchy *)data)->levels;
    static const double STEPS[] = {1.04, 1.1, 1.1892};
    for (gsize i = 0; i < G_N_ELEMENTS(STEPS); i++) {
        g_autoptr(GArray) curve = sample(known, STEPS[i], 1.25, 0, 0);
        g_assert_true(finds(known, curve, STEPS[i], 1e-9));
    }
}

static void test_noisy(gconstpointer data)
{
    const Known *known = ((const Hierarchy *)data)->levels;
    guint found_at_1_percent = 0, found_at_3_percent = 0;
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GArray) calm = sample(known, 1.1892, 1.25, 0.01, seed);
        g_autoptr(GArray) rough = sample(known, 1.1892, 1.25, 0.03, seed);
        found_at_1_percent += finds(known, calm, 1.1892, 0.025);
        found_at_3_percent += finds(known, rough, 1.1892, 0.07);
    }
    g_test_message("%u and %u of %d", found_at_1_percent, found_at_3_percent, SEEDS);
    g_assert_cmpuint(found_at_1_percent, ==, SEEDS);
    g_assert_cmpuint(found_at_3_percent, >=, SEEDS * 95 / 100);
}

static void test_a_spike_is_no_level(void)
{
    const Known *known = HIERARCHIES[2].levels;
    g_autoptr(GArray) curve = sample(known, 1.1892, 1.25, 0, 0);
    g_array_index(curve, CurvePoint, 8).y *= 3;
    g_array_index(curve, CurvePoint, 30).y *= 0.5;
    g_assert_true(finds(known, curve, 1.1892, 1e-9));
}

static void test_a_long_slope_is_no_level(void)
{
    const Known *known = HIERARCHIES[2].levels;
    g_autoptr(GArray) curve = sample(known, 1.04, 6, 0.003, 1);
    g_autoptr(GArray) levels = levels_find(curve);
    g_assert_cmpuint(levels->len, ==, 3);
}

static void test_a_coarse_sweep(void)
{
    const Known *known = HIERARCHIES[2].levels;
    g_autoptr(GArray) curve = sample(known, 4, 1.25, 0.005, 1);
    g_assert_true(finds(known, curve, 4, 0.02));
}

/* Wherever the points fall, as long as two of them are on or near the far partition. */
static void test_a_narrow_level_on_a_coarse_sweep(void)
{
    for (int shift = 0; shift < 20; shift++) {
        double size = 30 * MiB * pow(1.4, shift / 20.0);
        Known known[] = {{35, 200 * KiB}, {270, size}, {560, 2.2 * size}, {780, 0}};
        g_autoptr(GArray) curve = sample(known, 1.4, 1.15, 0.002, shift);
        for (guint i = 0; i < curve->len; i++) {
            CurvePoint *point = &g_array_index(curve, CurvePoint, i);
            if (point->x > size && point->x <= 2.2 * size)
                point->y *= pow(point->x / (1.6 * size), 0.2);
        }
        g_assert_true(finds(known, curve, 1.4, 0.07));
    }
}

static void test_one_climb_hides_no_level(void)
{
    static const double STEPS[] = {1.04, 1.19, 1.3, 1.4, 1.6, 2}, WIDTHS[] = {1.1, 1.5, 2, 3, 5};
    for (guint32 seed = 0; seed < 600; seed++) {
        Known known[] = {{30, 100 * KiB}, {240, 4 * MiB * (1 + seed / 100.0)}, {600, 0}};
        g_autoptr(GArray) curve = sample(known, STEPS[seed % 6], WIDTHS[seed % 5], 0.01, seed);
        g_autoptr(GArray) levels = levels_find(curve);
        g_assert_cmpuint(levels->len, ==, 3);
    }
}

/* As a far partition does on a fine sweep, where the footprint spreads unevenly over the slices. */
static void test_a_level_that_wavers(void)
{
    const Known *known = HIERARCHIES[3].levels;
    for (int phase = 0; phase < 20; phase++) {
        g_autoptr(GArray) curve = sample(known, 1.04, 1.25, 0, 0);
        for (guint i = 0; i < curve->len; i++) {
            CurvePoint *point = &g_array_index(curve, CurvePoint, i);
            if (point->y == known[2].latency)
                point->y *= 1 - 0.1 * ((i + phase) % 8) / 8;
        }
        g_assert_true(finds(known, curve, 1.04, 0.1));
    }
}

static void test_too_few_points(void)
{
    g_autoptr(GArray) curve = sample(HIERARCHIES[0].levels, 2, 1.25, 0, 0);
    for (int count = 2; count >= 0; count--) {
        g_autoptr(GArray) levels = levels_find(g_array_set_size(curve, count));
        g_assert_cmpuint(levels->len, ==, count == 2);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(HIERARCHIES); i++) {
        g_autofree char *clean = g_strconcat("/levels/clean/", HIERARCHIES[i].name, NULL);
        g_autofree char *noisy = g_strconcat("/levels/noisy/", HIERARCHIES[i].name, NULL);
        g_test_add_data_func(clean, &HIERARCHIES[i], test_clean);
        g_test_add_data_func(noisy, &HIERARCHIES[i], test_noisy);
    }
    g_test_add_func("/levels/spike", test_a_spike_is_no_level);
    g_test_add_func("/levels/slope", test_a_long_slope_is_no_level);
    g_test_add_func("/levels/coarse", test_a_coarse_sweep);
    g_test_add_func("/levels/narrow", test_a_narrow_level_on_a_coarse_sweep);
    g_test_add_func("/levels/one-climb", test_one_climb_hides_no_level);
    g_test_add_func("/levels/wavers", test_a_level_that_wavers);
    g_test_add_func("/levels/few", test_too_few_points);
    return g_test_run();
}
