#include "analysis/questions/questions.h"
#include "base/compare.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/output/cells.h"
#include "cli/output/verdict.h"

#include <math.h>

static gboolean is_worse(const json_t *row)
{
    return !row_text_is(row, "verdict", "better");
}

static double size_of(const json_t *row)
{
    double ratio = json_number_at(row, "ratio");
    return ratio > 0 ? fabs(log(ratio)) : INFINITY;
}

/* A loss before a gain, a figure that matters before one that informs, and then the largest. */
static int weightiest_first(gconstpointer left, gconstpointer right)
{
    const json_t *a = *(const json_t *const *)left, *b = *(const json_t *const *)right;
    int order = COMPARE(is_worse(b), is_worse(a));
    order = order ? order : COMPARE(json_true_at(b, "matters"), json_true_at(a, "matters"));
    return order ? order : COMPARE(size_of(b), size_of(a));
}

/* An array of rows for each card. */
static GPtrArray *rows_by_card(const json_t *rows)
{
    g_autoptr(GPtrArray) list = rows_list(rows);
    g_ptr_array_sort(list, weightiest_first);
    return rows_group(list, KEYS("device"));
}

static const json_t *leading_row(const GPtrArray *cards, guint index)
{
    return ((const GPtrArray *)cards->pdata[index])->pdata[0];
}

static void print_answer(const GPtrArray *cards)
{
    static const char *const VERDICTS[][2] = {
        {"worse", "worse than"}, {"different", "different from"}, {"better", "better than"}};
    for (gsize v = 0; v < G_N_ELEMENTS(VERDICTS); v++) {
        guint count = 0;
        for (guint i = 0; i < cards->len; i++)
            count += row_text_is(leading_row(cards, i), "verdict", VERDICTS[v][0]);
        if (count > 0)
            say(stdout, "%u %s %s %s peers.", count, count == 1 ? "card is" : "cards are",
                VERDICTS[v][1], count == 1 ? "its" : "their");
    }
    putchar('\n');
}

/* A cause in another benchmark may explain only that one, so it is named. */
static char *likely_cause(const GPtrArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        const char *cause = json_text_at(rows->pdata[i], "cause");
        const char *benchmark = json_text_at(rows->pdata[i], "benchmark");
        if (cause && row_text_is(rows->pdata[0], "benchmark", benchmark))
            return g_strdup(cause);
        if (cause)
            return g_strdup_printf("only for %s: %s", benchmark, cause);
    }
    return g_strdup("none in its telemetry or properties");
}

static void set_figures(Line *line, const json_t *row)
{
    line_set(line, "value", verdict_figure(row, "value"));
    line_set(line, "peers", cell_figure(json_number_at(row, "peer_value")));
    line_set(line, "difference", verdict_size(row));
}

static void print_summary(const json_t *rows)
{
    g_autoptr(GPtrArray) cards = rows_by_card(rows);
    print_answer(cards);
    g_autoptr(Table) table = table_new();
    for (guint i = 0; i < cards->len; i++) {
        const GPtrArray *own = cards->pdata[i];
        const json_t *row = own->pdata[0];
        Line *line = table_add_line(table);
        line_set(line, "card", verdict_card(row));
        const char *pci = row_has_number(row, "index") ? NULL : json_text_at(row, "pci");
        line_set(line, "pci", g_strdup(pci ? pci : ""));
        line_set(line, "series", g_strdup(json_text_at(row, "series")));
        set_figures(line, row);
        line_set(line, "also in",
                 own->len > 1 ? g_strdup_printf("%u more", own->len - 1) : g_strdup(""));
        line_set(line, "likely cause", likely_cause(own));
    }
    table_print(table);
}

static void print_card(const GPtrArray *rows)
{
    const json_t *first = rows->pdata[0];
    g_autofree char *name = verdict_card(first);
    say(stdout, "%s (%s, %s), among %" G_GINT64_FORMAT " peers", name, json_text_at(first, "model"),
        json_text_at(first, "device"), json_integer_at(first, "peers"));
    g_autofree char *cause = likely_cause(rows);
    say(stdout, "Likely cause: %s", cause);
    g_autoptr(Table) table = table_new();
    for (guint i = 0; i < rows->len; i++) {
        const json_t *row = rows->pdata[i];
        Line *line = table_add_line(table);
        verdict_set_series(line, row);
        set_figures(line, row);
        line_set(line, "deviations", fixed_format(fabs(json_number_at(row, "distance")), 1));
        line_copy(line, row, KEYS("flags"));
    }
    table_print(table);
}

static void print_detail(const json_t *rows)
{
    g_autoptr(GPtrArray) cards = rows_by_card(rows);
    print_answer(cards);
    for (guint i = 0; i < cards->len; i++) {
        if (i > 0)
            putchar('\n');
        print_card(cards->pdata[i]);
    }
}

static void print_notes(const json_t *reply, Format format)
{
    gint64 judged = json_integer_at(reply, "devices");
    if (format == FORMAT_TABLE)
        say(stderr, "Judged %" G_GINT64_FORMAT " %s peers.", judged,
            judged == 1 ? "device against its" : "devices against their");
    verdict_print_cards("These lack series that their peers have:",
                        json_object_get(reply, "partial_cards"));
    const json_t *model;
    gsize i;
    json_array_foreach (json_object_get(reply, "too_few_peers"), i, model) {
        gint64 devices = json_integer_at(model, "devices");
        say(stderr,
            "%s has too few peers in %" G_GINT64_FORMAT " series: %" G_GINT64_FORMAT
            " device%s, and it takes %" G_GINT64_FORMAT ". `gpufarm check` judges a card alone.",
            json_text_at(model, "model"), json_integer_at(model, "series"), devices,
            text_plural(devices), json_integer_at(model, "needed"));
    }
}

static gboolean run(const Invocation *invocation, GError **error)
{
    VerdictView view = {
        "/api/v1/outliers",
        {"device host model benchmark version params metric unit value peer_value ratio distance p "
         "verdict peers runs cause flags index pci serial",
         option_given(invocation, "detail") ? print_detail : print_summary, "No outliers."},
        print_notes,
        .judged_key = "devices",
    };
    return verdict_fetch(&view, invocation, error);
}

const Command outliers_command = {
    .name = "outliers",
    .operands = "[FILE...]",
    .summary = "Find devices that stand apart from others of their model",
    .details =
        "From each device's latest run, or all its runs in a period. It takes three devices\n"
        "of a model. Filters choose whom to report, and the model's other cards stay peers.\n"
        "Cards that are all slow alike pass; `gpufarm check` fails them.\n" FILES_HINT,
    .example = "gpufarm outliers --host gpu017\n"
               "  gpufarm outliers --job 7 --fail-on-worse",
    .options =
        OPTION_GROUPS(OUTLIERS_OPTIONS, DETAIL_OPTION, FILTER_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
