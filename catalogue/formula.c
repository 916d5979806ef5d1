#include "catalogue/formula.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

/* After the first error, parsing goes on to no effect. */
typedef struct {
    const char *rest;
    Names *names;
    gboolean has_index;
    Formula *formula;
    GError *error;
} Parser;

/* In a list, a sign comes before any that it starts with. */
typedef struct {
    const char *sign;
    FormulaOp op;
} Operator;

static const Operator PRODUCTS[] = {
    {"*", OP_MULTIPLY}, {"//", OP_FLOOR_DIVIDE}, {"/", OP_DIVIDE}, {"%", OP_REMAINDER}, {0}};
static const Operator SUMS[] = {{"+", OP_ADD}, {"-", OP_SUBTRACT}, {0}};
static const Operator EQUALITIES[] = {{"==", OP_EQUAL}, {"!=", OP_UNEQUAL}, {0}};
static const Operator COMPARISONS[] = {{"==", OP_EQUAL},
                                       {"!=", OP_UNEQUAL},
                                       {"<=", OP_AT_MOST},
                                       {"<", OP_LESS},
                                       {">=", OP_AT_LEAST},
                                       {">", OP_GREATER},
                                       {0}};
static const Operator NEGATIONS[] = {{"not", OP_NOT}, {"!", OP_NOT}, {0}};
static const Operator CONJUNCTIONS[] = {{"and", OP_AND}, {"&&", OP_AND}, {0}};
static const Operator DISJUNCTIONS[] = {{"or", OP_OR}, {"||", OP_OR}, {0}};
static const Operator FUNCTIONS[] = {{"ceil", OP_CEIL}, {"floor", OP_FLOOR}, {"min", OP_MIN},
                                     {"max", OP_MAX},   {"abs", OP_ABS},     {"sqrt", OP_SQRT},
                                     {"exp", OP_EXP},   {"log", OP_LOG},     {"log2", OP_LOG2},
                                     {"sin", OP_SIN},   {"cos", OP_COS}};

Names *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void names_set(Names *names, const char *name, const char *value)
{
    g_hash_table_replace(names, g_strdup(name), g_strdup(value));
}

void names_offer(Names *names, const char *name, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!g_hash_table_contains(names, name))
        names_set(names, name, g_ascii_dtostr(text, sizeof text, value));
}

static gboolean is_alike(gpointer key, gpointer value G_GNUC_UNUSED, gpointer name)
{
    return g_ascii_strcasecmp(key, name) == 0;
}

const char *names_get(Names *names, const char *name)
{
    const char *exact = g_hash_table_lookup(names, name);
    return exact ? exact : g_hash_table_find(names, is_alike, (gpointer)name);
}

static GError **first_error(Parser *parser)
{
    return parser->error ? NULL : &parser->error;
}

static void emit_step(Parser *parser, FormulaStep step)
{
    Formula *formula = parser->formula;
    if (formula->length < G_N_ELEMENTS(formula->steps))
        formula->steps[formula->length++] = step;
    else
        fail(first_error(parser), ERROR_INPUT, "it has too many comparisons in a row");
}

static void emit(Parser *parser, FormulaOp op)
{
    emit_step(parser, (FormulaStep){op});
}

static void emit_number(Parser *parser, double number)
{
    emit_step(parser, (FormulaStep){OP_NUMBER, number});
}

static gboolean is_name_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static void skip_spaces(Parser *parser)
{
    parser->rest += strspn(parser->rest, " \t\n");
}

static gboolean take(Parser *parser, const char *sign)
{
    gsize length = strlen(sign);
    skip_spaces(parser);
    if (parser->error || g_ascii_strncasecmp(parser->rest, sign, length) != 0)
        return FALSE;
    if (is_name_letter(*sign) && is_name_letter(parser->rest[length]))
        return FALSE;
    parser->rest += length;
    return TRUE;
}

