#include "coordinator/alerts/judgement.h"

#include "analysis/questions/common.h"
#include "coordinator/alerts/faults.h"
#include "coordinator/db/farm_source.h"
#include "coordinator/db/filter_json.h"

/* Healthy cards' health figures move by less. */
static const double LEAST_LOSS = 0.02;

typedef struct {
    const Unjudged *devices;
    gsize count;
    ObservationSource *farm;
    Baseline *baseline;
    Arguments *chosen; /* the filter for those devices */
    Check *check, *fresh_check;
    Changes *changes;
    gint64 baseline_us, now_us;
} Inquiry;

static void inquiry_clear(Inquiry *inquiry)
{
    g_clear_pointer(&inquiry->changes, changes_free);
    g_clear_pointer(&inquiry->fresh_check, check_free);
    g_clear_pointer(&inquiry->check, check_free);
    g_clear_pointer(&inquiry->baseline, baseline_free);
    arguments_free(inquiry->chosen);
    source_free(inquiry->farm);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, inquiry_clear)

static void choose_device(Arguments *arguments, const char *device)
{
    /* farm.matches() finds these without trying each as a pattern. */
    g_autofree char *folded = g_ascii_strdown(device, -1);
    arguments_add(arguments, "device", folded);
}

static Check *check_since(const Inquiry *inquiry, const Arguments *chosen, gint64 since_us,
                          GError **error)
{
    g_autoptr(Filter) filter = filter_parse(chosen, error);
    if (!filter)
        return NULL;
    filter->period.since_us = since_us;
    return check_cards(inquiry->farm, &(CheckOptions){filter, inquiry->baseline}, error);
}

static gboolean shows_a_fault(const CardVerdict *verdict)
{
    for (guint i = 0; i < verdict->reasons->len; i++)
        if (g_array_index(verdict->reasons, Reason, i).cause != CAUSE_UNJUDGED)
            return TRUE;
    return FALSE;
}

/* `check` goes by each series' latest figure, however old. So it is asked again about what it has
 * found, with only the fresh results. */
static gboolean check_twice(Inquiry *inquiry, GError **error)
{
    inquiry->check = check_since(inquiry, inquiry->chosen, NO_START, error);
    if (!inquiry->check)
        return FALSE;
    g_autoptr(Arguments) faulty = arguments_new();
    for (guint i = 0; i < inquiry->check->cards->len; i++) {
        const CardVerdict *verdict = inquiry->check->cards->pdata[i];
        if (shows_a_fault(verdict))
            choose_device(faulty, verdict->card.device);
    }
    if (!argument_text(faulty, "device"))
        return TRUE;
    inquiry->fresh_check = check_since(inquiry, faulty, inquiry->now_us - FRESH_FOR_US, error);
    return inquiry->fresh_check != NULL;
}

/* Most built-in benchmarks have only speeds that inform, and are not read at all. */
static gboolean may_show_a_fault(const char *benchmark)
{
    const Benchmark *built_in = catalogue_get(benchmark);
    return built_in ? built_in->health != NULL : !is_derived(benchmark);
}

static Arguments *choose_benchmarks(Inquiry *inquiry, Db *db, GError **error)
{
    g_autoptr(Filter) filter = filter_parse(inquiry->chosen, error);
    g_autofree char *devices = filter ? filter_to_sql(filter) : NULL;
    g_autoptr(DbRows) scope =
        devices ? db_select_one(db, "find_search_scope", DB_ARGS(devices), error) : NULL;
    if (!scope)
        return NULL;
    inquiry->baseline_us = db_time(scope, "baseline_time");
    Arguments *chosen = arguments_copy(inquiry->chosen);
    for (DbArray benchmarks = db_array(scope, "benchmarks"); benchmarks.left > 0;) {
        g_autofree char *benchmark = db_array_next_text(&benchmarks);
        if (may_show_a_fault(benchmark))
            arguments_add(chosen, "benchmark", benchmark);
    }
    return chosen;
}

static gboolean search_for_losses(Inquiry *inquiry, Db *db, GError **error)
{
    g_autoptr(Arguments) chosen = choose_benchmarks(inquiry, db, error);
    if (!chosen || !argument_text(chosen, "benchmark"))
        return chosen != NULL;
    g_autoptr(Filter) filter = filter_parse(chosen, error);
    ChangesOptions options = {filter, LEAST_LOSS, inquiry->baseline};
    for (gsize i = 0; i < inquiry->count; i++)
        options.results = MAX(options.results, inquiry->devices[i].results);
    inquiry->changes = filter ? find_changes(inquiry->farm, &options, error) : NULL;
    return inquiry->changes != NULL;
}

static const CardVerdict *verdict_on(const Check *check, const char *device)
{
    for (guint i = 0; check && i < check->cards->len; i++) {
        const CardVerdict *verdict = check->cards->pdata[i];
        if (g_str_equal(verdict->card.device, device))
            return verdict;
    }
    return NULL;
}

static json_t *fault_to_json(const Fault *fault)
{
    return json_pack("{s:s, s:b, s:b, s:f, s:s, s:s?, s:I, s:o}", "cause", cause_name(fault->cause),
                     "is_critical", fault->is_critical, "may_open", fault->may_open, "size",
                     fault->size, "action", fault->action, "rollout", fault->rollout, "results",
                     (json_int_t)fault->results, "evidence", texts_to_json(fault->evidence));
}

static json_t *judgement_to_json(const Inquiry *inquiry, const Unjudged *device)
{
    const CardVerdict *verdict = verdict_on(inquiry->check, device->device);
    CardFindings findings = {verdict,
                             verdict_on(inquiry->fresh_check, device->device),
                             inquiry->changes,
                             device->device,
                             inquiry->baseline_us,
                             inquiry->now_us};
    json_t *object = json_pack("{s:I, s:s, s:[]}", "device_id", (json_int_t)device->id, "unjudged",
                               device->unjudged, "faults");
    if (verdict)
        json_put_text(object, "status", card_status_name(verdict->status));
    g_autoptr(GArray) faults = card_faults(&findings);
    for (guint i = 0; i < faults->len; i++)
        json_array_append_new(json_object_get(object, "faults"),
                              fault_to_json(&g_array_index(faults, Fault, i)));
    return object;
}

char *judge_devices(Db *db, const Unjudged *devices, gsize count, GError **error)
{
    g_auto(Inquiry) inquiry = {devices, count, farm_source_new(db), .chosen = arguments_new(),
                               .now_us = g_get_real_time()};
    for (gsize i = 0; i < count; i++)
        choose_device(inquiry.chosen, devices[i].device);
    inquiry.baseline = baseline_open(inquiry.farm, NULL, error);
    if (!inquiry.baseline || !check_twice(&inquiry, error))
        return NULL;
    if (!search_for_losses(&inquiry, db, error))
        return NULL;
    g_autoptr(json_t) judgements = json_array();
    for (gsize i = 0; i < count; i++)
        json_array_append_new(judgements, judgement_to_json(&inquiry, &devices[i]));
    return json_to_text(judgements);
}
