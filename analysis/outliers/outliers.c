/* Filters on runs choose whom to report, and by which of their figures. The peers are all other
 * cards of the model, with their latest. */
#include "analysis/outliers/outliers.h"

#include "analysis/outliers/host_link.h"
#include "analysis/outliers/links.h"
#include "analysis/outliers/peers.h"
#include "analysis/outliers/subjects.h"
#include "analysis/select/replaced.h"

typedef struct {
    ObservationPool *pool;
    const OutliersOptions *options;
    const Subjects *subjects; /* NULL if every card is */
    Evidence *evidence;
    Links *links;
    const char *benchmark; /* the one at hand */
} Search;

static void search_series(const Search *search, const GroupSeries *peers)
{
    g_autoptr(DeviceList) measured = search->subjects ? subjects_among(search->subjects, peers)
                                                      : devices_with_figures(peers->devices);
    if (measured->len == 0)
        return;
    Series series = peers->series;
    Tolerance tolerance = tolerance_of(series, peers->group, search->options);
    if (tolerance.role == ROLE_COUNT)
        return;
    if (is_between_cards(series))
        links_hold(search->links, series, measured);
    else if (!evidence_is_about_any(search->evidence, measured))
        return;
    else if (tolerance.follows_host)
        judge_host_link(search->evidence, measured, series.metric, tolerance, search->pool);
    else
        judge_series(search->evidence, measured, series.metric, tolerance, search->pool);
}

static gboolean search_family(const GroupSeries *family, gsize count, gpointer data, GError **error)
{
    Search *search = data;
    if (search->benchmark != family->series.point->benchmark && !links_judge(search->links, error))
        return FALSE;
    search->benchmark = family->series.point->benchmark;
    for (gsize i = 0; i < count; i++)
        search_series(search, &family[i]);
    return check_row_count(evidence_row_count(search->evidence), error);
}

/* Returns whether it took any condition off. Those on the model leave all peers in. */
static gboolean widen_to_peers(Filter *filter)
{
    gboolean widened = FALSE;
    for (int i = 0; i < DIMENSION_COUNT; i++) {
        if (!dimension_is_of_run(&DIMENSIONS[i]) || i == DIMENSION_model || i == DIMENSION_arch)
            continue;
        widened |= filter->conditions[i] != NULL;
        filter->conditions[i] = NULL;
    }
    return widened;
}

/* `coverage` is told only of the cards that were asked about. */
static gboolean search_source(ObservationSource *source, const OutliersOptions *options,
                              Coverage *coverage, Outliers *outliers, GError **error)
{
    g_autoptr(GHashTable) replaced = replaced_cards_find(source, options->filter, error);
    if (!replaced)
        return FALSE;
    Selection selection = {options->filter, grouping_by(DIMENSION(model)), EXAMPLES_LEFT_OUT,
                           options->runs,   .without_devices = replaced,   .without_rough = TRUE};
    Filter of_peers = *options->filter;
    gboolean picks_cards = widen_to_peers(&of_peers);
    g_autoptr(Subjects) subjects =
        picks_cards ? subjects_read(source, &selection, coverage, error) : NULL;
    if (picks_cards && !subjects)
        return FALSE;
    GHashTable *asked = subjects ? subjects_devices(subjects) : NULL;
    if (asked && g_hash_table_size(asked) == 0)
        return TRUE;

    g_autoptr(Coverage) of_all = asked ? coverage_new(&of_peers, source->pool) : NULL;
    g_autoptr(Evidence) evidence = evidence_new(asked);
    g_autoptr(Links) links = links_new(source, options, evidence);
    Search search = {source->pool, options, subjects, evidence, links};
    selection.filter = &of_peers;
    if (!select_series(source, &selection, asked ? of_all : coverage, search_family, &search,
                       error))
        return FALSE;
    if (!links_judge(links, error))
        return FALSE;
    evidence_conclude(evidence, options->only_worse, outliers);
    return TRUE;
}

Outliers *find_outliers(ObservationSource *source, const OutliersOptions *options, GError **error)
{
    g_autoptr(Outliers) outliers = g_new(Outliers, 1);
    *outliers = (Outliers){
        .rows = g_array_new(FALSE, FALSE, sizeof(OutlierRow)),
        .too_few_peers = g_array_new(FALSE, FALSE, sizeof(TooFewPeers)),
        .partial_devices = g_ptr_array_new(),
        .gate = gate_new(options->gate, "outlier"),
    };
    g_autoptr(Coverage) coverage = coverage_new(options->filter, source->pool);
    if (!search_source(source, options, coverage, outliers, error))
        return NULL;

    Gate *gate = &outliers->gate;
    gate->tally.missing = coverage_missing_points(coverage, gate->missing_devices);
    if (!caveats_gather(&outliers->caveats, source, options->filter, coverage, outliers->rows->len,
                        error))
        return NULL;
    if (!gate_decide(gate, source, options->filter, &outliers->caveats, error))
        return NULL;
    return g_steal_pointer(&outliers);
}

void outliers_free(Outliers *outliers)
{
    g_array_unref(outliers->rows);
    g_array_unref(outliers->too_few_peers);
    g_ptr_array_unref(outliers->partial_devices);
    caveats_clear(&outliers->caveats);
    gate_clear(&outliers->gate);
    g_free(outliers);
}