static const Operator *take_operator(Parser *parser, const Operator *operators)
{
    for (; operators->sign; operators++)
        if (take(parser, operators->sign))
            return operators;
    return NULL;
}

static void expect(Parser *parser, gboolean found, const char *what)
{
    if (!found && *parser->rest)
        fail(first_error(parser), ERROR_INPUT, "expected %s before '%s'", what, parser->rest);
    else if (!found)
        fail(first_error(parser), ERROR_INPUT, "expected %s at its end", what);
}

static char *take_name(Parser *parser)
{
    const char *start = parser->rest;
    while (is_name_letter(*parser->rest))
        parser->rest++;
    return g_strndup(start, parser->rest - start);
}

static void parse_number(Parser *parser)
{
    double number = g_ascii_strtod(parser->rest, (char **)&parser->rest);
    g_autofree char *unit = take_name(parser);
    g_autofree char *one_of_it = g_strconcat("1", unit, NULL);
    gint64 scale = 1;
    if (!g_str_equal(unit, "f"))
        quantity_parse(one_of_it, UNIT_BYTES, &scale, first_error(parser));
    emit_number(parser, number * (double)scale);
}

static void parse_disjunction(Parser *parser);

static void parse_call(Parser *parser, const char *name)
{
    const char *known[G_N_ELEMENTS(FUNCTIONS) + 1] = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++)
        known[i] = FUNCTIONS[i].sign;
    int function = text_lookup("function", name, known, first_error(parser));
    if (function < 0)
        return;
    FormulaOp op = FUNCTIONS[function].op;
    parse_disjunction(parser);
    if (op < OP_ADD)
        emit(parser, op);
    while (op >= OP_ADD && take(parser, ",")) {
        parse_disjunction(parser);
        emit(parser, op);
    }
    expect(parser, take(parser, ")"), "')'");
}

static gboolean is_word(const char *value)
{
    return value && !g_ascii_isdigit(value[*value == '-']);
}

static void look_up(Parser *parser, const char *name)
{
    const char *text = names_get(parser->names, name);
    if (is_word(text)) {
        fail(first_error(parser), ERROR_INPUT, "%s is a word, not a number", name);
    } else if (text) {
        emit_number(parser, g_ascii_strtod(text, NULL));
    } else if (parser->has_index && g_str_equal(name, "i")) {
        emit(parser, OP_INDEX);
    } else {
        g_autofree gpointer *known = g_hash_table_get_keys_as_array(parser->names, NULL);
        text_lookup("name", name, (const char *const *)known, first_error(parser));
    }
}

static void parse_operand(Parser *parser)
{
    if (take(parser, "(")) {
        parse_disjunction(parser);
        expect(parser, take(parser, ")"), "')'");
    } else if (g_ascii_isdigit(parser->rest[*parser->rest == '.'])) {
        parse_number(parser);
    } else {
        g_autofree char *name = take_name(parser);
        expect(parser, *name, "a number or a name");
        (take(parser, "(") ? parse_call : look_up)(parser, name);
    }
}

static void parse_factor(Parser *parser)
{
    if (take(parser, "-")) {
        parse_factor(parser);
        emit(parser, OP_NEGATE);
        return;
    }
    parse_operand(parser);
    if (take(parser, "**")) {
        parse_factor(parser);
        emit(parser, OP_POWER);
    }
}

static void parse_series(Parser *parser, const Operator *operators, void (*parse_part)(Parser *))
{
    parse_part(parser);
    for (const Operator *found; (found = take_operator(parser, operators));) {
        parse_part(parser);
        emit(parser, found->op);
    }
}

static void parse_product(Parser *parser)
{
    parse_series(parser, PRODUCTS, parse_factor);
}

static void parse_sum(Parser *parser)
{
    parse_series(parser, SUMS, parse_product);
}

