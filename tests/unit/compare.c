#include "analysis/compare.h"

#include "tests/unit/expect.h"

#include <math.h>

/* `devices` reads "{'a': [1, 2], 'b': [3]}", with each device's runs. */
static void add_side(Comparison *comparison, const char *better, const char *group,
                     const char *devices)
{
    g_autoptr(json_t) runs = json_of(devices);
    g_autoptr(json_t) series =
        json_pack("{s:s, s:s, s:{}, s:s, s:s, s:s, s:s}", "benchmark", "b", "version", "1",
                  "params", "metric", "m", "unit", "u", "better", better, "group", group);
    Side *side = side_new(series);
    const char *device;
    json_t *values;
    json_object_foreach (runs, device, values) {
        Card *card =
            side_add_card(side, arena_strdup(side->arena, device), json_array_size(values));
        for (gsize run = 0; run < card->runs; run++)
            card->values[run] = json_number_value(json_array_get(values, run));
    }
    comparison_add(comparison, side);
}

/* The row of the second side, under a gate at 3%. */
static json_t *compare(const char *better, const char *baseline, const char *other)
{
    g_autoptr(json_t) groups = json_of("[{'name': 'A'}, {'name': 'B'}]");
    g_autoptr(Comparison) comparison =
        comparison_new((CompareOptions){"job", groups, "A", TRUE, 0.03}, NULL);
    add_side(comparison, better, "A", baseline);
    add_side(comparison, better, "B", other);
    g_autoptr(json_t) answer = comparison_finish(comparison, &(Tally){0});
    return json_incref(json_array_get(json_object_get(answer, "rows"), 1));
}

