/* A card is an outlier if it stands apart in one series by more than the number of tests can
 * explain, or in its mean over all its series. Only then are its series listed. */
#include "analysis/outliers/evidence.h"

#include "analysis/esd_test.h"
#include "base/compare.h"
#include "base/text_set.h"

#include <math.h>
#include <string.h>

/* How often a healthy fleet may have an outlier, however many devices and series it has. */
static const double FALSE_ALARMS = 0.011;
/* Of those, the shares for the test over all series, and for the speeds that only inform. */
static const double OVERALL_SHARE = 0.25, SPEED_SHARE = 0.2;
/* A series with a smaller p counts towards "most of a benchmark's". */
static const double CLEAR_P = 0.001;

/* The series that matter are few, and must not pay for the number of the others. */
typedef enum { MATTERS, INFORMS, WEIGHT_COUNT } Weight;

typedef struct {
    const Run *run;
    double tests[WEIGHT_COUNT];
    double least_p[WEIGHT_COUNT]; /* of the rows that can name it alone; 0 for a certain one */
    OutlierRow clearest;          /* its `run` is NULL until there is one */
    GArray *rows;                 /* that may be listed */
    /* In the benchmark at hand. */
    const char *benchmark;
    guint benchmark_tests, benchmark_losses;
    double benchmark_p;
    /* Sums over the series that say something of a card as a whole. */
    double losses, min_sizes, loss_count;
    gboolean is_worse_overall;
} CardEvidence;

typedef struct {
    GPtrArray *cards; /* of CardEvidence */
    GHashTable *by_uuid;
    TooFewPeers too_few;
    /* Half the cards or more were slow in some series. The rest are then not "better". */
    gboolean is_split;
} ModelEvidence;

struct Evidence {
    GHashTable *asked;
    GHashTable *models; /* by name */
    double tests[WEIGHT_COUNT];
    gint64 series;
    gsize row_count;
};

static void card_evidence_free(gpointer card)
{
    g_array_unref(((CardEvidence *)card)->rows);
    g_free(card);
}

static void model_evidence_free(gpointer data)
{
    ModelEvidence *model = data;
    g_ptr_array_unref(model->cards);
    g_hash_table_unref(model->by_uuid);
    g_free(model);
}

Evidence *evidence_new(GHashTable *asked)
{
    Evidence *evidence = g_new(Evidence, 1);
    *evidence = (Evidence){asked, g_hash_table_new_full(NULL, NULL, NULL, model_evidence_free)};
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    g_hash_table_unref(evidence->models);
    g_free(evidence);
}

static gboolean evidence_is_about(const Evidence *evidence, const char *device)
{
    return !evidence->asked || g_hash_table_contains(evidence->asked, device);
}

gboolean evidence_is_about_any(const Evidence *evidence, const DeviceList *devices)
{
    for (gsize i = 0; i < devices->len; i++)
        if (evidence_is_about(evidence, device_at(devices, i)->device))
            return TRUE;
    return FALSE;
}

gsize evidence_row_count(const Evidence *evidence)
{
    return evidence->row_count;
}

static ModelEvidence *model_named(Evidence *evidence, const char *name)
{
    ModelEvidence *model = g_hash_table_lookup(evidence->models, name);
    if (!model) {
        model = g_new(ModelEvidence, 1);
        *model = (ModelEvidence){g_ptr_array_new_with_free_func(card_evidence_free),
                                 g_hash_table_new(NULL, NULL),
                                 {name}};
        g_hash_table_insert(evidence->models, (gpointer)name, model);
    }
    return model;
}

static CardEvidence *card_of(ModelEvidence *model, const Run *run)
{
    CardEvidence *card = g_hash_table_lookup(model->by_uuid, run->device);
    if (!card) {
        card = g_new(CardEvidence, 1);
        *card = (CardEvidence){run, .least_p = {1, 1},
                               .rows = g_array_new(FALSE, FALSE, sizeof(OutlierRow))};
        g_hash_table_insert(model->by_uuid, (gpointer)run->device, card);
        g_ptr_array_add(model->cards, card);
    }
    return card;
}

static Weight weight_of(SeriesRole role)
{
    return role == ROLE_SPEED ? INFORMS : MATTERS;
}

static void move_to_benchmark(CardEvidence *card, const char *benchmark)
{
    if (card->benchmark_losses * 2 > card->benchmark_tests)
        card->least_p[INFORMS] = MIN(card->least_p[INFORMS], card->benchmark_p);
    card->benchmark = benchmark;
    card->benchmark_tests = card->benchmark_losses = 0;
    card->benchmark_p = 1;
}

