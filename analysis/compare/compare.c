#include "analysis/compare/compare.h"

#include "analysis/compare/groups.h"
#include "analysis/compare/instructions.h"
#include "analysis/compare/losses.h"
#include "analysis/compare/missing.h"
#include "analysis/compare/regressions.h"
#include "analysis/compare/row.h"
#include "analysis/order.h"
#include "base/hosts.h"
#include "base/text_set.h"
#include "record/rules.h"

#include <string.h>

typedef struct {
    Comparison *comparison;
    ObservationPool *pool;
    const GArray *groups;
    const Group *baseline;
    const Baseline *scatter;
    GHashTable *lost_cards;
    InstructionDiff *instructions;
    Regressions *regressions; /* NULL with no gate */
} Comparer;

/* The groups that have one series, in one method version. */
typedef struct {
    GHashTable *by_group;      /* of GroupSeries */
    const GroupSeries *sample; /* the baseline's, or else the first */
    DeviceList *baseline;      /* its devices that have figures */
    /* With the other versions, to tell a change of method from a gap. */
    const GroupSeries *family;
    gsize family_size;
} SeriesGroups;

static const DeviceList *devices_in(const SeriesGroups *groups, const char *group)
{
    const GroupSeries *series = g_hash_table_lookup(groups->by_group, group);
    return series ? series->devices : NULL;
}

/* Why a group has no figure for the series. */
static char *explain_absence(const SeriesGroups *groups, const char *group, gboolean *unsupported)
{
    const DeviceList *devices = devices_in(groups, group);
    *unsupported = FALSE;
    for (gsize i = 0; devices && i < devices->len; i++)
        if (device_is_missing(device_at(devices, i)))
            return device_describe_gap(device_at(devices, i));
    if (devices) {
        *unsupported = TRUE;
        return device_describe_gap(device_at(devices, 0));
    }
    for (gsize i = 0; i < groups->family_size; i++)
        if (groups->family[i].group == group)
            return g_strdup_printf("measured with method version %s",
                                   groups->family[i].series.point->version);
    return g_strdup("not measured");
}

/* The shipped examples are not the farm's to complete. */
static gboolean is_example(const DeviceList *measured)
{
    return measured->len > 0 && device_flags(device_at(measured, 0)) & FLAG_RECORDED;
}

/* These two return whether a gate should hold the row as missing data. */

static gboolean set_absent(CompareRow *row, const Comparer *comparer, const SeriesGroups *groups)
{
    gboolean unsupported;
    row->reason = pool_take_text(comparer->pool, explain_absence(groups, row->group, &unsupported));
    row->verdict = unsupported ? VERDICT_UNSUPPORTED : VERDICT_MISSING;
    return !unsupported && !is_example(groups->baseline);
}

static gboolean set_unmatched(CompareRow *row, const Comparer *comparer, const SeriesGroups *groups,
                              const DeviceList *measured)
{
    gboolean unsupported;
    g_autofree char *absence = explain_absence(groups, comparer->baseline->name, &unsupported);
    row_set_figures(row, measured);
    row->verdict = VERDICT_UNMATCHED;
    row->reason = pool_take_text(comparer->pool, g_strconcat("the baseline: ", absence, NULL));
    if (unsupported || is_example(measured))
        return FALSE;
    return group_should_have(comparer->baseline, &comparer->comparison->grouping, groups->sample);
}

static gsize fewest_runs(const DeviceList *devices)
{
    gsize fewest = G_MAXSIZE;
    for (gsize i = 0; i < devices->len; i++)
        fewest = MIN(fewest, device_at(devices, i)->runs);
    return fewest;
}

static Scatter known_scatter(const Comparer *comparer, Series series, const DeviceList *devices,
                             const DeviceList *baseline)
{
    if (!comparer->scatter)
        return (Scatter){0};
    const char *model = device_at(devices, 0)->figures[0]->run->model;
    const char *baseline_model = device_at(baseline, 0)->figures[0]->run->model;
    Scatter known = baseline_scatter(comparer->scatter, series, model);
    if (model != baseline_model)
        known = scatter_worse(known, baseline_scatter(comparer->scatter, series, baseline_model));
    return scatter_given_runs(known, series, MIN(fewest_runs(devices), fewest_runs(baseline)));
}

