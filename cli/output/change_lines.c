#include "cli/output/change_lines.h"

#include "base/compare.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/output/cells.h"
#include "cli/output/verdict.h"

#include <math.h>
#include <string.h>

enum { MOST_LINES = 30, MOST_CARDS_APART = 4 };

static char *day_of(const json_t *row, const char *key)
{
    char *time = cell_time(json_text_at(row, key));
    time[strcspn(time, " ")] = '\0';
    return time;
}

/* "20.1% worse" */
static char *size_of(const json_t *row)
{
    const char *word = json_text_at(row, "verdict");
    if (g_str_equal(word, "different"))
        word = json_number_at(row, "after") > json_number_at(row, "before") ? "higher" : "lower";
    if (!row_has_number(row, "ratio"))
        return g_strdup(word);
    g_autofree char *percent = fixed_format(100 * fabs(json_number_at(row, "ratio") - 1), 1);
    return g_strdup_printf("%s%% %s", percent, word);
}

static void append_series(GString *text, const json_t *row)
{
    const char *benchmark = json_text_at(row, "benchmark");
    g_autofree char *params = row_params(row);
    g_autofree char *before = cell_figure(json_number_at(row, "before"));
    g_autofree char *after = verdict_figure(row, "after");
    g_string_append_printf(text, "%s%s%s %s, %s -> %s", benchmark, *params ? " " : "", params,
                           json_text_at(row, "metric"), before, after);
}

static void append_what_happened(GString *text, const json_t *row)
{
    g_autofree char *size = size_of(row), *since = day_of(row, "time");
    g_autofree char *until = day_of(row, "until"), *healed = day_of(row, "healed_time");
    gint64 results = json_integer_at(row, "results");
    if (row_text_is(row, "kind", "drift"))
        g_string_append_printf(text, "drifted to %s between %s and %s", size, since, until);
    else if (json_true_at(row, "healed"))
        g_string_append_printf(text, "was %s from %s", size, since);
    else
        g_string_append_printf(text, "is %s since %s", size, since);

    if (json_true_at(row, "healed"))
        g_string_append_printf(text, ", and healed on %s", healed);
    else if (row_text_is(row, "kind", "fresh") && results == 1)
        g_string_append(text, json_true_at(row, "suspect")
                                  ? ", in its last run, which may be a spike"
                                  : ", in its last run");
    else if (row_text_is(row, "kind", "fresh"))
        g_string_append_printf(text, ", in its last %" G_GINT64_FORMAT " runs", results);
}

static void print_finding(const char *opening, const json_t *row)
{
    g_autofree char *card = verdict_card(row);
    gint64 steps = json_integer_at(row, "steps"), devices = json_integer_at(row, "devices");
    g_autoptr(GString) text = g_string_new(opening);
    if (devices > 1) {
        g_autofree char *began = day_of(row, "began");
        g_string_append_printf(text, "%" G_GINT64_FORMAT " cards changed, from %s on. ", devices,
                               began);
    }
    g_string_append_printf(text, "%s ", card);
    append_what_happened(text, row);
    g_string_append(text, ": ");
    append_series(text, row);
    if (devices > 1)
        g_string_append_printf(text, "; %" G_GINT64_FORMAT " steps on %" G_GINT64_FORMAT " devices",
                               steps, devices);
    else if (steps > 1)
        g_string_append_printf(text, ", and %" G_GINT64_FORMAT " more series", steps - 1);
    const char *cause = json_text_at(row, "cause");
    say(stdout, "%s.%s%s%s", text->str, cause ? " Likely cause: " : "", cause ? cause : "",
        cause ? "." : "");
}

static void print_alike(const GPtrArray *rows)
{
    g_autoptr(GString) opening = g_string_new(NULL);
    g_string_printf(opening, "%u cards changed alike (", rows->len);
    for (guint i = 0; i < MOST_CARDS_APART; i++) {
        g_autofree char *card = verdict_card(rows->pdata[i]);
        g_string_append_printf(opening, "%s, ", card);
    }
    g_string_append_printf(opening, "and %u more). ", rows->len - MOST_CARDS_APART);
    print_finding(opening->str, rows->pdata[0]);
}

static int urgency_of(const json_t *row)
{
    return 2 * row_text_is(row, "verdict", "worse") + !json_true_at(row, "healed");
}

static int most_urgent_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(urgency_of(*(json_t *const *)b), urgency_of(*(json_t *const *)a));
}

/* Copies of the rows, each with an "event" that is the same for what belongs on one line. */
static json_t *label_events(const json_t *rows)
{
    json_t *labelled = json_deep_copy(rows), *row;
    gsize i;
    json_array_foreach (labelled, i, row) {
        g_autofree char *day = day_of(row, "time");
        if (json_integer_at(row, "devices") > 1)
            json_put(row, "event", json_integer(json_integer_at(row, "finding")));
        else if (!row_text_is(row, "kind", "drift"))
            json_put_text(row, "event", day);
    }
    return labelled;
}

void change_lines_print(const json_t *rows)
{
    g_autoptr(json_t) labelled = label_events(rows);
    g_autoptr(GPtrArray) list = rows_list(labelled);
    g_ptr_array_sort(list, most_urgent_first);
    g_autoptr(GPtrArray) groups =
        rows_group(list, KEYS("event", "kind", "verdict", "healed", "suspect", "cause"));
    guint lines = 0, shown = 0;
    for (guint g = 0; g < groups->len && lines < MOST_LINES; g++) {
        const GPtrArray *group = groups->pdata[g];
        gboolean together = group->len > MOST_CARDS_APART;
        if (together)
            print_alike(group);
        for (guint i = 0; !together && i < group->len; i++)
            print_finding("", group->pdata[i]);
        lines += together ? 1 : group->len;
        shown += group->len;
    }
    if (shown < list->len)
        say(stdout, "There %s %u more finding%s; --detail lists them all.",
            list->len - shown == 1 ? "is" : "are", list->len - shown,
            text_plural(list->len - shown));
}
