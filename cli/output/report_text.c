#include "cli/output/report_text.h"

#include "cli/output/markdown.h"
#include "cli/output/table.h"

#include <sys/ioctl.h>
#include <unistd.h>

typedef struct {
    void (*question)(gint64 number, const char *text);
    void (*answer)(const char *subject, const char *text);
    /* The same for text that may quote a name or a file, and so holds no code. */
    void (*remark)(const char *subject, const char *text);
    void (*figures)(const Table *table);
    gsize table_width; /* beyond which the columns go on in another table */
} Style;

static char *answer_text(const json_t *answer)
{
    const json_t *missing = json_object_get(answer, "missing");
    GString *text = g_string_new(json_text_at(answer, "text"));
    if (json_array_size(missing) == 0)
        return g_string_free(text, FALSE);
    g_string_append(text, text->len || json_array_size(json_object_get(answer, "evidence"))
                              ? " For the rest,"
                              : "No answer yet:");
    g_string_append(text, " run the suite `full` (for");
    for (gsize i = 0; i < json_array_size(missing); i++)
        g_string_append_printf(text, " `%s`%s", json_string_value(json_array_get(missing, i)),
                               i + 1 < json_array_size(missing) ? "," : ").");
    return g_strchug(g_string_free(text, FALSE));
}

/* Of the column of that subject, or of the labels if there is none. */
static gsize column_width(const json_t *evidence, gsize column)
{
    const json_t *title = json_array_get(json_object_get(evidence, "subjects"), column), *row;
    gsize width = json_string_length(title), r;
    json_array_foreach (json_object_get(evidence, "rows"), r, row) {
        const json_t *cell = title ? json_array_get(json_object_get(row, "cells"), column)
                                   : json_object_get(row, "label");
        width = MAX(width, json_string_length(cell));
    }
    return width;
}

static void print_columns(const json_t *evidence, gsize first, gsize end, const Style *style)
{
    g_autoptr(Table) table = table_new();
    const json_t *subjects = json_object_get(evidence, "subjects"), *row;
    gsize r;
    json_array_foreach (json_object_get(evidence, "rows"), r, row) {
        const json_t *cells = json_object_get(row, "cells");
        gboolean has_cell = FALSE;
        for (gsize c = first; c < end; c++)
            has_cell |= json_is_string(json_array_get(cells, c));
        if (!has_cell)
            continue;
        Line *line = table_add_line(table);
        line_set(line, "Evidence", g_strdup(json_text_at(row, "label")));
        for (gsize c = first; c < end; c++) {
            const char *cell = json_string_value(json_array_get(cells, c));
            line_set(line, json_string_value(json_array_get(subjects, c)),
                     g_strdup(cell ? cell : ""));
        }
    }
    style->figures(table);
}

static void print_evidence(const json_t *evidence, const Style *style)
{
    enum { GAP = 2 };
    gsize count = json_array_size(json_object_get(evidence, "subjects"));
    for (gsize first = 0, end; first < count; first = end) {
        gsize width = column_width(evidence, count) + GAP + column_width(evidence, first);
        for (end = first + 1; end < count; end++) {
            width += GAP + column_width(evidence, end);
            if (width > style->table_width)
                break;
        }
        print_columns(evidence, first, end, style);
    }
}

static gboolean has_text(const json_t *object, const char *member)
{
    return json_string_length(json_object_get(object, member)) > 0;
}

/* Each wording once, with the subjects that it is for unless they all share it. */
static void print_shared(const json_t *answers, const char *member, const char *title,
                         void (*print)(const char *subject, const char *text))
{
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    const json_t *answer, *other;
    gsize a, o;
    json_array_foreach (answers, a, answer) {
        const char *text = json_text_at(answer, member);
        if (!has_text(answer, member) || !g_hash_table_add(printed, (gpointer)text))
            continue;
        g_autoptr(GString) heading = g_string_new(title);
        gboolean is_common = TRUE;
        json_array_foreach (answers, o, other) {
            if (g_strcmp0(json_text_at(other, member), text) == 0)
                g_string_append_printf(heading, "%s%s", o == a ? " on " : ", ",
                                       json_text_at(other, "subject"));
            else if (has_text(other, member))
                is_common = FALSE;
        }
        print(is_common ? title : heading->str, text);
    }
}

static void print_question(const json_t *question, const Style *style)
{
    const json_t *answers = json_object_get(question, "answers"), *answer;
    gsize i;
    if (json_array_size(answers) == 0)
        return;
    style->question(json_integer_at(question, "number"), json_text_at(question, "question"));
    json_array_foreach (answers, i, answer) {
        g_autofree char *text = answer_text(answer);
        style->answer(json_text_at(answer, "subject"), text);
    }
    print_shared(answers, "advice", "What to do", style->answer);
    print_evidence(json_object_get(question, "table"), style);
    if (has_text(question, "comparison"))
        style->remark("Side by side", json_text_at(question, "comparison"));
    print_shared(answers, "method", "How it was measured", style->remark);
}

static void print_report(const json_t *report, const Style *style)
{
    const json_t *item;
    gsize i;
    json_array_foreach (json_object_get(report, "questions"), i, item)
        print_question(item, style);
    json_array_foreach (json_object_get(report, "subjects"), i, item)
        if (json_true_at(item, "throttled"))
            style->answer(json_text_at(item, "name"),
                          "The card was throttled during some of these measurements; `gpufarm "
                          "results` flags which.");
}

static void text_question(gint64 number, const char *text)
{
    g_autofree char *heading = g_strdup_printf("%" G_GINT64_FORMAT ". %s", number, text);
    say_wrapped(stdout, "", heading);
    putchar('\n');
}

static void text_answer(const char *subject, const char *text)
{
    say_wrapped(stdout, "  ", subject);
    say_wrapped(stdout, "    ", text);
    putchar('\n');
}

static void text_figures(const Table *table)
{
    table_print(table);
    putchar('\n');
}

void report_print_text(const json_t *report)
{
    struct winsize window;
    gboolean has_width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    print_report(report, &(Style){text_question, text_answer, text_answer, text_figures,
                                  has_width ? window.ws_col : G_MAXSIZE});
}

static void markdown_question(gint64 number, const char *text)
{
    printf("## %" G_GINT64_FORMAT ". %s\n\n", number, text);
}

static void markdown_subject(const char *subject)
{
    fputs("**", stdout);
    markdown_print_text(subject);
    fputs(":** ", stdout);
}

static void markdown_answer(const char *subject, const char *text)
{
    markdown_subject(subject);
    markdown_print_with_code(text);
    fputs("\n\n", stdout);
}

static void markdown_remark(const char *subject, const char *text)
{
    markdown_subject(subject);
    markdown_print_text(text);
    fputs("\n\n", stdout);
}

static void markdown_figures(const Table *table)
{
    table_print_markdown(table);
    putchar('\n');
}

void report_print_markdown(const json_t *report)
{
    puts("# gpufarm report\n");
    print_report(report, &(Style){markdown_question, markdown_answer, markdown_remark,
                                  markdown_figures, G_MAXSIZE});
}
