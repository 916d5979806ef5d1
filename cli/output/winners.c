#include "cli/output/winners.h"

#include "analysis/role.h"
#include "base/error.h"
#include "catalogue/user_kernel.h"
#include "cli/output/cells.h"
#include "cli/output/rankings.h"
#include "cli/output/rows.h"

#include <string.h>

/* `rows` are one ranking's. */
static json_t *winner_to_json(const GPtrArray *rows)
{
    json_t *winner = json_object(), *ties = json_array();
    json_copy_members(winner, rows->pdata[0],
                      KEYS(PROBLEM_KEYS, "model", "arch", "params", "value", "flags"));
    for (guint i = 1; i < rows->len && json_integer_at(rows->pdata[i], "rank") == 1; i++)
        json_array_append(ties, json_object_get(rows->pdata[i], "params"));
    json_put(winner, "ties", ties);
    return winner;
}

char *winners_to_json(const json_t *reply, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) rows = rows_list(json_object_get(reply, "rows"));
    g_autoptr(GPtrArray) rankings = rows_group(rows, KEYS(PROBLEM_KEYS, "model"));
    g_autoptr(json_t) file = json_object();
    json_t *winners = json_member(file, "winners", json_array);
    for (guint i = 0; i < rankings->len; i++)
        json_array_append_new(winners, winner_to_json(rankings->pdata[i]));
    json_copy_members(file, reply, KEYS("single_choices", "unranked"));
    g_autofree char *text = json_to_text(file);
    return g_strconcat(text, "\n", NULL);
}

#define LETTERS_AND_DIGITS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS

typedef struct {
    GString *text;
    json_t *meanings;  /* what each macro stands for */
    const char *clash; /* the first macro that has two */
} Header;

/* "TUNED_", and then the words in capitals. */
static char *new_macro(Header *header, const char *words, const char *meaning)
{
    GString *name = g_string_new("TUNED_");
    for (const char *next = words; *next; next++)
        if (g_ascii_isalnum(*next))
            g_string_append_c(name, g_ascii_toupper(*next));
        else if (name->str[name->len - 1] != '_')
            g_string_append_c(name, '_');
    g_string_truncate(name, name->len - (name->str[name->len - 1] == '_'));
    const char *known = json_text_at(header->meanings, name->str);
    if (!known)
        json_put_text(header->meanings, name->str, meaning);
    else if (!header->clash && !g_str_equal(known, meaning))
        header->clash = json_object_iter_key(json_object_iter_at(header->meanings, name->str));
    return g_string_free(name, FALSE);
}

/* Without anything that could end the comment, or carry it on to the next line. */
static void add_comment(const Header *header, const char *text)
{
    g_autofree char *safe = g_strcanon(g_strdup(text), LETTERS_AND_DIGITS " %()+,-./:=_", '_');
    g_string_append_printf(header->text, "// %s\n", safe);
}

/* A word that a kernel could have had as a macro stays bare, since it may be a type. */
static char *macro_value(const json_t *value)
{
    const char *word = json_string_value(value);
    if (!word || kernel_check_word(word, NULL))
        return cell_plain(value);
    g_autofree char *escaped = g_strescape(word, NULL);
    g_autoptr(GString) literal = g_string_new(escaped);
    g_string_replace(literal, "?", "\\?", 0);
    return g_strconcat("\"", literal->str, "\"", NULL);
}

static void add_defines(Header *header, const char *prefix, const json_t *row)
{
    g_autoptr(json_t) choice = ranking_choice(row);
    g_autofree char *problem = row_key(row, KEYS(PROBLEM_KEYS));
    g_autoptr(GPtrArray) names = cell_param_names(json_text_at(row, "benchmark"), choice);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *words = g_strjoin(" ", prefix, names->pdata[i], NULL);
        g_autofree char *meaning = g_strconcat(problem, names->pdata[i], NULL);
        g_autofree char *macro = new_macro(header, words, meaning);
        g_autofree char *value = macro_value(json_object_get(choice, names->pdata[i]));
        g_string_append_printf(header->text, "#define %s %s\n", macro, value);
    }
}

/* The benchmark's name, and those of its sizes in which its problems differ. */
static char *macro_prefix(const json_t *choices, const json_t *problem)
{
    const char *benchmark = json_text_at(problem, "benchmark");
    gboolean is_kernel = is_users_kernel(benchmark);
    GString *prefix = g_string_new(benchmark + (is_kernel ? strlen(KERNEL_OFFER ".") : 0));
    g_autoptr(json_t) varied = json_object();
    json_t *other, *value;
    const char *name;
    gsize i;
    json_array_foreach (choices, i, other)
        json_object_foreach (json_object_get(problem, "size"), name, value)
            if (row_text_is(other, "benchmark", benchmark) &&
                !json_equal(value, json_object_get(json_object_get(other, "size"), name)))
                json_object_set(varied, name, value);
    g_autofree char *size = cell_plain(varied);
    g_string_append_printf(prefix, " %s", size);
    return g_string_free(prefix, FALSE);
}

static void add_problem(Header *header, const char *prefix, const GPtrArray *rows,
                        const json_t *choice)
{
    g_autofree char *size = cell_plain(json_object_get(choice, "size"));
    g_autofree char *title =
        g_strdup_printf("%s, version %s, by %s%s%s", json_text_at(choice, "benchmark"),
                        json_text_at(choice, "version"), json_text_at(choice, "metric"),
                        *size ? ", at " : "", size);
    g_string_append_c(header->text, '\n');
    add_comment(header, title);
    g_autoptr(GPtrArray) models = rows_group(rows, KEYS("model"));
    for (guint m = 0; m < models->len; m++) {
        const json_t *winner = ((const GPtrArray *)models->pdata[m])->pdata[0];
        g_autofree char *words = g_strconcat("for ", json_text_at(winner, "model"), NULL);
        g_autofree char *macro = new_macro(header, words, words);
        g_string_append_printf(header->text, "#%s defined(%s)\n", m ? "elif" : "if", macro);
        add_defines(header, prefix, winner);
    }
    g_string_append(header->text, "#else\n");
    if (json_is_null(json_object_get(choice, "params")))
        g_string_append(header->text, "#error \"no variant suits all models; define one above\"\n");
    else
        add_defines(header, prefix, choice);
    g_string_append(header->text, "#endif\n");
}

char *winners_to_header(const json_t *reply, GError **error)
{
    g_autoptr(json_t) meanings = json_object();
    g_autoptr(GString) text = g_string_new(NULL);
    Header header = {text, meanings};
    g_string_assign(
        text, "// Written by gpufarm tune. Define a TUNED_FOR_ macro for that model's winners.\n"
              "// Without one, these are the best single choice for all models.\n"
              "#pragma once\n");
    const json_t *choices = json_object_get(reply, "single_choices");
    g_autoptr(GPtrArray) rows = rows_list(json_object_get(reply, "rows"));
    g_autoptr(GPtrArray) problems = rows_group(rows, KEYS(PROBLEM_KEYS));
    for (guint p = 0; p < problems->len; p++) {
        g_autofree char *prefix = macro_prefix(choices, json_array_get(choices, p));
        add_problem(&header, prefix, problems->pdata[p], json_array_get(choices, p));
    }
    if (!header.clash)
        return g_strdup(text->str);
    fail(error, ERROR_INPUT,
         "%s would stand for two things in the header; narrow it to one metric, version or model",
         header.clash);
    return NULL;
}
