#include "cli/output/card_status.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/output/cells.h"
#include "cli/output/verdict.h"

/* Of a larger fleet, the table leaves out the cards that pass. */
enum { MOST_PASSING_SHOWN = 16 };

static HookOutcome status_of(const json_t *row)
{
    return MAX(text_lookup("status", json_text_at(row, "status"), HOOK_OUTCOME_NAMES, NULL), 0);
}

static void count_statuses(const json_t *rows, gint64 counts[HOOK_OUTCOMES])
{
    for (gsize i = 0; i < json_array_size(rows); i++)
        counts[status_of(json_array_get(rows, i))]++;
}

/* "8 cards: 1 fails, 1 is unknown, 6 pass" */
static char *summarise(const json_t *reply)
{
    static const char *const VERBS[][2] = {{"passes", "pass"},
                                           {"has a warning", "have warnings"},
                                           {"is unknown", "are unknown"},
                                           {"fails", "fail"}};
    const json_t *rows = json_object_get(reply, "rows"), *gate = json_object_get(reply, "gate");
    gint64 counts[HOOK_OUTCOMES] = {0}, cards = (gint64)json_array_size(rows);
    count_statuses(rows, counts);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT " card%s", cards, text_plural(cards));
    for (int i = HOOK_OUTCOMES - 1, said = 0; i >= 0; i--)
        if (counts[i])
            g_string_append_printf(text, "%s %" G_GINT64_FORMAT " %s", said++ ? "," : ":",
                                   counts[i], VERBS[i][counts[i] > 1]);
    gint64 never_seen = json_integer_at(gate, "missing") - counts[HOOK_UNKNOWN];
    if (never_seen > 0)
        g_string_append_printf(text, "; %" G_GINT64_FORMAT " expected", cards + never_seen);
    return g_string_free(text, FALSE);
}

static char *join_reasons(const json_t *row, gsize most)
{
    const json_t *reasons = json_object_get(row, "reasons");
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < MIN(json_array_size(reasons), most); i++)
        g_string_append_printf(text, "%s%s", i ? ". " : "",
                               json_string_value(json_array_get(reasons, i)));
    if (json_array_size(reasons) > most)
        g_string_append_printf(text, " (and %zu more)", json_array_size(reasons) - most);
    return g_string_free(text, FALSE);
}

static void print_detail(const json_t *row)
{
    g_autofree char *card = verdict_card(row);
    putchar('\n');
    say(stdout, "%s (%s): %s", card, json_text_at(row, "device"), json_text_at(row, "status"));
    const json_t *item;
    gsize i;
    json_array_foreach (json_object_get(row, "reasons"), i, item)
        say(stdout, "- %s", json_string_value(item));
    g_autoptr(Table) table = table_new();
    json_array_foreach (json_object_get(row, "figures"), i, item) {
        Line *line = table_add_line(table);
        verdict_set_series(line, item);
        line_set(line, "value", verdict_figure(item, "value"));
        for (const char *const *key = KEYS("expected", "warn", "fail"); *key; key++)
            line_set(line, *key, row_figure(item, *key));
        line_copy(line, item, KEYS("limits", "status"));
        line_set(line, "time", cell_time(json_text_at(item, "time")));
    }
    table_print(table);
}

static void print_table(const json_t *rows)
{
    g_autoptr(Table) table = table_new();
    const json_t *row;
    gsize i;
    json_array_foreach (rows, i, row) {
        if (status_of(row) == HOOK_PASS && json_array_size(rows) > MOST_PASSING_SHOWN)
            continue;
        Line *line = table_add_line(table);
        line_set(line, "card", verdict_card(row));
        line_copy(line, row, KEYS("model", "status"));
        line_set(line, "why", join_reasons(row, 1));
    }
    table_print(table);
    json_array_foreach (rows, i, row)
        if (json_object_get(row, "figures"))
            print_detail(row);
}

/* A cell of CSV would run the reasons together. */
static json_t *with_reasons_as_text(const json_t *rows)
{
    json_t *copy = json_deep_copy(rows), *row;
    gsize i;
    json_array_foreach (copy, i, row) {
        g_autofree char *text = join_reasons(row, G_MAXSIZE);
        json_put_text(row, "reasons", text);
    }
    return copy;
}

gboolean card_status_print(const json_t *reply, Format format, GError **error)
{
    static const Layout LAYOUT = {
        "device host index pci serial model status baseline reasons time cause action", print_table,
        "No card has results; run the suite `health`."};
    const json_t *rows = json_object_get(reply, "rows"), *gate = json_object_get(reply, "gate");
    g_autofree char *summary = summarise(reply);
    if (format == FORMAT_TABLE && json_array_size(rows) > 0)
        say(stdout, "%s.", summary);
    g_autoptr(json_t) flat = format == FORMAT_CSV ? with_reasons_as_text(rows) : NULL;
    listing_print(&LAYOUT, format, flat ? flat : rows);
    listing_print_no_match(reply);
    verdict_print_unmatched(reply);
    verdict_print_caveats(reply);
    gint64 replaced = json_integer_at(reply, "replaced");
    if (replaced)
        say(stderr, "Left out %" G_GINT64_FORMAT " card%s that another has replaced in its slot.",
            replaced, text_plural(replaced));
    if (row_text_is(gate, "outcome", "passed"))
        return TRUE;
    return fail(error, row_text_is(gate, "outcome", "tripped") ? ERROR_GATE : ERROR_FAILED,
                "the check did not pass: %s", json_text_at(gate, "message"));
}

HookOutcome card_status_outcome(const json_t *reply)
{
    const json_t *worst = json_array_get(json_object_get(reply, "rows"), 0);
    if (json_integer_at(reply, "absent") > 0)
        return HOOK_FAIL;
    if (row_text_is(json_object_get(reply, "gate"), "outcome", "incomplete"))
        return HOOK_UNKNOWN;
    return worst ? status_of(worst) : HOOK_PASS;
}

gboolean card_status_answer_hook(const json_t *reply, const Hook *hook, GError **error)
{
    const json_t *rows = json_object_get(reply, "rows"), *gate = json_object_get(reply, "gate");
    const json_t *worst = json_array_get(rows, 0);
    gint64 counts[HOOK_OUTCOMES] = {0};
    count_statuses(rows, counts);
    HookOutcome of_cards = worst ? status_of(worst) : HOOK_PASS;
    HookOutcome outcome = card_status_outcome(reply);
    g_autofree char *summary = summarise(reply);
    /* A card that was never seen has no row, and a busy one is not to be blamed for it. */
    gboolean is_to_blame = of_cards == outcome || row_text_is(worst, "cause", "absent");
    if (of_cards == HOOK_PASS || !is_to_blame)
        return hook_answer(hook, outcome,
                           outcome == HOOK_UNKNOWN ? json_text_at(gate, "message") : summary,
                           counts, error);
    g_autofree char *card = verdict_card(worst);
    g_autofree char *why = join_reasons(worst, 1);
    g_autofree char *text = g_strdup_printf("%s %s; %s", card, why, summary);
    return hook_answer(hook, outcome, text, counts, error);
}
