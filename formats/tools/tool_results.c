#include "formats/tools/tool_results.h"

#include "base/error.h"
#include "base/message_json.h"
#include "base/statistics.h"
#include "base/text.h"
#include "formats/derived_id.h"
#include "record/rules.h"

#include <string.h>

typedef struct {
    Pb__Run *run;
    const Pb__Result *result;
    gsize line;
    const Pb__Run *peer; /* NULL unless it is between two cards */
} Entry;

typedef struct {
    Pb__Run *run;
    json_t *result; /* its figures are an object by metric, and each has samples */
    gsize line;
    const Pb__Run *peer;
} Gathered;

static void gathered_clear(gpointer gathered)
{
    json_decref(((Gathered *)gathered)->result);
}

ToolResults *tool_results_new(const Source *source)
{
    ToolResults *results = g_new(ToolResults, 1);
    *results = (ToolResults){
        .source = source,
        .arena = arena_new(),
        .entries = g_array_new(FALSE, FALSE, sizeof(Entry)),
        .unidentified = g_ptr_array_new(),
        .time_us = source->time_us,
        .gathered = g_array_new(FALSE, FALSE, sizeof(Gathered)),
        .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .cards = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    g_array_set_clear_func(results->gathered, gathered_clear);
    return results;
}

void tool_results_free(ToolResults *results)
{
    arena_free(results->arena);
    g_array_unref(results->entries);
    g_ptr_array_unref(results->unidentified);
    g_array_unref(results->gathered);
    g_hash_table_unref(results->places);
    g_hash_table_unref(results->cards);
    g_free(results);
}

gboolean tool_results_check_gpu_count(const ToolResults *results, gsize count, GError **error)
{
    gsize given = results->source->device_count;
    return given == 0 || given == count ||
           fail(error, ERROR_INPUT,
                "the file has %zu GPU%s; give --device once for each, in the file's order", count,
                text_plural((gint64)count));
}

/* The same card of the same host gets the same name from every file, and so has a history. */
static json_t *made_up_name(const char *host, const char *model, json_t *stolen_place)
{
    g_autoptr(json_t) card = json_pack("[s?, s, o]", host, model, stolen_place);
    g_autoptr(json_t) uuid = uuid_derived_from(card);
    return json_sprintf("IMP-%s", json_string_value(uuid));
}

/* FALSE for the names that many machines share. */
static gboolean names_a_machine(const char *host)
{
    static const char *const COMMON[] = {"localhost", "localhost.localdomain", "unknown", NULL};
    return host && *host && !g_strv_contains(COMMON, host);
}

/* Gives the device the UUID that the Source has for it, if any. */
static gboolean take_uuid(const Source *source, gsize position, json_t *device, GError **error)
{
    const char *uuid = json_text_at(device, "uuid");
    if (source->find_card && g_str_equal(json_text_at(device, "kind"), "gpu")) {
        const char *pci = json_text_at(json_object_get(device, "properties"), "pci");
        if (!(uuid = source->find_card(position, uuid, pci, source->farm, error)))
            return FALSE;
    } else if (!uuid && position < source->device_count) {
        uuid = source->devices[position];
    }
    json_put(device, "uuid", json_string(uuid));
    return TRUE;
}

Pb__Run *tool_results_add_run(ToolResults *results, gsize position, const char *host,
                              json_t *stolen_device, GError **error)
{
    const Source *source = results->source;
    g_autoptr(json_t) device = stolen_device;
    if (!results->time_us) {
        fail(error, ERROR_INPUT,
             "the file does not say when it was measured; give --time when importing it");
        return NULL;
    }
    host = names_a_machine(host) ? host : source->host;
    if (!json_text_at(device, "model"))
        json_put(device, "model", json_string(source->model));
    const char *model = json_text_at(device, "model");
    if (!model) {
        fail(error, ERROR_INPUT, "the file does not say what it was measured on; give --model");
        return NULL;
    }
    if (!take_uuid(source, position, device, error))
        return NULL;
    gboolean is_named = json_text_at(device, "uuid") != NULL;
    if (!is_named)
        json_put(device, "uuid", made_up_name(host, model, json_integer((json_int_t)position)));
    g_autoptr(json_t) json = json_pack("{s:I, s:s?, s:O}", "time_us", (json_int_t)results->time_us,
                                       "host", host, "device", device);
    json_put(json, "id", uuid_derived_from(json));
    /* A position depends on which cards the tool could see, so a PCI address makes a better name.
     * The id above does without it, to stay the one that farms have for this file. */
    json_t *pci = json_object_get(json_object_get(device, "properties"), "pci");
    if (!is_named && pci)
        json_put(device, "uuid", made_up_name(host, model, json_incref(pci)));
    Pb__Run *run = message_from_json(results->arena, &pb__run__descriptor, json, error);
    if (!run || !record_check_run(run, error))
        return NULL;
    if (!is_named)
        g_ptr_array_add(results->unidentified, run);
    return run;
}

Pb__Run *tool_results_add_host(ToolResults *results, const char *host, const char *made_of,
                               GError **error)
{
    /* Hosts with the same cards are each other's peers. */
    made_of = made_of ? made_of : results->source->model;
    json_t *device = json_pack("{s:s, s:o*}", "kind", "host", "model",
                               made_of ? json_sprintf("host with %s", made_of) : NULL);
    return tool_results_add_run(results, G_MAXINT, host, device, error);
}

void tool_results_name_card(ToolResults *results, const Pb__Run *on_host, Pb__Run *on_card)
{
    if (!g_hash_table_contains(results->cards, on_host))
        g_hash_table_insert(results->cards, (gpointer)on_host, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(results->cards, on_host), on_card);
}

/* With spaces between; NULL if the run names none. */
static char *list_cards(const ToolResults *results, const Pb__Run *run)
{
    const GPtrArray *cards = g_hash_table_lookup(results->cards, run);
    if (!cards)
        return NULL;
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < cards->len; i++)
        g_string_append_printf(list, i ? " %s" : "%s", ((Pb__Run *)cards->pdata[i])->device->uuid);
    return g_string_free(list, FALSE);
}

