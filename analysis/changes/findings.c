#include "analysis/changes/findings.h"

#include "analysis/changes/events.h"
#include "base/compare.h"
#include "base/statistics.h"

typedef struct {
    GPtrArray *changes;
    Standing standing;
    gboolean has_company;
} Candidate;

static void add_event(GArray *candidates, GHashTable *by_rollout, const Event *event)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(by_rollout, event->rollout));
    if (!number) {
        g_array_append_vals(candidates, &(Candidate){g_ptr_array_new(), NEEDS_COMPANY}, 1);
        number = candidates->len;
    }
    if (event->rollout)
        g_hash_table_insert(by_rollout, (gpointer)event->rollout, GUINT_TO_POINTER(number));
    Candidate *candidate = &g_array_index(candidates, Candidate, number - 1);
    g_ptr_array_extend(candidate->changes, event->changes, NULL, NULL);
    candidate->standing = MIN(candidate->standing, event->standing);
    candidate->has_company |= event->has_company;
}

static int by_device(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(((const Change *)a)->run->device, ((const Change *)b)->run->device);
}

static void candidate_clear(gpointer candidate)
{
    g_ptr_array_unref(((Candidate *)candidate)->changes);
}

static GArray *gather_candidates(GArray *changes, const Searched *searched)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    g_autoptr(GHashTable) by_rollout = g_hash_table_new(NULL, NULL);
    g_array_sort(changes, by_device);
    for (guint next = 0; next < changes->len;) {
        const char *device = g_array_index(changes, Change, next).run->device;
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        while (next < changes->len && g_array_index(changes, Change, next).run->device == device)
            g_ptr_array_add(own, &g_array_index(changes, Change, next++));
        gsize series = GPOINTER_TO_SIZE(g_hash_table_lookup(searched->by_device, device));
        g_autoptr(GArray) events = events_gather(own, series);
        for (guint i = 0; i < events->len; i++)
            add_event(candidates, by_rollout, &g_array_index(events, Event, i));
    }
    return candidates;
}

/* The few series that matter have half of the false alarms, so that the many which only inform do
 * not drown them. */
static double weighted_p(const Change *change, const Searched *searched)
{
    gsize alike =
        change->role == ROLE_SPEED ? searched->informing : searched->all - searched->informing;
    return alike == searched->all ? change->p
                                  : change->p * 2 * (double)alike / (double)searched->all;
}

/* Simes's rule, which holds for series that move together. */
static double chance_of(const Candidate *candidate, const Searched *searched)
{
    if (candidate->has_company)
        return 0;
    g_autofree double *chances = g_new(double, candidate->changes->len);
    gsize count = 0;
    for (guint i = 0; i < candidate->changes->len; i++) {
        const Change *change = candidate->changes->pdata[i];
        if (change->standing != NEEDS_COMPANY)
            chances[count++] = weighted_p(change, searched);
    }
    sort_doubles(chances, count);
    double chance = 1;
    for (gsize i = 0; i < count; i++)
        chance = MIN(chance, chances[i] / (double)(i + 1));
    return chance;
}

/* Within a finding, a health figure says more than a speed that moved a little further, and what
 * most series call a drift is one. */
static int compare_as_leads(const Change *a, const Change *b, gboolean drifts)
{
    int order = COMPARE(a->verdict == VERDICT_WORSE, b->verdict == VERDICT_WORSE);
    order = order ? order : COMPARE(b->healed, a->healed);
    order = order ? order
                  : COMPARE((a->kind == MOVE_DRIFT) == drifts, (b->kind == MOVE_DRIFT) == drifts);
    double a_weight = a->role == ROLE_HEALTH ? 2 : 1, b_weight = b->role == ROLE_HEALTH ? 2 : 1;
    return order ? order : COMPARE(a->size * a_weight, b->size * b_weight);
}

static int by_series_device_and_time(const void *left, const void *right)
{
    const Change *a = *(Change *const *)left, *b = *(Change *const *)right;
    int order = series_compare(a->series, b->series);
    order = order ? order : g_strcmp0(a->run->device, b->run->device);
    return order ? order : COMPARE(a->time_us, b->time_us);
}

static void put_lead_first(GPtrArray *changes)
{
    gsize drifts = 0;
    for (guint i = 0; i < changes->len; i++)
        drifts += ((const Change *)changes->pdata[i])->kind == MOVE_DRIFT;
    g_ptr_array_sort(changes, by_series_device_and_time);
    guint lead = 0;
    for (guint i = 1; i < changes->len; i++)
        if (compare_as_leads(changes->pdata[i], changes->pdata[lead], 2 * drifts >= changes->len) >
            0)
            lead = i;
    g_ptr_array_insert(changes, 0, g_ptr_array_steal_index(changes, lead));
}

static Finding finding_of(const Candidate *candidate)
{
    Finding finding = {g_ptr_array_ref(candidate->changes), .began_us = G_MAXINT64,
                       .suspect = candidate->standing == SUSPECT};
    g_autoptr(GHashTable) devices = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < finding.changes->len; i++) {
        const Change *change = finding.changes->pdata[i];
        finding.devices += g_hash_table_add(devices, (gpointer)change->run->device);
        finding.worse += change->verdict == VERDICT_WORSE;
        finding.began_us = MIN(finding.began_us, change->time_us);
    }
    put_lead_first(finding.changes);
    return finding;
}

static void finding_clear(gpointer finding)
{
    g_ptr_array_unref(((Finding *)finding)->changes);
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(finding_lead(b)->size, finding_lead(a)->size);
}

/* Benjamini and Hochberg's rule. An event counts once, so its many changes do not lower the bar for
 * the other series. */
GArray *findings_choose(GArray *changes, const Searched *searched)
{
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_array_set_clear_func(findings, finding_clear);
    g_autoptr(GArray) candidates = gather_candidates(changes, searched);
    guint count = candidates->len;
    if (count == 0)
        return findings;
    g_autofree double *chances = g_new(double, count);
    for (guint i = 0; i < count; i++)
        chances[i] = chance_of(&g_array_index(candidates, Candidate, i), searched);
    double max_p =
        discovery_threshold(chances, count, CHANGES_FALSE_ALARMS * count / (double)searched->all);
    for (guint i = 0; i < count; i++) {
        if (chances[i] > max_p || chances[i] == 1)
            continue;
        Finding finding = finding_of(&g_array_index(candidates, Candidate, i));
        g_array_append_val(findings, finding);
    }
    g_array_sort(findings, largest_first);
    return findings;
}