static void add_group(Comparer *comparer, const SeriesGroups *groups, const char *group)
{
    Comparison *comparison = comparer->comparison;
    const Grouping *grouping = &comparison->grouping;
    const GroupSeries *own = g_hash_table_lookup(groups->by_group, group);
    CompareRow *row = row_new(own ? own : groups->sample, group, grouping);
    row->baseline_version = groups->sample->series.point->version;
    g_ptr_array_add(comparison->rows, row);

    const DeviceList *devices = devices_in(groups, group);
    g_autoptr(DeviceList) measured = devices_with_figures(devices);
    g_autoptr(GHashTable) missing =
        missing_find(grouping, comparer->lost_cards, groups->baseline, devices);
    row->missing_devices = g_hash_table_size(missing);
    gboolean lacks_data = row->missing_devices > 0;
    g_auto(Contrast) contrast = {0};
    if (measured->len == 0) {
        lacks_data |= set_absent(row, comparer, groups);
    } else if (groups->baseline->len == 0) {
        lacks_data |= set_unmatched(row, comparer, groups, measured);
    } else if (group == comparer->baseline->name) {
        row_set_figures(row, measured);
        row->verdict = VERDICT_BASELINE;
        row->ratio = 1;
    } else {
        contrast = contrast_of(measured, groups->baseline,
                               known_scatter(comparer, row->series, measured, groups->baseline));
        row_set_contrast(row, &contrast, grouping, comparer->pool);
        instruction_diff_add(comparer->instructions, row, &contrast);
    }

    if (!comparer->regressions || !regressions_cover(comparer->regressions, row->series))
        return;
    text_set_add_all(comparison->gate.missing_devices, missing);
    regressions_add(comparer->regressions, row, contrast.devices ? &contrast : NULL, lacks_data);
}

static void compare_series(Comparer *comparer, SeriesGroups groups, const GroupSeries *comparable,
                           gsize count)
{
    const char *baseline_name = comparer->baseline->name;
    g_autoptr(GHashTable) by_group = groups.by_group = g_hash_table_new(NULL, NULL);
    groups.sample = comparable;
    for (const GroupSeries *series = comparable; series < comparable + count; series++) {
        g_hash_table_insert(by_group, (gpointer)series->group, (gpointer)series);
        if (series->group == baseline_name)
            groups.sample = series;
    }
    g_autoptr(DeviceList) baseline = groups.baseline =
        devices_with_figures(devices_in(&groups, baseline_name));

    if (devices_in(&groups, baseline_name))
        add_group(comparer, &groups, baseline_name);
    for (guint i = 0; i < comparer->groups->len; i++) {
        const Group *group = &g_array_index(comparer->groups, Group, i);
        gboolean expected =
            baseline->len > 0 &&
            group_should_have(group, &comparer->comparison->grouping, groups.sample);
        if (group != comparer->baseline && (expected || devices_in(&groups, group->name)))
            add_group(comparer, &groups, group->name);
    }
}

static gboolean is_supported_anywhere(const GroupSeries *family, gsize count)
{
    for (const GroupSeries *series = family; series < family + count; series++) {
        for (gsize i = 0; i < series->devices->len; i++) {
            const DeviceSeries *device = device_at(series->devices, i);
            if (device->runs > 0 || device_is_missing(device))
                return TRUE;
        }
    }
    return FALSE;
}

static gboolean compare_family(const GroupSeries *family, gsize count, gpointer data,
                               GError **error)
{
    Comparer *comparer = data;
    if (!is_supported_anywhere(family, count))
        return TRUE;
    for (gsize done = 0, more; done < count; done += more) {
        more = family_count_comparable(family, count, done, &comparer->comparison->grouping);
        compare_series(comparer, (SeriesGroups){.family = family, .family_size = count},
                       family + done, more);
    }
    return check_row_count(comparer->comparison->rows->len, error);
}

static int in_reading_order(gconstpointer left, gconstpointer right)
{
    const CompareRow *a = *(CompareRow *const *)left, *b = *(CompareRow *const *)right;
    const char *benchmark = a->series.point->benchmark;
    int order = strcmp(benchmark, b->series.point->benchmark);
    order = order ? order : g_strcmp0(a->model, b->model);
    order = order ? order : strcmp(a->series.metric->name, b->series.metric->name);
    return order ? order
                 : params_order(benchmark, a->series.point->params, b->series.point->params);
}

static gboolean choose_baseline(Comparer *comparer, const char *wanted, GError **error)
{
    Comparison *comparison = comparer->comparison;
    if (comparer->groups->len == 0)
        return TRUE;
    const Grouping *grouping = &comparison->grouping;
    gboolean for_gate = comparison->gate.mode != GATE_OFF;
    comparer->baseline = wanted
                             ? groups_find_baseline(comparer->groups, grouping, wanted, error)
                             : groups_choose_baseline(comparer->groups, grouping, for_gate, error);
    comparison->baseline = comparer->baseline ? comparer->baseline->name : NULL;
    return comparer->baseline != NULL;
}

