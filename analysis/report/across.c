#include "analysis/report/across.h"

#include "base/compare.h"

/* Healthy cards of one model differ by several percent, so less than this is no difference. */
static const double DIFFERENT = 1.1;

/* A label that is new goes after the one that it follows in its own list. */
static void merge_labels(GPtrArray *labels, const GArray *statements)
{
    guint place = 0;
    for (guint i = 0; i < statements->len; i++, place++) {
        const char *label = g_array_index(statements, Statement, i).label;
        if (!g_ptr_array_find_with_equal_func(labels, label, g_str_equal, &place))
            g_ptr_array_insert(labels, (int)place, (gpointer)label);
    }
}

static const Statement *conclusion_at(const Across *across, guint column, const char *topic)
{
    return statement_find(((const Answer *)across->columns->pdata[column])->conclusions, topic);
}

static const char *name_at(const Across *across, guint column)
{
    return ((const Answer *)across->columns->pdata[column])->subject->name;
}

typedef enum { NOT_SHARED, AGREED, DISPUTED } Agreement;

/* Tells of a dispute, with each verdict once: "yes on A and B; no on C". */
static Agreement describe_topic(Across *across, const char *topic)
{
    g_autoptr(GString) verdicts = g_string_new(NULL);
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    guint subjects = 0;
    for (guint first = 0; first < across->columns->len; first++) {
        const Statement *verdict = conclusion_at(across, first, topic);
        if (!verdict || !g_hash_table_add(told, (gpointer)verdict->text))
            continue;
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint column = first; column < across->columns->len; column++) {
            const Statement *other = conclusion_at(across, column, topic);
            if (other && g_str_equal(other->text, verdict->text))
                g_ptr_array_add(names, (gpointer)name_at(across, column));
        }
        g_string_append_printf(verdicts, "%s%s on ", verdicts->len ? "; " : "", verdict->text);
        for (guint i = 0; i < names->len; i++) {
            const char *joint = i == 0 ? "" : i + 1 < names->len ? ", " : " and ";
            g_string_append(g_string_append(verdicts, joint), names->pdata[i]);
        }
        subjects += names->len;
    }
    if (g_hash_table_size(told) < 2)
        return subjects < 2 ? NOT_SHARED : AGREED;
    g_string_append_printf(across->sentence, "They differ on %s: %s. ", topic, verdicts->str);
    return DISPUTED;
}

static Agreement describe_conclusions(Across *across)
{
    g_autoptr(GPtrArray) topics = g_ptr_array_new();
    for (guint i = 0; i < across->columns->len; i++)
        merge_labels(topics, ((const Answer *)across->columns->pdata[i])->conclusions);
    Agreement overall = NOT_SHARED;
    for (guint i = 0; i < topics->len; i++) {
        Agreement agreement = describe_topic(across, topics->pdata[i]);
        overall = MAX(overall, agreement);
    }
    return overall;
}

typedef struct {
    const Statement *low, *high;
    const char *low_on, *high_on;
    double ratio; /* 0 unless it is a key row of two subjects */
} Gap;

static gboolean is_within(Bracket bracket, double value)
{
    return bracket.below <= value && value <= bracket.above;
}

static Gap gap_in(const Across *across, const char *label)
{
    Gap gap = {0};
    for (guint i = 0; i < across->columns->len; i++) {
        const Answer *answer = across->columns->pdata[i];
        const Statement *row = statement_find(answer->evidence, label);
        if (!row || !row->noun || row->value <= 0)
            continue;
        if (!gap.low || row->value < gap.low->value) {
            gap.low = row;
            gap.low_on = answer->subject->name;
        }
        if (!gap.high || row->value >= gap.high->value) {
            gap.high = row;
            gap.high_on = answer->subject->name;
        }
    }
    if (!gap.low || !gap.high || gap.low == gap.high)
        return gap;
    gboolean may_be_equal = is_within(gap.low->bracket, gap.high->value) ||
                            is_within(gap.high->bracket, gap.low->value);
    gap.ratio = may_be_equal ? 1 : gap.high->value / gap.low->value;
    return gap;
}

static int widest_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Gap *)b)->ratio, ((const Gap *)a)->ratio);
}

static void describe_gap(Across *across, const char *lead, const Gap *gap)
{
    gboolean is_pair = across->columns->len == 2;
    g_string_append_printf(across->sentence, "%s %s %s %s on %s %s %s on %s. ", lead,
                           gap->low->noun, is_pair ? "is" : "ranges from", gap->low->text,
                           gap->low_on, is_pair ? "and" : "to", gap->high->text, gap->high_on);
}

static gboolean methods_differ(const Across *across)
{
    const Observation *first = NULL;
    for (guint i = 0; i < across->columns->len; i++) {
        const Answer *answer = across->columns->pdata[i];
        const Observation *figure = answer->subject->figures->pdata[0];
        first = first ? first : figure;
        if (answer->subject->method != other_method_of(first->point))
            return TRUE;
        if (answer->subject->method && figure->point->version != first->point->version)
            return TRUE;
    }
    return FALSE;
}

static void describe_differences(Across *across, const char *portable)
{
    enum { MOST_GAPS = 3 };
    Agreement agreement = describe_conclusions(across);
    gboolean share_a_figure = FALSE;
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
    for (guint i = 0; i < across->labels->len; i++) {
        Gap gap = gap_in(across, across->labels->pdata[i]);
        share_a_figure |= gap.ratio > 0;
        if (gap.ratio >= DIFFERENT)
            g_array_append_val(gaps, gap);
    }
    g_array_sort(gaps, widest_first);
    const char *lead = agreement == AGREED ? "They behave alike, but" : "Among the figures,";
    for (guint i = 0; i < MIN(gaps->len, MOST_GAPS); i++)
        describe_gap(across, i ? "Also," : lead, &g_array_index(gaps, Gap, i));
    if (gaps->len > 0 || agreement == DISPUTED)
        g_string_append_printf(across->sentence, "In portable code, %s.", portable);
    else if (agreement == AGREED || share_a_figure)
        g_string_append(
            across->sentence,
            "In what was measured on each they behave alike, so the same code suits them.");
    else
        g_string_append(across->sentence, "They have too few figures in common to be compared.");
    if (methods_differ(across))
        g_string_append(across->sentence,
                        " The methods differ too, and that alone can move a figure.");
}

Across *across_new(const AnsweredQuestion *question)
{
    Across *across = g_new(Across, 1);
    *across = (Across){g_ptr_array_new(), g_ptr_array_new(), g_string_new(NULL)};
    for (guint i = 0; i < question->answers->len; i++) {
        Answer *answer = question->answers->pdata[i];
        if (answer->evidence->len > 0)
            g_ptr_array_add(across->columns, answer);
        merge_labels(across->labels, answer->evidence);
    }
    if (across->columns->len > 1)
        describe_differences(across, question->portable);
    return across;
}

void across_free(Across *across)
{
    g_ptr_array_unref(across->columns);
    g_ptr_array_unref(across->labels);
    g_string_free(across->sentence, TRUE);
    g_free(across);
}