void evidence_add_test(Evidence *evidence, const DeviceList *devices, Tolerance tolerance,
                       const double *losses)
{
    if (!evidence_is_about_any(evidence, devices))
        return;
    evidence->series++;
    ModelEvidence *model = model_named(evidence, device_at(devices, 0)->figures[0]->run->model);
    for (gsize i = 0; i < devices->len; i++) {
        const Observation *figure = device_at(devices, i)->figures[0];
        CardEvidence *card = card_of(model, figure->run);
        if (losses) {
            card->losses += losses[i];
            card->min_sizes += tolerance.min_size;
            card->loss_count++;
        }
        if (!evidence_is_about(evidence, figure->run->device))
            continue;
        if (card->benchmark != figure->point->benchmark)
            move_to_benchmark(card, figure->point->benchmark);
        card->benchmark_tests++;
        card->tests[weight_of(tolerance.role)]++;
        evidence->tests[weight_of(tolerance.role)]++;
    }
}

static double all_tests(const CardEvidence *card)
{
    return card->tests[MATTERS] + card->tests[INFORMS];
}

static double effective_p(const OutlierRow *row)
{
    return row->is_certain ? 0 : row->p;
}

static gboolean is_clear_loss(const OutlierRow *row)
{
    return row->verdict != VERDICT_BETTER && effective_p(row) <= CLEAR_P;
}

static gboolean is_worth_listing(const OutlierRow *row, const CardEvidence *card)
{
    return effective_p(row) * card->tests[weight_of(row->role)] <= FALSE_ALARMS;
}

static void add_row(Evidence *evidence, CardEvidence *card, const OutlierRow *row,
                    Tolerance tolerance)
{
    Weight weight = weight_of(row->role);
    if (tolerance.lone_size == 0 || fabs(row->value / row->peer_value - 1) >= tolerance.lone_size)
        card->least_p[weight] = MIN(card->least_p[weight], effective_p(row));
    if (is_clear_loss(row)) {
        card->benchmark_losses++;
        card->benchmark_p = MIN(card->benchmark_p, effective_p(row));
    }
    /* The count of tests only grows, so what fails here would fail at the end. */
    if (is_worth_listing(row, card)) {
        g_array_append_vals(card->rows, row, 1);
        evidence->row_count++;
    } else if (row->verdict != VERDICT_BETTER &&
               (!card->clearest.run || row->p < card->clearest.p)) {
        card->clearest = *row;
    }
}

void evidence_add_rows(Evidence *evidence, const GArray *rows, Tolerance tolerance)
{
    gsize losses = 0;
    for (guint i = 0; i < rows->len; i++) {
        const OutlierRow *row = &g_array_index(rows, OutlierRow, i);
        ModelEvidence *model = model_named(evidence, row->run->model);
        losses += is_clear_loss(row);
        model->is_split |= losses * 2 > row->peers;
        /* Nobody needs to hear that a speed which only informs is high. */
        if (row->verdict == VERDICT_BETTER && row->role == ROLE_SPEED)
            continue;
        if (evidence_is_about(evidence, row->run->device))
            add_row(evidence, card_of(model, row->run), row, tolerance);
    }
}

void evidence_add_unjudged(Evidence *evidence, const DeviceList *devices)
{
    if (!evidence_is_about_any(evidence, devices))
        return;
    ModelEvidence *model = model_named(evidence, device_at(devices, 0)->figures[0]->run->model);
    model->too_few.devices = MAX(model->too_few.devices, devices->len);
    model->too_few.series++;
}

/* The cards whose means can be set side by side: those with nearly all of the model's series. */
static GPtrArray *comparable_overall(const ModelEvidence *model)
{
    double most = 0;
    for (guint i = 0; i < model->cards->len; i++)
        most = MAX(most, ((CardEvidence *)model->cards->pdata[i])->loss_count);
    GPtrArray *cards = g_ptr_array_new();
    for (guint i = 0; i < model->cards->len; i++)
        if (((CardEvidence *)model->cards->pdata[i])->loss_count >= MAX(0.9 * most, 2))
            g_ptr_array_add(cards, model->cards->pdata[i]);
    return cards;
}

/* Returns whether there was anything to test. */
static gboolean test_overall(const ModelEvidence *model, double max_p)
{
    g_autoptr(GPtrArray) cards = comparable_overall(model);
    g_autofree double *losses = g_new(double, cards->len);
    g_autofree double *no_noise = g_new0(double, cards->len);
    for (guint i = 0; i < cards->len; i++) {
        const CardEvidence *card = cards->pdata[i];
        losses[i] = card->losses / card->loss_count;
    }
    g_autoptr(GArray) extremes = esd_test(losses, no_noise, cards->len, max_p);
    for (guint i = 0; i < extremes->len; i++) {
        const ExtremeValue *extreme = &g_array_index(extremes, ExtremeValue, i);
        CardEvidence *card = cards->pdata[extreme->index];
        card->is_worse_overall =
            losses[extreme->index] - extreme->centre >= log1p(card->min_sizes / card->loss_count);
    }
    return cards->len >= ESD_MIN_SAMPLE;
}

