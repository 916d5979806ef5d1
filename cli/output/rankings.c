#include "cli/output/rankings.h"

#include "base/text.h"
#include "base/units.h"
#include "cli/output/cells.h"
#include "cli/output/job_status.h"
#include "cli/output/notes.h"
#include "cli/output/verdict.h"

#include <math.h>

enum { MOST_REASONS_SHOWN = 12 };

json_t *ranking_choice(const json_t *row)
{
    json_t *choice = json_copy(json_object_get(row, "params")), *value;
    const char *name;
    json_object_foreach (json_object_get(row, "size"), name, value)
        json_object_del(choice, name);
    return choice;
}

static char *describe_choice(const json_t *row)
{
    g_autoptr(json_t) choice = ranking_choice(row);
    return cell_params(json_text_at(row, "benchmark"), choice);
}

static char *describe_loss(const json_t *row)
{
    if (!row_has_number(row, "ratio") || json_number_at(row, "ratio") == 1)
        return g_strdup("");
    double percent = round(1000 * (json_number_at(row, "ratio") - 1)) / 10;
    g_autofree char *digits = fixed_format(fabs(percent), 1);
    return g_strconcat(percent > 0 ? "+" : percent < 0 ? "-" : "", digits, "%", NULL);
}

static gboolean has_other_version(const json_t *rows, const json_t *one)
{
    const json_t *row;
    gsize i;
    json_array_foreach (rows, i, row)
        if (row_text_is(row, "benchmark", json_text_at(one, "benchmark")) &&
            !row_text_is(row, "version", json_text_at(one, "version")))
            return TRUE;
    return FALSE;
}

static void print_heading(const json_t *reply, const GPtrArray *rows)
{
    const json_t *first = rows->pdata[0];
    const char *benchmark = json_text_at(first, "benchmark");
    g_autoptr(GString) text = g_string_new(benchmark);
    if (has_other_version(json_object_get(reply, "single_choices"), first))
        g_string_append_printf(text, " (version %s)", json_text_at(first, "version"));
    g_string_append_printf(text, " on %s", json_text_at(first, "model"));
    g_autofree char *size = cell_params(benchmark, json_object_get(first, "size"));
    if (*size)
        g_string_append_printf(text, ", at %s", size);
    guint dropped = 0, winners = 0;
    for (guint i = 0; i < rows->len; i++) {
        dropped += json_true_at(rows->pdata[i], "dropped");
        winners += json_integer_at(rows->pdata[i], "rank") == 1;
    }
    g_string_append_printf(text, ": %u variant%s", rows->len, text_plural(rows->len));
    if (dropped > 0)
        g_string_append_printf(text, ", %u dropped early", dropped);
    if (winners > 1)
        g_string_append_printf(text, ", %u tied for first", winners);
    say(stdout, "%s", text->str);
}

static void print_ranking(const json_t *reply, const GPtrArray *rows, gint64 top)
{
    print_heading(reply, rows);
    g_autoptr(Table) table = table_new();
    for (guint i = 0; i < MIN(rows->len, top); i++) {
        const json_t *row = rows->pdata[i];
        Line *line = table_add_line(table);
        line_set(line, "rank",
                 g_strdup_printf("%" G_GINT64_FORMAT "%s", json_integer_at(row, "rank"),
                                 json_true_at(row, "tied") ? " (tie)" : ""));
        line_set(line, "variant", describe_choice(row));
        /* The space keeps a metric that is named like another column apart from it. */
        g_autofree char *title = g_strconcat(" ", json_text_at(row, "metric"), NULL);
        line_set(line, title, verdict_figure(row, "value"));
        line_set(line, "from best", describe_loss(row));
        line_set(line, "flags",
                 json_true_at(row, "dropped") ? g_strdup("dropped")
                                              : cell_plain(json_object_get(row, "flags")));
    }
    table_print(table);
}

static void print_single_choice(const json_t *choice)
{
    if (json_is_null(json_object_get(choice, "params"))) {
        say(stdout, "There is no single choice: no variant is ranked on all of these models.");
        return;
    }
    g_autofree char *variant = describe_choice(choice);
    say(stdout, "The best single choice for all models: %s", variant);
    g_autoptr(Table) table = table_new();
    json_t *model;
    gsize i;
    json_array_foreach (json_object_get(choice, "models"), i, model) {
        Line *line = table_add_line(table);
        g_autofree char *figure = cell_figure(json_number_at(model, "value"));
        g_autofree char *loss = describe_loss(model);
        line_copy(line, model, KEYS("model", "rank"));
        line_set(line, "value", g_strjoin(" ", figure, json_text_at(choice, "unit"), NULL));
        line_set(line, "from best", g_strdup(*loss ? loss : "0.0%"));
        line_set(line, "flags", g_strdup(json_true_at(model, "dropped") ? "dropped" : ""));
    }
    table_print(table);
}

