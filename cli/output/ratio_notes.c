#include "cli/output/ratio_notes.h"

#include "base/text.h"
#include "cli/output/notes.h"
#include "cli/output/ratio_table.h"

enum { MOST_REMARKS = 10 };

/* What the table has no room for. Each is said once, with the number of series that it is true of.
 */
typedef struct {
    GPtrArray *texts; /* in the order first met */
    GHashTable *counts;
} Remarks;

/* Frees the text. */
static void count_remark(Remarks *remarks, const json_t *row, char *text)
{
    char *remark = g_strconcat(json_text_at(row, "group"), ": ", text, NULL);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(remarks->counts, remark));
    if (count == 0)
        g_ptr_array_add(remarks->texts, remark);
    g_hash_table_insert(remarks->counts, remark, GUINT_TO_POINTER(count + 1));
    g_free(text);
}

static char *sample_sizes(const json_t *row)
{
    gint64 devices = json_integer_at(row, "devices"), runs = json_integer_at(row, "runs");
    return g_strdup_printf("%" G_GINT64_FORMAT " device%s and %" G_GINT64_FORMAT
                           " run%s, against %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT "%s",
                           devices, text_plural(devices), runs, text_plural(runs),
                           json_integer_at(row, "baseline_devices"),
                           json_integer_at(row, "baseline_runs"),
                           json_true_at(row, "paired") ? ", paired by device" : "");
}

static void count_remarks(Remarks *remarks, const json_t *row)
{
    gint64 missing = json_integer_at(row, "missing_devices");
    if (row_has_number(row, "baseline_value"))
        count_remark(remarks, row, sample_sizes(row));
    if (json_text_at(row, "differs"))
        count_remark(remarks, row,
                     g_strconcat("also differs in ", json_text_at(row, "differs"), NULL));
    if (json_text_at(row, "instructions"))
        count_remark(
            remarks, row,
            g_strconcat("its instructions differ in ", json_text_at(row, "instructions"), NULL));
    if (json_text_at(row, "reason"))
        count_remark(remarks, row, g_strdup(json_text_at(row, "reason")));
    else if (missing)
        count_remark(remarks, row,
                     g_strdup_printf("no figure from %" G_GINT64_FORMAT " device%s", missing,
                                     text_plural(missing)));
}

static void add_remarks(GPtrArray *notes, const GPtrArray *rows)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Remarks remarks = {texts, counts};
    for (guint i = 0; i < rows->len; i++)
        count_remarks(&remarks, rows->pdata[i]);

    for (guint i = 0; i < MIN(texts->len, MOST_REMARKS); i++)
        notes_add(notes, "%s (%u series)", (char *)texts->pdata[i],
                  GPOINTER_TO_UINT(g_hash_table_lookup(counts, texts->pdata[i])));
    if (texts->len > MOST_REMARKS)
        notes_add(notes, "And %u more such remarks; CSV and JSON have them for each row.",
                  texts->len - MOST_REMARKS);
}

static char *name_baseline(const json_t *reply)
{
    const char *by = json_text_at(reply, "by"), *key = json_text_at(reply, "key");
    if (g_str_equal(by, "time"))
        return g_strdup("the baseline's period");
    return g_strjoin(" ", key ? key : by, json_text_at(reply, "baseline"), NULL);
}

static void add_summary(GPtrArray *notes, const json_t *rows)
{
    static const char *const VERDICTS[] = {"better", "worse", "different", "same", "inconclusive"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize v = 0; v < G_N_ELEMENTS(VERDICTS); v++) {
        gsize count = 0;
        for (gsize i = 0; i < json_array_size(rows); i++)
            count += row_text_is(json_array_get(rows, i), "verdict", VERDICTS[v]);
        if (count)
            g_string_append_printf(text, "%s%zu %s", text->len ? ", " : "", count, VERDICTS[v]);
    }
    notes_add(notes, "In all: %s.", text->str);
}

static void add_table_notes(GPtrArray *notes, const json_t *reply)
{
    const json_t *rows = json_object_get(reply, "rows"), *row;
    gboolean compared = FALSE, doubtful = FALSE;
    gsize i;
    json_array_foreach (rows, i, row) {
        compared |= row_has_number(row, "baseline_value");
        doubtful |= row_text_is(row, "verdict", "inconclusive");
    }
    g_autofree char *baseline = name_baseline(reply);
    if (compared)
        notes_add(notes, "Ratios are over %s.%s", baseline,
                  doubtful ? " A ? marks one that takes more runs or cards to settle." : "");
    else
        notes_add(notes, "Nothing has a series in common with %s, so there are no ratios.",
                  baseline);
    g_autoptr(GPtrArray) list = rows_list(rows);
    g_autoptr(GHashTable) with_own_baseline = ratios_with_own_baseline(list);
    if (g_hash_table_size(with_own_baseline) > 0)
        notes_add(notes,
                  "Only cards that are on both sides count; their own baseline follows 'against'.");
    add_remarks(notes, list);
    if (compared && json_array_size(rows) > MANY_RATIOS)
        add_summary(notes, rows);
}

void ratios_add_notes(GPtrArray *notes, const json_t *reply, gboolean withheld)
{
    const json_t *rows = json_object_get(reply, "rows");
    if (json_array_size(rows) == 0)
        return;
    if (!withheld) {
        add_table_notes(notes, reply);
        return;
    }
    g_autoptr(GPtrArray) list = rows_list(rows);
    g_autofree char *baseline = name_baseline(reply);
    notes_add(notes,
              "Against %s. --detail lists the series that hold the gate; CSV and JSON have all.",
              baseline);
    add_remarks(notes, list);
}