/* The hosts or devices that `wanted` matches, unless it is the name of one or a pattern for one. */
static PatternSet *several_as_baseline(const GArray *groups, const Grouping *grouping,
                                       const char *wanted)
{
    if (!wanted ||
        (grouping->dimension != DIMENSION(host) && grouping->dimension != DIMENSION(device)))
        return NULL;
    g_auto(GStrv) names = hosts_expand((const char *[]){wanted, NULL}, NULL);
    g_autoptr(PatternSet) patterns = names ? pattern_set_new((const char *const *)names) : NULL;
    guint matches = 0;
    for (guint i = 0; patterns && i < groups->len; i++) {
        const char *name = g_array_index(groups, Group, i).name;
        if (g_str_equal(name, wanted))
            return NULL;
        matches += pattern_set_matches(patterns, name);
    }
    return matches > 1 || (matches == 1 && names[1]) ? g_steal_pointer(&patterns) : NULL;
}

/* A benchmark that has never given a figure is in no row. */
static void add_gaps_without_series(Gate *gate, const GArray *gaps)
{
    for (guint i = 0; i < gaps->len; i++) {
        const Observation *gap = &g_array_index(gaps, Observation, i);
        if (gap->point->benchmark_metrics->len > 0)
            continue;
        gate->tally.missing++;
        g_hash_table_insert(gate->missing_devices, (gpointer)gap->run->device, (gpointer)gap->run);
    }
}

/* Otherwise each published card would be a group that lacks all that the farm has measured. */
static gboolean asks_for_published(const ObservationSource *source, const Filter *filter)
{
    if (source->files)
        return TRUE;
    const Condition *condition = filter->conditions[DIMENSION_benchmark];
    for (GStrv name = condition ? condition->values : NULL; name && *name; name++)
        if (g_ascii_strncasecmp(*name, PUBLISHED_PREFIX, strcspn(PUBLISHED_PREFIX, ".")) == 0)
            return TRUE;
    return FALSE;
}

Comparison *compare(ObservationSource *source, const CompareOptions *options, GError **error)
{
    gboolean by_file = options->grouping.dimension == DIMENSION(file);
    Selection selection = {options->filter, options->grouping,
                           by_file ? EXAMPLES_APART : EXAMPLES_GIVE_WAY, options->runs};
    selection.with_published = !options->gate && asks_for_published(source, options->filter);
    g_autoptr(GArray) groups = groups_find(source, &selection, error);
    g_autoptr(PatternSet) several =
        groups ? several_as_baseline(groups, &selection.grouping, options->baseline) : NULL;
    if (several) {
        selection.grouping.merged = several;
        selection.grouping.merged_name = pool_text(source->pool, options->baseline);
        g_array_unref(groups);
        groups = groups_find(source, &selection, error);
    }
    if (!groups)
        return NULL;

    g_autoptr(Comparison) comparison = g_new(Comparison, 1);
    *comparison =
        (Comparison){g_ptr_array_new_with_free_func((GDestroyNotify)row_free),
                     .grouping = selection.grouping, .gate = gate_new(options->gate, "regression")};
    g_autoptr(Regressions) regressions =
        options->gate ? regressions_new(options, source->pool) : NULL;
    g_autoptr(GHashTable) lost_cards = missing_find_lost_cards(source, &selection, error);
    g_autoptr(InstructionDiff) instructions = instruction_diff_new();
    Comparer comparer = {comparison,
                         source->pool,
                         groups,
                         .scatter = options->scatter,
                         .lost_cards = lost_cards,
                         .instructions = instructions,
                         .regressions = regressions};
    if (!lost_cards || !choose_baseline(&comparer, options->baseline, error))
        return NULL;
    g_autoptr(Coverage) coverage = coverage_new(options->filter, source->pool);
    if (!select_series(source, &selection, coverage, compare_family, &comparer, error))
        return NULL;
    if (!instruction_diff_describe(instructions, source, error))
        return NULL;

    if (regressions)
        comparison->gate.tally = regressions_decide(regressions);
    add_gaps_without_series(&comparison->gate, coverage_gaps(coverage));
    g_ptr_array_sort(comparison->rows, in_reading_order);
    for (guint i = 0; selection.grouping.dimension == DIMENSION(job) && i < groups->len; i++)
        g_hash_table_insert(comparison->gate.unfinished_jobs,
                            (gpointer)g_array_index(groups, Group, i).name, NULL);
    comparison->losses = losses_sum_up(source, comparison->rows, error);
    if (!comparison->losses || !caveats_gather(&comparison->caveats, source, options->filter,
                                               coverage, comparison->rows->len, error))
        return NULL;
    if (!gate_decide(&comparison->gate, source, options->filter, &comparison->caveats, error))
        return NULL;
    return g_steal_pointer(&comparison);
}

void comparison_free(Comparison *comparison)
{
    g_ptr_array_unref(comparison->rows);
    g_clear_pointer(&comparison->losses, g_array_unref);
    caveats_clear(&comparison->caveats);
    gate_clear(&comparison->gate);
    g_free(comparison);
}