void rankings_print(const json_t *reply, gint64 top)
{
    g_autoptr(GPtrArray) rows = rows_list(json_object_get(reply, "rows"));
    g_autoptr(GPtrArray) problems = rows_group(rows, KEYS(PROBLEM_KEYS));
    for (guint p = 0; p < problems->len; p++) {
        g_autoptr(GPtrArray) models = rows_group(problems->pdata[p], KEYS("model"));
        for (guint m = 0; m < models->len; m++) {
            if (p + m > 0)
                putchar('\n');
            print_ranking(reply, models->pdata[m], top);
        }
        if (models->len > 1) {
            putchar('\n');
            print_single_choice(json_array_get(json_object_get(reply, "single_choices"), p));
        }
    }
}

/* Reasons that differ only in their numbers are one. */
static char *reason_key(const json_t *row, const GRegex *numbers)
{
    g_autofree char *key = row_key(row, KEYS("benchmark", "model", "status"));
    g_autofree char *words =
        g_regex_replace_literal(numbers, json_text_at(row, "reason"), -1, 0, "", 0, NULL);
    return g_strconcat(key, words, NULL);
}

/* In the form of a job's reasons, and the skipped last. */
static json_t *summarise_unranked(const json_t *rows)
{
    g_autoptr(GRegex) numbers = g_regex_new("-?\\b(\\d[\\d.e+-]*|nan|inf)", 0, 0, NULL);
    g_autoptr(json_t) seen = json_object();
    json_t *entries = json_array(), *row;
    gsize i, serious = 0;
    json_array_foreach (rows, i, row) {
        g_autofree char *key = reason_key(row, numbers);
        json_t *entry = json_object_get(seen, key);
        if (!entry) {
            json_put(seen, key, entry = json_copy(row));
            json_object_set(entry, "example", json_object_get(row, "params"));
            gboolean is_skipped = row_text_is(row, "status", "skipped");
            json_array_insert(entries, is_skipped ? json_array_size(entries) : serious++, entry);
        }
        json_put(entry, "points", json_integer(json_integer_at(entry, "points") + 1));
    }
    return entries;
}

static void print_unranked(const json_t *rows)
{
    g_autoptr(json_t) entries = summarise_unranked(rows);
    gsize hidden = 0;
    for (; json_array_size(entries) > MOST_REASONS_SHOWN; hidden++)
        json_array_remove(entries, json_array_size(entries) - 1);
    job_print_reasons(stderr, entries);
    if (hidden > 0)
        say(stderr, "and %zu more reason%s, which --winners FILE lists", hidden,
            text_plural((gint64)hidden));
}

/* What it lost to has turned out wrong, or solves another problem. */
static void note_dropped_winners(GPtrArray *notes, const json_t *rows)
{
    const json_t *row;
    gsize i, count = 0;
    json_array_foreach (rows, i, row)
        count += json_true_at(row, "dropped") && json_number_at(row, "ratio") == 1;
    if (count > 0)
        notes_add(notes,
                  "In %zu ranking%s the winner was dropped early, behind a variant that is not "
                  "ranked there, so the order is rough. Tune again without that variant, or with "
                  "--budget none.",
                  count, text_plural((gint64)count));
}

void rankings_print_notes(const json_t *reply)
{
    fflush(stdout);
    print_unranked(json_object_get(reply, "unranked"));
    g_autoptr(GPtrArray) notes = notes_new();
    const json_t *item;
    gsize i;
    json_array_foreach (json_object_get(reply, "unchecked"), i, item)
        notes_add(notes,
                  "Nothing checks the outputs of %s, so a wrong variant could win. Add a `check` "
                  "to its spec.",
                  json_string_value(item));
    note_dropped_winners(notes, json_object_get(reply, "rows"));
    g_autoptr(GPtrArray) old = rows_list(json_object_get(reply, "old_versions"));
    g_autoptr(GPtrArray) by_benchmark = rows_group(old, KEYS("benchmark"));
    for (i = 0; i < by_benchmark->len; i++) {
        const GPtrArray *own = by_benchmark->pdata[i];
        notes_add(notes, "Left out: %u older version%s of %s. --job ranks one.", own->len,
                  text_plural(own->len), json_text_at(own->pdata[0], "benchmark"));
    }
    verdict_add_caveats(notes, reply);
    notes_say(notes);
}
