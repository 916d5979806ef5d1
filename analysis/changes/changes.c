#include "analysis/changes/changes.h"

#include "analysis/baseline/scatter.h"
#include "analysis/changes/series_search.h"
#include "base/error.h"

/* They are all held until the search is over. */
enum { MAX_CHANGES = 2000000 };
/* Beside figures that matter, a speed that only informs must move this far to be a finding alone.
 */
static const double SLIGHT = 0.05;

typedef struct {
    Changes *changes;
    const ChangesOptions *options;
    ObservationPool *pool;
    SpikeRecord *spikes;
    Searched searched;
} FarmSearch;

static void search_device(FarmSearch *search, const DeviceSeries *device, SeriesRule rule)
{
    search->changes->too_short += device->runs < MIN_POINTS;
    if (device->runs < (rule.scatter > 0 ? 2 : MIN_POINTS))
        return;
    Searched *searched = &search->searched;
    searched->all++;
    searched->informing += rule.role == ROLE_SPEED;
    gsize own = GPOINTER_TO_SIZE(g_hash_table_lookup(searched->by_device, device->device));
    g_hash_table_insert(searched->by_device, (gpointer)device->device, GSIZE_TO_POINTER(own + 1));
    series_search(device, rule, search->pool, search->spikes, search->changes->all);
}

static gboolean search_family(const GroupSeries *family, gsize count, gpointer data, GError **error)
{
    FarmSearch *search = data;
    const ChangesOptions *options = search->options;
    SeriesRule rule = {series_role(family->series, options->filter), 0, options->min_size};
    /* What the rule's scatter is of. */
    const Point *point = NULL;
    const char *model = NULL;
    for (gsize i = 0; rule.role != ROLE_COUNT && i < count; i++) {
        const DeviceSeries *device = device_at(family[i].devices, 0);
        if (device->runs == 0)
            continue;
        const Observation *newest = device->figures[0];
        if (options->scatter && (newest->point != point || newest->run->model != model)) {
            point = newest->point;
            model = newest->run->model;
            rule.scatter = baseline_scatter(options->scatter, family[i].series, model).runs;
        }
        search_device(search, device, rule);
    }
    if (search->changes->all->len > MAX_CHANGES)
        return fail(error, ERROR_INPUT, "there are more than %d changes; narrow them with filters",
                    MAX_CHANGES);
    return TRUE;
}

static void weigh_changes(const FarmSearch *search)
{
    GArray *all = search->changes->all;
    gboolean more_matters = search->searched.informing < search->searched.all;
    for (guint i = 0; i < all->len; i++) {
        Change *change = &g_array_index(all, Change, i);
        gboolean is_slight =
            change->role == ROLE_SPEED && change->size < SLIGHT && !change->rollout;
        change->standing =
            is_slight && more_matters ? NEEDS_COMPANY : spike_record_judge(search->spikes, change);
    }
}

static Tally tally_of(const Changes *changes, gboolean only_worse)
{
    Tally tally = {.judged = changes->series, .inconclusive = changes->too_short};
    for (guint i = 0; i < changes->findings->len; i++) {
        const Finding *finding = &g_array_index(changes->findings, Finding, i);
        const Change *lead = finding_lead(finding);
        if (only_worse && (lead->verdict != VERDICT_WORSE || lead->healed))
            continue;
        tally.suspect += finding->suspect;
        tally.findings += !finding->suspect;
    }
    return tally;
}

Changes *find_changes(ObservationSource *source, const ChangesOptions *options, GError **error)
{
    g_autoptr(Changes) changes = g_new(Changes, 1);
    *changes = (Changes){
        .all = g_array_new(FALSE, FALSE, sizeof(Change)),
        .gate = gate_new(options->gate, options->only_worse ? "slowdown" : "change"),
    };
    g_autoptr(SpikeRecord) spikes = spike_record_new();
    g_autoptr(GHashTable) by_device = g_hash_table_new(NULL, NULL);
    FarmSearch search = {changes, options, source->pool, spikes, {.by_device = by_device}};
    Selection selection = {options->filter, grouping_by(DIMENSION(device)), EXAMPLES_LEFT_OUT,
                           options->results, .without_rough = TRUE};
    g_autoptr(Coverage) coverage = coverage_new(options->filter, source->pool);
    if (!select_series(source, &selection, coverage, search_family, &search, error))
        return NULL;

    weigh_changes(&search);
    changes->findings = findings_choose(changes->all, &search.searched);
    changes->series = (gint64)search.searched.all;
    Gate *gate = &changes->gate;
    gate->tally = tally_of(changes, options->only_worse);
    gate->tally.missing = coverage_missing_points(coverage, gate->missing_devices);
    if (!caveats_gather(&changes->caveats, source, options->filter, coverage,
                        changes->findings->len, error))
        return NULL;
    if (!gate_decide(gate, source, options->filter, &changes->caveats, error))
        return NULL;
    return g_steal_pointer(&changes);
}

void changes_free(Changes *changes)
{
    g_clear_pointer(&changes->findings, g_array_unref);
    g_array_unref(changes->all);
    caveats_clear(&changes->caveats);
    gate_clear(&changes->gate);
    g_free(changes);
}
