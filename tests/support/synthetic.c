#include "tests/support/synthetic.h"

#include "analysis/compare/compare.h"
#include "analysis/outliers/outliers.h"
#include "base/statistics.h"
#include "tests/support/made_up.h"

#include <math.h>
#include <string.h>

static double noisy(GRand *random, double value)
{
    return value * (1 + SYNTHETIC_NOISE * made_up_noise(random));
}

/* A run for each device from `first` up to `end`, at its number. */
static const Run **new_runs(ObservationSource *source, int first, int end, const char *driver)
{
    const Run **runs = g_new0(const Run *, end);
    for (int device = first; device < end; device++) {
        g_autofree char *name = g_strdup_printf("%d", device);
        runs[device] = made_up_run(source, (Run){.device = name, .driver = driver});
    }
    return runs;
}

static double *new_cards(GRand *random, int count, double lasting)
{
    double *cards = g_new0(double, count);
    for (int i = 0; i < count; i++)
        cards[i] = 100 * (1 + lasting * made_up_noise(random));
    return cards;
}

static gboolean breaks_fixed_rule(FleetCase fleet, const double *values)
{
    double limit = 1.05 * median_of(values, fleet.devices);
    for (int device = 0; device < (fleet.slow > 0 ? 1 : fleet.devices); device++)
        if (values[device] >= limit)
            return TRUE;
    return FALSE;
}

static gboolean names_slow_devices(FleetCase fleet, const GArray *rows)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const OutlierRow *row = &g_array_index(rows, OutlierRow, i);
        gboolean is_slow = g_ascii_strtoll(row->run->device, NULL, 10) <= fleet.more_slow;
        gboolean has_cause = !fleet.throttles || (row->cause && strstr(row->cause, "power-cap"));
        if (is_slow && has_cause && row->verdict == VERDICT_WORSE)
            g_hash_table_add(named, (gpointer)row->run->device);
    }
    return (int)g_hash_table_size(named) == 1 + fleet.more_slow;
}

static double fleet_figure(GRand *random, FleetCase fleet, double level)
{
    if (!fleet.one_sided)
        return noisy(random, level);
    return level * (1 - SYNTHETIC_NOISE * log1p(-g_rand_double(random)));
}

FleetOutcome synthetic_outliers(GRand *random, FleetCase fleet)
{
    FleetOutcome outcome = {0};
    g_autoptr(ObservationSource) source = memory_source_new();
    g_autofree const Run **runs = new_runs(source, 0, fleet.devices, NULL);
    g_autofree double *cards = new_cards(random, fleet.devices, fleet.lasting);
    g_autofree double *values = g_new0(double, fleet.devices);
    for (int n = 0; n < fleet.series; n++) {
        Series series = made_up_series(source, n, LOWER);
        for (int device = 0; device < fleet.devices; device++) {
            gboolean slow = device <= fleet.more_slow && n < fleet.slow_series;
            values[device] =
                fleet_figure(random, fleet, cards[device] * (slow ? 1 + fleet.slow : 1));
            Observation figure = made_up_figure(runs[device], series, 0, values[device]);
            if (slow && fleet.throttles) {
                figure.flags = FLAG_THROTTLED;
                figure.telemetry.throttle_reasons = "power-cap";
            }
            memory_source_append(source, &figure);
        }
        outcome.fixed_rule |= breaks_fixed_rule(fleet, values);
    }
    OutliersOptions options = {&NO_FILTER, .runs = OUTLIERS_RUNS, .min_size = USUAL_MIN_SIZE};
    g_autoptr(Outliers) outliers = find_outliers(source, &options, NULL);
    outcome.ours =
        fleet.slow == 0 ? outliers->rows->len > 0 : names_slow_devices(fleet, outliers->rows);
    return outcome;
}

static void add_runs(ObservationSource *source, GRand *random, Observation figure, int count)
{
    double level = figure.value;
    for (int age = 0; age < count; age++, figure.time_us--) {
        figure.value = noisy(random, level);
        memory_source_append(source, &figure);
    }
}

ComparisonOutcome synthetic_comparison(GRand *random, ComparisonCase sides)
{
    g_autoptr(ObservationSource) source = memory_source_new();
    int all = sides.devices + sides.baseline_devices;
    int first_old = sides.baseline_devices ? sides.devices : 0;
    g_autofree const Run **old = new_runs(source, first_old, all, "old");
    g_autofree const Run **new = new_runs(source, 0, sides.devices, "new");
    g_autofree double *cards = new_cards(random, all, 0.02);
    for (int n = 0; n < sides.series; n++) {
        Series series = made_up_series(source, n, LOWER);
        for (int device = first_old; device < all; device++)
            add_runs(source, random, made_up_figure(old[device], series, 0, cards[device]),
                     sides.runs);
        for (int device = 0; device < sides.devices; device++) {
            gboolean shifted = n < sides.shifted_series && device < sides.shifted_devices;
            double level = cards[device] * (shifted ? 1 + sides.shift : 1);
            add_runs(source, random, made_up_figure(new[device], series, 0, level), sides.runs);
        }
    }
    CompareOptions options = {&NO_FILTER, grouping_by(DIMENSION(driver)), "old", 0, GATE_ON, 0.03};
    g_autoptr(Comparison) comparison = compare(source, &options, NULL);
    Verdict verdict = ((const CompareRow *)comparison->rows->pdata[1])->verdict;
    Tally tally = comparison->gate.tally;
    return (ComparisonOutcome){verdict == VERDICT_WORSE ||
                                   (sides.shift == 0 && verdict == VERDICT_BETTER),
                               tally.findings > 0, tally.findings + tally.suspect > 0};
}