static gboolean is_outlier(CardEvidence *card, const Evidence *evidence, double false_alarms)
{
    move_to_benchmark(card, NULL);
    const double *tests = evidence->tests;
    double speed_share = tests[INFORMS] == 0 ? 0 : tests[MATTERS] == 0 ? 1 : SPEED_SHARE;
    if (tests[MATTERS] > 0 &&
        card->least_p[MATTERS] * tests[MATTERS] <= false_alarms * (1 - speed_share))
        return TRUE;
    if (tests[INFORMS] > 0 && card->least_p[INFORMS] * tests[INFORMS] <= false_alarms * speed_share)
        return TRUE;
    return card->is_worse_overall;
}

/* Returns whether a row is for the worse. */
static gboolean list_series(GArray *listed, const CardEvidence *card, const ModelEvidence *model)
{
    gboolean is_worse = FALSE;
    const OutlierRow *clearest = card->clearest.run ? &card->clearest : NULL;
    for (guint i = 0; i < card->rows->len; i++) {
        const OutlierRow *row = &g_array_index(card->rows, OutlierRow, i);
        gboolean is_better = row->verdict == VERDICT_BETTER;
        if (is_worth_listing(row, card) && !(is_better && model->is_split)) {
            g_array_append_vals(listed, row, 1);
            is_worse |= !is_better;
        } else if (!is_better && (!clearest || row->p < clearest->p)) {
            clearest = row;
        }
    }
    if (is_worse || !card->is_worse_overall || !clearest)
        return is_worse;
    g_array_append_vals(listed, clearest, 1);
    return TRUE;
}

static void list_model(const Evidence *evidence, const ModelEvidence *model, double false_alarms,
                       gboolean only_worse, Outliers *outliers)
{
    double most_tests = 0;
    for (guint i = 0; i < model->cards->len; i++)
        most_tests = MAX(most_tests, all_tests(model->cards->pdata[i]));
    for (guint i = 0; i < model->cards->len; i++) {
        CardEvidence *card = model->cards->pdata[i];
        if (all_tests(card) == 0)
            continue;
        if (all_tests(card) < most_tests)
            g_ptr_array_add(outliers->partial_devices, (gpointer)card->run);
        if (!is_outlier(card, evidence, false_alarms))
            continue;
        guint before = outliers->rows->len;
        gboolean is_worse = list_series(outliers->rows, card, model);
        outliers->gate.tally.findings += only_worse ? is_worse : outliers->rows->len > before;
    }
    if (model->too_few.series > 0)
        g_array_append_val(outliers->too_few_peers, model->too_few);
    outliers->gate.tally.inconclusive += (gint64)model->too_few.series;
}

static int farthest_first(gconstpointer left, gconstpointer right)
{
    const OutlierRow *a = left, *b = right;
    int order = COMPARE(figure_round(fabs(b->distance)), figure_round(fabs(a->distance)));
    order = order ? order : strcmp(a->run->device, b->run->device);
    return order ? order : series_compare(a->series, b->series);
}

static int by_device(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const Run *const *)a)->device, (*(const Run *const *)b)->device);
}

void evidence_conclude(Evidence *evidence, gboolean only_worse, Outliers *outliers)
{
    g_autoptr(GPtrArray) names = text_set_sorted(evidence->models);
    for (guint i = 0; i < names->len; i++) {
        const GPtrArray *cards = model_named(evidence, names->pdata[i])->cards;
        for (guint at = 0; at < cards->len; at++)
            outliers->devices += all_tests(cards->pdata[at]) > 0;
    }
    double for_series = FALSE_ALARMS;
    for (guint i = 0; i < names->len; i++)
        if (test_overall(model_named(evidence, names->pdata[i]),
                         FALSE_ALARMS * OVERALL_SHARE / (double)MAX(outliers->devices, 1)))
            for_series = FALSE_ALARMS * (1 - OVERALL_SHARE);
    for (guint i = 0; i < names->len; i++)
        list_model(evidence, model_named(evidence, names->pdata[i]), for_series, only_worse,
                   outliers);
    outliers->gate.tally.judged = evidence->series;
    outliers->gate.tally.inconclusive += outliers->partial_devices->len;
    g_array_sort(outliers->rows, farthest_first);
    g_ptr_array_sort(outliers->partial_devices, by_device);
}