gboolean tool_results_add(ToolResults *results, Pb__Run *run, json_t *stolen_result, GError **error)
{
    g_autoptr(json_t) json = stolen_result;
    json_put(json, "time_us", json_integer(run->time_us));
    if (!json_object_get(json, "status"))
        json_put(json, "status", json_string("measured"));
    Entry entry = {run, message_from_json(results->arena, &pb__result__descriptor, json, error),
                   results->line};
    if (!entry.result || !record_check_result(entry.result, error))
        return FALSE;
    g_array_append_val(results->entries, entry);
    /* A run's id follows from all that it holds, so two files are two runs even at one time. */
    g_autoptr(json_t) so_far = json_pack("[s, O]", run->id, json);
    g_autoptr(json_t) id = uuid_derived_from(so_far);
    run->id = arena_strdup(results->arena, json_string_value(id));
    return TRUE;
}

static gboolean has_failed(const json_t *result)
{
    return g_strcmp0(json_text_at(result, "status"), "failed") == 0;
}

static void merge(json_t *into, const json_t *result)
{
    if (!json_object_get(result, "figures")) {
        if (has_failed(result) && !has_failed(into))
            result_set_status(into, "failed", json_text_at(result, "reason"));
        return;
    }
    if (has_failed(into))
        return;
    /* One part was skipped, and another measured. */
    if (json_object_del(into, "status") == 0)
        json_object_del(into, "reason");
    json_t *figure;
    gsize i;
    json_array_foreach (json_object_get(result, "figures"), i, figure) {
        json_t *figures = json_member(into, "figures", json_object);
        const char *metric = json_text_at(figure, "metric");
        if (!json_object_get(figures, metric))
            json_object_set(figures, metric, figure);
        json_t *known = json_object_get(figures, metric);
        json_array_append(json_member(known, "samples", json_array),
                          json_object_get(figure, "value"));
    }
}

void tool_results_gather(ToolResults *results, Pb__Run *run, json_t *stolen_result)
{
    tool_results_gather_between(results, run, NULL, stolen_result);
}

void tool_results_gather_between(ToolResults *results, Pb__Run *run, const Pb__Run *peer,
                                 json_t *stolen_result)
{
    g_autofree char *cards = list_cards(results, run);
    g_autoptr(json_t) result = stolen_result;
    g_autoptr(json_t) point = json_pack(
        "[s, s?, O?, O?, O?]", run->device->uuid, cards, json_object_get(result, "benchmark"),
        json_object_get(result, "version"), json_object_get(result, "params"));
    g_autofree char *key = json_to_key(point);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(results->places, key));
    if (!place) {
        Gathered first = {run, json_copy(result), results->line, peer};
        json_object_del(first.result, "figures");
        place = g_array_append_val(results->gathered, first)->len;
        g_hash_table_insert(results->places, g_steal_pointer(&key), GUINT_TO_POINTER(place));
    }
    merge(g_array_index(results->gathered, Gathered, place - 1).result, result);
}