/* In quotes, or bare, or the name of a parameter that holds one. */
static char *take_word(Parser *parser)
{
    const char *quote = take(parser, "'") ? "'" : take(parser, "\"") ? "\"" : NULL;
    if (quote) {
        char *word = g_strndup(parser->rest, strcspn(parser->rest, quote));
        parser->rest += strlen(word);
        expect(parser, take(parser, quote), "a closing quote");
        return word;
    }
    g_autofree char *name = take_name(parser);
    const char *value = names_get(parser->names, name);
    expect(parser, *name, "a word");
    return g_strdup(is_word(value) ? value : name);
}

/* TYPE == half. FALSE, with nothing taken, if that is not what follows. */
static gboolean parse_word_comparison(Parser *parser)
{
    skip_spaces(parser);
    const char *start = parser->rest;
    g_autofree char *name = take_name(parser);
    const char *value = names_get(parser->names, name);
    const Operator *found = is_word(value) ? take_operator(parser, EQUALITIES) : NULL;
    if (!found) {
        parser->rest = start;
        return FALSE;
    }
    g_autofree char *word = take_word(parser);
    emit_number(parser, (g_ascii_strcasecmp(value, word) == 0) == (found->op == OP_EQUAL));
    return TRUE;
}

/* As in Python, a < b < c means a < b and b < c. */
static void parse_comparison(Parser *parser)
{
    if (parse_word_comparison(parser))
        return;
    parse_sum(parser);
    guint32 right_start = 0, right_end = 0;
    for (const Operator *found; (found = take_operator(parser, COMPARISONS));) {
        gboolean is_chained = right_end > 0;
        for (guint32 i = right_start; i < right_end; i++)
            emit_step(parser, parser->formula->steps[i]);
        right_start = parser->formula->length;
        parse_sum(parser);
        right_end = parser->formula->length;
        emit(parser, found->op);
        if (is_chained)
            emit(parser, OP_AND);
    }
}

static void parse_negation(Parser *parser)
{
    if (take_operator(parser, NEGATIONS)) {
        parse_negation(parser);
        emit(parser, OP_NOT);
    } else {
        parse_comparison(parser);
    }
}

static void parse_conjunction(Parser *parser)
{
    parse_series(parser, CONJUNCTIONS, parse_negation);
}

static void parse_disjunction(Parser *parser)
{
    parse_series(parser, DISJUNCTIONS, parse_conjunction);
}

static gboolean parse(Parser parser, GError **error)
{
    const char *text = parser.rest;
    /* This also bounds the recursion. */
    if (strlen(text) > MAX_FORMULA_BYTES)
        return fail(error, ERROR_INPUT, "a formula may be %d bytes long", MAX_FORMULA_BYTES);
    parser.formula->length = 0;
    parse_disjunction(&parser);
    skip_spaces(&parser);
    expect(&parser, !*parser.rest, "an operator, such as * or ==,");
    if (parser.error)
        g_propagate_prefixed_error(error, parser.error, "'%s': ", text);
    return !parser.error;
}

gboolean formula_evaluate(const char *text, Names *names, double *value, GError **error)
{
    Formula formula = {0};
    if (!parse((Parser){text, names, .formula = &formula}, error))
        return FALSE;
    *value = formula_run(&formula, 0);
    return TRUE;
}

gboolean formula_parse_indexed(const char *text, Names *names, Formula *formula, GError **error)
{
    return parse((Parser){text, names, .has_index = TRUE, .formula = formula}, error);
}

gboolean formula_uses_index(const Formula *formula)
{
    for (guint32 i = 0; i < formula->length; i++)
        if (formula->steps[i].op == OP_INDEX)
            return TRUE;
    return FALSE;
}

gboolean formula_mentions(const char *text, const char *name)
{
    gsize length = strlen(name);
    for (const char *at = text; at && *at; at++)
        if (g_ascii_strncasecmp(at, name, length) == 0 && !is_name_letter(at[length]) &&
            (at == text || !is_name_letter(at[-1])))
            return TRUE;
    return FALSE;
}
