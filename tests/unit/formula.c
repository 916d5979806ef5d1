#include "catalogue/formula.h"

#include "base/text.h"
#include "tests/unit/expect.h"

static Names *some_names(void)
{
    Names *names = names_new();
    names_set(names, "X", "16");
    names_set(names, "order", "3");
    names_set(names, "TYPE", "half");
    names_set(names, "OUT", "unsigned int");
    return names;
}

static void test_values(void)
{
    static const struct {
        const char *text;
        double value;
    } CASES[] = {
        {"1 + 2 * 3 - 4 / 8", 6.5},
        {"10 - 3 - 2", 5},
        {"7 // 2 + 7 % 4", 6},
        {"-2 ** 2 + 2 ** 3 ** 2 + 2 ** -1", 508.5},
        {"min(X, 3, 5) * max(1, 2KiB) + ceil(0.5f)", 6145},
        {"sqrt(x) + log2(8) + abs(-1)", 8},
        {"X % 4 == 0", 1},
        {"X != 16", 0},
        {"1 <= X <= 8", 0},
        {"32 <= X * 2 < 33 > order", 1},
        {"1 or 0 and 0", 1},
        {"not X > 20 AND order", 1},
        {"!(X >= 16 && order < 3) || 0", 1},
        {"TYPE == half and OUT == 'unsigned int'", 1},
        {"TYPE != \"half\" or TYPE == OUT", 0},
        {"2 + 2 * (TYPE == float)", 2},
    };
    g_autoptr(Names) names = some_names();
    for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        double value = -1;
        formula_evaluate(CASES[i].text, names, &value, &error);
        g_assert_no_error(error);
        if (value != CASES[i].value)
            g_error("%s came to %g", CASES[i].text, value);
    }
}

static void test_errors(void)
{
    static const char *const CASES[][2] = {
        {"X = 16", "expected an operator, such as * or ==, before '= 16'"},
        {"X <", "expected a number or a name at its end"},
        {"TYPE < 3", "TYPE is a word, not a number"},
        {"TYPE == 'half", "a closing quote"},
        {"X order", "expected an operator"},
        {"ceil(1, 2)", "expected ')'"},
        {"i + 1", "unknown name 'i'"},
        {"1<(1<(1<(1<(1<(1<(1<(1<(1<2<3)<3)<3)<3)<3)<3)<3)<3)<3", "too many comparisons"},
    };
    g_autoptr(Names) names = some_names();
    for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
        GError *error = NULL;
        double value;
        g_assert_false(formula_evaluate(CASES[i][0], names, &value, &error));
        expect_error(&error, CASES[i][1]);
    }
}

static void test_the_index_unless_a_parameter_hides_it(void)
{
    g_autoptr(Names) names = some_names();
    Formula formula;
    g_assert_true(formula_parse_indexed("i // X == i % X", names, &formula, NULL));
    g_assert_true(formula_uses_index(&formula));
    g_assert_cmpfloat(formula_run(&formula, 34), ==, 1);
    g_assert_cmpfloat(formula_run(&formula, 35), ==, 0);
    names_set(names, "i", "5");
    g_assert_true(formula_parse_indexed("i", names, &formula, NULL));
    g_assert_false(formula_uses_index(&formula));
}

static void test_only_a_near_miss_is_offered(void)
{
    static const char *const KNOWN[] = {"source", "block", "n", "fp8_e4m3", "latency.global", NULL};
    static const char *const CASES[][2] = {
        {"cluster", "'cluster' (known: source, block"},
        {"m", "'m' (known"},
        {"latency.texture", "'latency.texture' (known"},
        {"suorce", "mean 'source'"},
        {"BLOKC", "mean 'block'"},
        {"block_size", "mean 'block'"},
        {"fp8", "mean 'fp8_e4m3'"},
        {"global", "mean 'latency.global'"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
        GError *error = NULL;
        g_assert_cmpint(text_lookup("key", CASES[i][0], KNOWN, &error), ==, -1);
        expect_error(&error, CASES[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_values);
    ADD_TEST(test_errors);
    ADD_TEST(test_the_index_unless_a_parameter_hides_it);
    ADD_TEST(test_only_a_near_miss_is_offered);
    return g_test_run();
}
