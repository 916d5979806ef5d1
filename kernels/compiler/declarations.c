#include "kernels/compiler/declarations.h"

#include <string.h>

static const char TOKEN[] = "^[ \\t]*#(?:[^\\n\\\\]++|\\\\.)*+" /* a directive */
                            "|//[^\\n]*|/\\*.*?\\*/"            /* comments */
                            "|R\"(\\w*)\\(.*?\\)\\1\""          /* a raw string */
                            "|\"(?:[^\"\\\\\\n]++|\\\\.)*+\""   /* a string */
                            "|'(?:[^'\\\\\\n]++|\\\\.)*+'"      /* a character */
                            "|\\d[\\w'.]*|\\w+|::|->|\\S";

static const char *const NOT_NAMES[] = {
    "alignas", "__align__", "__attribute__", "__launch_bounds__", "decltype", "final", "struct",
    "union",   NULL};

typedef struct {
    GPtrArray *found;
    Declaration *open; /* NULL between two */
    char *previous;    /* token */
    guint count;       /* of its tokens */
    int depth;         /* in brackets of all kinds */
    int angles;        /* in a template's, outside of those */
    gboolean is_function, is_past_name;
} Scanner;

static Declaration *declaration_new(char *start)
{
    Declaration *declaration = g_new0(Declaration, 1);
    declaration->start = declaration->end = start;
    declaration->tokens = g_string_new(NULL);
    declaration->names = g_ptr_array_new_with_free_func(g_free);
    return declaration;
}

static void declaration_free(gpointer data)
{
    Declaration *declaration = data;
    g_string_free(declaration->tokens, TRUE);
    g_ptr_array_unref(declaration->names);
    g_free(declaration);
}

GPtrArray *declarations_new(void)
{
    return g_ptr_array_new_with_free_func(declaration_free);
}

static void reset(Scanner *scanner)
{
    g_clear_pointer(&scanner->open, declaration_free);
    g_free(scanner->previous);
    *scanner = (Scanner){scanner->found};
}

static void add_if_macro(GPtrArray *found, char *start, const char *directive)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*#\\s*define\\s+(\\w+)", directive, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 2)
        return;
    Declaration *macro = declaration_new(start);
    macro->is_macro = TRUE;
    g_string_assign(macro->tokens, directive);
    g_ptr_array_add(macro->names, g_strdup(parts[1]));
    g_ptr_array_add(found, macro);
}

/* A name has a type before it, which `static_assert(` and a macro's call lack, and one of these
 * marks after it. */
static void look_for_name(Scanner *scanner, const char *token)
{
    const char *word = scanner->previous;
    int mark = token[1] ? '\0' : *token;
    if (g_str_equal(token, "operator"))
        scanner->is_function = scanner->is_past_name = TRUE;
    if (!scanner->is_past_name)
        scanner->angles += (mark == '<') - (mark == '>');
    if (!word || !mark || !strchr("(=;,[{:", mark) || scanner->angles > 0 ||
        g_strv_contains(NOT_NAMES, word))
        return;
    if (!scanner->is_past_name && scanner->count > 1 && (g_ascii_isalpha(*word) || *word == '_'))
        g_ptr_array_add(scanner->open->names, g_strdup(word));
    scanner->is_function |= mark == '(' && !scanner->is_past_name;
    scanner->is_past_name = mark != ',';
}

static gboolean opens_scope(const Declaration *declaration)
{
    return g_regex_match_simple("^((inline )?namespace [\\w: ]*|extern )\\{ $",
                                declaration->tokens->str, G_REGEX_RAW, 0);
}

static void add_token(Scanner *scanner, char *start, const char *token)
{
    if (!scanner->open)
        scanner->open = declaration_new(start);
    g_string_append_printf(scanner->open->tokens, "%s ", token);
    scanner->open->end = start + strlen(token);
    if (scanner->depth == 0)
        look_for_name(scanner, token);
    scanner->depth += (strchr("([{", *token) != NULL) - (strchr(")]}", *token) != NULL);
    scanner->count++;
    g_free(scanner->previous);
    scanner->previous = g_strdup(token);

    gboolean ends =
        scanner->depth == 0 && (*token == ';' || (*token == '}' && scanner->is_function));
    /* Names may follow a struct's body. */
    if (scanner->depth == 0 && *token == '}')
        scanner->is_past_name = FALSE;
    if (ends)
        g_ptr_array_add(scanner->found, g_steal_pointer(&scanner->open));
    if (ends || scanner->depth < 0 || (*token == '{' && opens_scope(scanner->open)))
        reset(scanner);
}

void declarations_find(char *text, GPtrArray *declarations)
{
    g_autoptr(GRegex) tokens =
        g_regex_new(TOKEN, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Scanner scanner = {declarations};
    for (gboolean more = g_regex_match(tokens, text, 0, &match); more;
         more = g_match_info_next(match, NULL)) {
        int start;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        g_autofree char *token = g_match_info_fetch(match, 0);
        if (strchr("# \t", *token))
            add_if_macro(declarations, text + start, token);
        else if (!strchr(token, '"') && *token != '\'' && !(*token == '/' && token[1]))
            add_token(&scanner, text + start, token);
    }
    reset(&scanner);
}