static void take_median(json_t *figure)
{
    const json_t *samples = json_object_get(figure, "samples");
    gsize count = json_array_size(samples);
    g_autofree double *values = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        values[i] = json_number_value(json_array_get(samples, i));
    if (count > 1)
        json_put(figure, "value", json_real(median_of(values, count)));
    else
        json_object_del(figure, "samples");
}

static gboolean add_gathered(ToolResults *results, GError **error)
{
    for (guint i = 0; i < results->gathered->len; i++) {
        const Gathered *point = &g_array_index(results->gathered, Gathered, i);
        json_t *list = json_array(), *figure;
        const char *metric;
        json_object_foreach (json_object_get(point->result, "figures"), metric, figure) {
            take_median(figure);
            json_array_append(list, figure);
        }
        json_put(point->result, "figures", list);
        results->line = point->line;
        if (!tool_results_add(results, point->run, json_incref(point->result), error))
            return source_fail_at(results->source, point->line, error);
        tool_results_name_peer(results, point->peer);
    }
    return TRUE;
}

void tool_results_name_peer(ToolResults *results, const Pb__Run *peer)
{
    g_array_index(results->entries, Entry, results->entries->len - 1).peer = peer;
}

/* Only now are the cards' names final. The fact is also no part of the run's id this way. */
static const Pb__Result *with_cards_named(const ToolResults *results, const Entry *entry)
{
    Arena *arena = results->arena;
    g_autofree char *cards = list_cards(results, entry->run);
    if (!entry->peer && !cards)
        return entry->result;
    Pb__Result *result = arena_alloc(arena, sizeof *result);
    *result = *entry->result;
    result->facts = NULL;
    result->n_facts = 0;
    for (gsize i = 0; i < entry->result->n_facts; i++)
        ARENA_APPEND(arena, result, facts, entry->result->facts[i]);
    ARENA_APPEND(arena, result, facts,
                 cards ? field_new_text(arena, "devices", cards)
                       : field_new_text(arena, "peer_device", entry->peer->device->uuid));
    return result;
}

static gboolean identify_cards(const ToolResults *results, GError **error)
{
    const Source *source = results->source;
    for (guint i = 0; source->identify_card && i < results->unidentified->len; i++) {
        Pb__Run *run = results->unidentified->pdata[i];
        char *name = source->identify_card(run, source->farm, error);
        if (!name)
            return source_fail_at(source, 0, error);
        run->device->uuid = arena_adopt(results->arena, name);
    }
    return TRUE;
}

gboolean tool_results_visit(ToolResults *results, ResultVisitor visit, gpointer data,
                            GError **error)
{
    if (!add_gathered(results, error) || !identify_cards(results, error))
        return FALSE;
    for (guint i = 0; i < results->entries->len; i++) {
        const Entry *entry = &g_array_index(results->entries, Entry, i);
        if (!visit(entry->run, with_cards_named(results, entry), entry->line, data, error))
            return FALSE;
    }
    return results->entries->len > 0 ||
           fail(error, ERROR_INPUT, "%s: the file has no results", results->source->name);
}

json_t *result_json(const char *tool, const char *test, const char *version, json_t *stolen_params)
{
    return json_pack("{s:s++, s:s, s:o}", "benchmark", tool, ".", test, "version",
                     version ? version : "imported", "params",
                     stolen_params ? stolen_params : json_object());
}

void result_add_figure(json_t *result, const char *metric, const char *unit, const char *better,
                       double value)
{
    json_array_append_new(json_member(result, "figures", json_array),
                          figure_json(metric, unit, better, value));
}

void result_set_status(json_t *result, const char *status, const char *reason)
{
    json_put_text(result, "status", status);
    json_put_text(result, "reason", reason && *reason ? reason : status);
    json_object_del(result, "figures");
}

json_t *figure_json(const char *metric, const char *unit, const char *better, double value)
{
    return json_pack("{s:s, s:s, s:s, s:o?}", "metric", metric, "unit", unit, "better", better,
                     "value", json_real(value));
}

json_t *number_json(const json_t *value)
{
    const char *text = json_string_value(value);
    g_autoptr(json_t) number =
        text ? json_from_text(text, strlen(text), NULL) : json_deep_copy(value);
    return json_is_number(number) ? g_steal_pointer(&number) : NULL;
}
