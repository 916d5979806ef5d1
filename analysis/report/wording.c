#include "analysis/report/wording.h"

/* Speeds closer than this are a tie. */
static const double TIE = 1.04;

static const char *keep(Answer *answer, const char *text)
{
    return g_string_chunk_insert_const(answer->kept, text);
}

static const char *with_decimals(Answer *answer, double value, int decimals)
{
    return arena_adopt(answer->arena, fixed_format(value, decimals));
}

static const char *as_bytes(Answer *answer, double count)
{
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB"};
    gsize unit = 0;
    for (; count >= KiB && unit + 1 < G_N_ELEMENTS(UNITS); unit++)
        count /= KiB;
    return phrase(answer, "%s %s",
                  with_decimals(answer, count, count < 100 && count != round(count)), UNITS[unit]);
}

static gboolean is_tie(double ratio)
{
    return ratio < TIE && ratio * TIE > 1;
}

gboolean is_faster(Amount ratio)
{
    return ratio.value > 1 && !is_tie(ratio.value);
}

gboolean is_slower(Amount ratio)
{
    return ratio.value < 1 && !is_tie(ratio.value);
}

static const char *as_speed(Answer *answer, double ratio)
{
    if (is_tie(ratio))
        return "a tie";
    double factor = ratio >= 1 ? ratio : 1 / ratio;
    return phrase(answer, "%sx %s", with_decimals(answer, factor, (factor < 2) + (factor < 10)),
                  ratio >= 1 ? "faster" : "slower");
}

static const char *in_notation(Answer *answer, double value, Notation notation)
{
    static const char *const UNITS[] = {
        [AS_NUMBER] = "", [AS_CYCLES] = " cycles", [AS_NS] = " ns",
        [AS_US] = " us",  [AS_GBPS] = " GB/s",     [AS_UPDATES] = " G updates/s",
    };
    switch (notation) {
    case AS_COUNT:
        return with_decimals(answer, value, 0);
    case AS_BYTES:
        return as_bytes(answer, value);
    case AS_SHARE:
        return phrase(answer, "%s%%", with_decimals(answer, 100 * value, 0));
    case AS_RATIO:
        return is_tie(value) ? phrase(answer, "%sx, a tie", with_decimals(answer, value, 2))
                             : as_speed(answer, value);
    case AS_SPEED:
        return as_speed(answer, value);
    default:
        /* Three significant digits, or all before the point. */
        return phrase(answer, "%s%s",
                      with_decimals(answer, value, (value < 99.95) + (value < 9.995)),
                      UNITS[notation]);
    }
}

const char *show(Answer *answer, Amount amount, Notation notation)
{
    if (!isfinite(amount.value) || (notation >= AS_SPEED && amount.value <= 0)) {
        answer->has_gap = TRUE;
        return "";
    }
    Working working = {keep(answer, in_notation(answer, amount.value, notation)),
                       keep(answer, amount.formula)};
    g_array_append_val(answer->workings, working);
    return working.text;
}

const char *show_count(Answer *answer, Amount count, const char *noun)
{
    return phrase(answer, "%s %s%s", show(answer, count, AS_COUNT), noun,
                  count.value == 1 ? "" : "s");
}

const char *speed(Answer *answer, Amount ratio)
{
    if (!is_tie(ratio.value))
        return phrase(answer, "%s than", show(answer, ratio, AS_SPEED));
    Working tie = {.formula = keep(answer, ratio.formula)};
    g_array_append_val(answer->workings, tie);
    return "tied with";
}

const char *by_speed(Answer *answer, Amount ratio, const char *faster, const char *tied,
                     const char *slower)
{
    return is_tie(ratio.value) ? tied : if_below(answer, ratio.value, 1, slower, faster);
}

const char *if_below(Answer *answer, double a, double b, const char *yes, const char *no)
{
    answer->has_gap |= !isfinite(a + b);
    return a < b ? yes : no;
}

/* Ends what is being written. If it has a gap, its workings go with it. */
static gboolean is_whole(Answer *answer)
{
    gboolean whole = !answer->has_gap;
    if (!whole)
        g_array_set_size(answer->workings, answer->workings_used);
    answer->workings_used = answer->workings->len;
    answer->has_gap = FALSE;
    return whole;
}

static gboolean append(Answer *answer, GString *paragraph, const char *sentence)
{
    for (guint i = answer->workings_used; i < answer->workings->len; i++)
        g_array_index(answer->workings, Working, i).quoted = paragraph != answer->method;
    if (!is_whole(answer))
        return FALSE;
    g_string_append_printf(paragraph, "%s%s", paragraph->len && *sentence ? " " : "", sentence);
    return TRUE;
}

gboolean add_sentence(Answer *answer, const char *format, ...)
{
    FORMAT_ARGUMENTS(sentence, format);
    return append(answer, answer->text, sentence);
}

gboolean add_advice(Answer *answer, const char *format, ...)
{
    FORMAT_ARGUMENTS(sentence, format);
    return append(answer, answer->advice, sentence);
}

gboolean add_method(Answer *answer, const char *format, ...)
{
    FORMAT_ARGUMENTS(sentence, format);
    return append(answer, answer->method, sentence);
}

gboolean add_row(Answer *answer, Amount amount, Notation notation, const char *label, ...)
{
    FORMAT_ARGUMENTS(text, label);
    Statement row = {keep(answer, text), show(answer, amount, notation), amount.value};
    if (!is_whole(answer))
        return FALSE;
    g_array_append_val(answer->evidence, row);
    return TRUE;
}

void add_key_row(Answer *answer, Amount amount, Notation notation, const char *label,
                 const char *noun)
{
    if (!add_row(answer, amount, notation, "%s", label))
        return;
    g_array_index(answer->evidence, Statement, answer->evidence->len - 1).noun = keep(answer, noun);
    g_array_index(answer->workings, Working, answer->workings->len - 1).quoted = TRUE;
}

void add_rough_row(Answer *answer, Amount amount, Notation notation, Bracket bracket,
                   const char *label, const char *noun)
{
    guint row = answer->evidence->len;
    add_key_row(answer, amount, notation, label, noun);
    if (row < answer->evidence->len)
        g_array_index(answer->evidence, Statement, row).bracket = bracket;
}

void conclude(Answer *answer, const char *topic, const char *verdict)
{
    Statement conclusion = {keep(answer, topic), keep(answer, verdict), NAN};
    if (is_whole(answer))
        g_array_append_val(answer->conclusions, conclusion);
}

void conclude_speed(Answer *answer, const char *topic, Amount ratio)
{
    conclude(answer, topic, by_speed(answer, ratio, "faster", "a tie", "slower"));
}
