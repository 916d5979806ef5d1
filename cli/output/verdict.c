#include "cli/output/verdict.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/inquiry.h"
#include "cli/output/cells.h"
#include "cli/output/notes.h"
#include "record/card_names.h"

static char *name_device(const json_t *device)
{
    return g_strdup(json_string_value(device));
}

static char *name_filter_value(const json_t *entry)
{
    return g_strdup_printf("%s '%s'", json_text_at(entry, "filter"), json_text_at(entry, "value"));
}

static void name_some(GPtrArray *notes, const char *opening, const json_t *items,
                      char *(*name)(const json_t *))
{
    enum { MOST_NAMED = 5 };
    gsize count = json_array_size(items);
    g_autoptr(GString) text = g_string_new(opening);
    for (gsize i = 0; i < MIN(count, MOST_NAMED); i++) {
        g_autofree char *item = name(json_array_get(items, i));
        g_string_append_printf(text, "%s %s", i ? "," : "", item);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(text, " and %zu more", count - MOST_NAMED);
    if (count > 0)
        notes_add(notes, "%s.", text->str);
}

static void print_some(const char *opening, const json_t *items, char *(*name)(const json_t *))
{
    g_autoptr(GPtrArray) notes = notes_new();
    name_some(notes, opening, items, name);
    notes_say(notes);
}

void verdict_add_caveats(GPtrArray *notes, const json_t *reply)
{
    const json_t *entry;
    gsize i;
    json_array_foreach (json_object_get(reply, "left_out"), i, entry) {
        const char *cause = json_text_at(entry, "cause"), *reason = json_text_at(entry, "reason");
        if (g_str_equal(cause, "tenant"))
            reason = "another process was on the device";
        if (g_str_equal(cause, "recorded"))
            reason = "examples from elsewhere";
        if (g_str_equal(cause, "published"))
            reason = "measured by others";
        gint64 count = json_integer_at(entry, "figures");
        notes_add(notes, "Left out %" G_GINT64_FORMAT " figure%s as %s: %s", count,
                  text_plural(count), cause, reason);
    }
    name_some(notes, "The driver could not tell whether other processes were using",
              json_object_get(reply, "tenants_unknown"), name_device);
}

void verdict_print_caveats(const json_t *reply)
{
    g_autoptr(GPtrArray) notes = notes_new();
    verdict_add_caveats(notes, reply);
    notes_say(notes);
}

char *verdict_card(const json_t *row)
{
    return card_name(json_text_at(row, "host"), row_index(row), json_text_at(row, "device"));
}

void verdict_print_cards(const char *opening, const json_t *cards)
{
    print_some(opening, cards, verdict_card);
}

#define UNMATCHED "No result that counts matches"
#define SUSPECT                                                                                    \
    "Suspect: a loss is past the limit, but there are too few runs to be sure. "                   \
    "Measure again with --repeats 3."

void verdict_print_unmatched(const json_t *reply)
{
    print_some(UNMATCHED, json_object_get(reply, "unmatched"), name_filter_value);
}

void verdict_add_notes(GPtrArray *notes, const json_t *reply)
{
    const json_t *gate = json_object_get(reply, "gate");
    if (json_text_at(reply, "no_match"))
        notes_add(notes, "No results: %s.", json_text_at(reply, "no_match"));
    else
        name_some(notes, UNMATCHED, json_object_get(reply, "unmatched"), name_filter_value);
    verdict_add_caveats(notes, reply);
    if (json_is_object(gate))
        notes_add(notes, "The gate: %s.", json_text_at(gate, "message"));
    if (json_integer_at(gate, "suspect"))
        notes_add(notes, SUSPECT);
}

gboolean verdict_check_gate(const json_t *gate, GError **error)
{
    const char *outcome = json_text_at(gate, "outcome"), *message = json_text_at(gate, "message");
    if (!outcome)
        return TRUE;
    verdict_print_cards("Data is missing for", json_object_get(gate, "missing_cards"));
    if (json_integer_at(gate, "suspect"))
        say(stderr, SUSPECT);
    if (g_str_equal(outcome, "tripped"))
        return fail(error, ERROR_GATE, "the gate tripped: %s", message);
    if (!g_str_equal(outcome, "passed"))
        return fail(error, ERROR_FAILED, "the gate cannot pass: %s", message);
    say(stderr, "The gate passed: %s.%s", message,
        json_integer_at(gate, "inconclusive") ? " With --strict it would not." : "");
    return TRUE;
}

gboolean verdict_fetch(const VerdictView *view, const Invocation *invocation, GError **error)
{
    Format format;
    g_autoptr(json_t) reply =
        format_read(invocation, &format, error) ? inquire(invocation, view->path, error) : NULL;
    if (!reply)
        return FALSE;
    if (format == FORMAT_TABLE && view->print_lead)
        view->print_lead(reply);
    Layout layout = view->layout;
    if (view->judged_key && json_integer_at(reply, view->judged_key) == 0)
        layout.if_empty = "There is too little to judge.";
    listing_print(&layout, format, json_object_get(reply, "rows"));
    if (json_text_at(reply, "no_match")) {
        listing_print_no_match(reply);
    } else {
        view->print_notes(reply, format);
        verdict_print_unmatched(reply);
    }
    verdict_print_caveats(reply);
    return verdict_check_gate(json_object_get(reply, "gate"), error);
}

void verdict_set_series(Line *line, const json_t *row)
{
    line_set(line, "benchmark", g_strdup(json_text_at(row, "benchmark")));
    line_set(line, "params", row_params(row));
    line_set(line, "metric", g_strdup(json_text_at(row, "metric")));
}

char *verdict_figure(const json_t *row, const char *key)
{
    g_autofree char *figure = cell_figure(json_number_at(row, key));
    return g_strjoin(" ", figure, json_text_at(row, "unit"), NULL);
}

char *verdict_size(const json_t *row)
{
    const char *verdict = json_text_at(row, "verdict");
    if (!row_has_number(row, "ratio"))
        return g_strdup(verdict);
    g_autofree char *change = cell_change(json_number_at(row, "ratio"));
    return g_strjoin(" ", change, verdict, NULL);
}