static void test_verdicts_and_gates(void)
{
    static const char *const CASES[][5] = {
        {"higher", "{'a': [100, 101, 99]}", "{'a': [200, 201, 199]}", "better", "passed"},
        {"lower", "{'a': [100, 101, 99]}", "{'a': [200, 201, 199]}", "worse", "regression"},
        {"lower", "{'a': [100, 101, 99]}", "{'b': [50, 51, 49]}", "better", "passed"},
        {"neither", "{'a': [100, 101, 99]}", "{'a': [50, 51, 49]}", "different", "regression"},
        {"higher", "{'a': [100, 100]}", "{'a': [100.5, 100.5]}", "same", "passed"},
        {"higher", "{'a': [100.5, 100.5]}", "{'a': [98.5, 98.5]}", "worse", "passed"},
        {"higher", "{'a': [100, 150, 60]}", "{'a': [90, 170, 50]}", "inconclusive", "inconclusive"},
        {"higher", "{'a': [100]}", "{'a': [92]}", "inconclusive", "inconclusive"},
        {"higher", "{'a': [100]}", "{'a': [130]}", "inconclusive", "inconclusive"},
        {"higher", "{'a': [100]}", "{'a': [70]}", "inconclusive", "suspect"},
        {"higher", "{'a': [100]}", "{'b': [70]}", "inconclusive", "suspect"},
        {"neither", "{'a': [100]}", "{'a': [130]}", "inconclusive", "suspect"},
        {"higher", "{'a': [100], 'b': [100]}", "{'a': [70], 'b': [73]}", "inconclusive", "suspect"},
        {"higher", "{'a': [100], 'b': [100], 'c': [100], 'd': [100]}",
         "{'a': [70], 'b': [101], 'c': [99], 'd': [100]}", "inconclusive", "suspect"},
        {"higher", "{'a': [100], 'b': [100], 'c': [100], 'd': [100], 'e': [100]}",
         "{'a': [70], 'b': [71], 'c': [99], 'd': [100], 'e': [101]}", "inconclusive", "suspect"},
        /* A series that scatters as widely both ways. */
        {"higher", "{'a': [100], 'b': [100], 'c': [100]}", "{'a': [80], 'b': [120], 'c': [93]}",
         "inconclusive", "inconclusive"},
        {"higher", "{'a': [100, 101, 99]}", "{'a': [50]}", "worse", "regression"},
        {"lower", "{'a': [32, 32]}", "{'a': [33, 33]}", "inconclusive", "inconclusive"},
        {"lower", "{'a': [32, 32]}", "{'a': [32, 32]}", "same", "passed"},
        {"lower", "{'a': [0, 0]}", "{'a': [0, 0]}", "same", "passed"},
        {"lower", "{'a': [0, 0]}", "{'a': [64, 64]}", "worse", "regression"},
        {"lower", "{'a': [-9.5, -9.6]}", "{'a': [-20.5, -20.6]}", "better", "passed"},
        /* However steady its runs, one card among others that differ as much says little. */
        {"lower", "{'a': [271], 'b': [284], 'c': [277]}", "{'d': [290, 290, 290]}", "inconclusive",
         "inconclusive"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(json_t) row = compare(CASES[i][0], CASES[i][1], CASES[i][2]);
        g_test_message("%s against %s", CASES[i][2], CASES[i][1]);
        g_assert_cmpstr(json_text_at(row, "verdict"), ==, CASES[i][3]);
        g_assert_cmpstr(json_text_at(row, "gate"), ==, CASES[i][4]);
    }
}

static void test_a_ratio_worked_by_hand(void)
{
    /* Each device counts once, however often it ran. Both sides' logarithms have a deviation of
     * ln 2, which leaves 4 degrees of freedom. */
    g_autoptr(json_t) row = compare("higher", "{'a': [0.5], 'b': [1], 'c': [2]}",
                                    "{'d': [1.5, 1.5, 1.5, 99, 1.5], 'e': [3], 'f': [6]}");
    double spread = exp(2.7764 * G_LN2 * sqrt(2.0 / 3));
    g_assert_cmpfloat(json_number_at(row, "ratio"), ==, 3);
    g_assert_cmpfloat_with_epsilon(json_number_at(row, "low"), 3 / spread, 1e-3);
    g_assert_cmpfloat_with_epsilon(json_number_at(row, "high"), 3 * spread, 1e-2);
    g_assert_cmpint(json_integer_at(row, "runs"), ==, 7);
}

static void test_a_partial_rollout_is_set_against_the_same_cards(void)
{
    g_autoptr(json_t) row =
        compare("higher", "{'a': [10.1, 10.1], 'b': [20.2, 20.2], 'c': [900], 'd': [800]}",
                "{'b': [10.1, 10.1], 'a': [5.05, 5.05]}");
    g_assert_true(json_is_true(json_object_get(row, "paired")));
    g_assert_cmpint(json_integer_at(row, "baseline_devices"), ==, 2);
    g_assert_cmpfloat(json_number_at(row, "ratio"), ==, 0.5);
    g_assert_cmpstr(json_text_at(row, "verdict"), ==, "worse");
}

static void expect_baseline(const char *by, const char *pattern, const char *expected)
{
    g_autoptr(json_t) groups = json_of("[{'name': 'lone', 'shared': 0, 'first': '2021'},"
                                       " {'name': 'old', 'shared': 1, 'first': '2022'},"
                                       " {'name': 'old*', 'shared': 5, 'first': '2023'}]");
    GError *error = NULL;
    g_autoptr(Comparison) comparison =
        comparison_new((CompareOptions){by, groups, pattern}, &error);
    if (!comparison) {
        expect_error(&error, expected);
        return;
    }
    g_autoptr(json_t) answer = comparison_finish(comparison, NULL);
    g_assert_cmpstr(json_text_at(answer, "baseline"), ==, expected);
}

static void test_the_choice_of_a_baseline(void)
{
    expect_baseline("model", NULL, "old*");
    expect_baseline("driver", NULL, "old");
    expect_baseline("model", "L*", "lone");
    expect_baseline("model", "old*", "old*");
    expect_baseline("model", "new", "should match one of 'lone', 'old', 'old*', and matches 0");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_verdicts_and_gates);
    ADD_TEST(test_a_ratio_worked_by_hand);
    ADD_TEST(test_a_partial_rollout_is_set_against_the_same_cards);
    ADD_TEST(test_the_choice_of_a_baseline);
    return g_test_run();
}
