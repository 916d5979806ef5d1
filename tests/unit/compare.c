#include "analysis/compare.h"

#include "tests/unit/expect.h"

/* One device's runs. */
static void add(json_t *inputs, const char *metric, const char *better, const char *group,
                const char *values)
{
    json_array_append_new(inputs, json_pack("{s:s, s:s, s:{}, s:s, s:s, s:s, s:s, s:[s], s:o}",
                                            "benchmark", "b", "version", "1", "params", "metric",
                                            metric, "unit", "u", "better", better, "group", group,
                                            "flags", "noisy", "values", json_of(values)));
}

static void test_verdicts(void)
{
    static const char *const CASES[][4] = {
        {"higher", "[100, 101, 99]", "[200, 201, 199]", "better"},
        {"lower", "[100, 101, 99]", "[200, 201, 199]", "worse"},
        {"lower", "[100, 101, 99]", "[50, 51, 49]", "better"},
        {"neither", "[100, 101, 99]", "[200, 201, 199]", "different"},
        {"higher", "[100, 100, 100]", "[100.5, 100.5, 100.5]", "same"},
        {"higher", "[100, 150, 60]", "[120, 170, 70]", "inconclusive"},
        {"higher", "[100]", "[200, 201, 199]", "inconclusive"},
        {"higher", "[0, 0]", "[1, 1]", "inconclusive"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(json_t) inputs = json_array();
        add(inputs, "m", CASES[i][0], "A", CASES[i][1]);
        add(inputs, "m", CASES[i][0], "B", CASES[i][2]);
        g_autoptr(json_t) rows = compare_groups(inputs, NULL, NULL);
        g_assert_cmpstr(json_text_at(json_array_get(rows, 0), "verdict"), ==, "baseline");
        g_assert_cmpstr(json_text_at(json_array_get(rows, 1), "verdict"), ==, CASES[i][3]);
    }
}

static void test_each_device_counts_once_however_often_it_ran(void)
{
    g_autoptr(json_t) inputs = json_array();
    add(inputs, "m", "higher", "A", "[10]");
    add(inputs, "m", "higher", "B", "[10, 10, 10, 10, 10]");
    add(inputs, "m", "higher", "B", "[20]");
    add(inputs, "m", "higher", "B", "[90]");
    g_autoptr(json_t) rows = compare_groups(inputs, "a", NULL);
    expect_json(json_array_get(rows, 1),
                "{'benchmark': 'b', 'version': '1', 'params': {}, 'metric': 'm', 'unit': 'u',"
                " 'group': 'B', 'value': 20.0, 'ratio': 2.0, 'low': null, 'high': null,"
                " 'verdict': 'inconclusive', 'devices': 3, 'runs': 7, 'flags': ['noisy']}");
}

static void test_the_baseline_is_a_group_that_can_be_compared(void)
{
    g_autoptr(json_t) inputs = json_array();
    add(inputs, "lone", "higher", "A", "[1]");
    add(inputs, "shared", "higher", "B", "[1]");
    add(inputs, "shared", "higher", "C", "[1]");
    g_autoptr(json_t) rows = compare_groups(inputs, NULL, NULL);
    g_assert_cmpstr(json_text_at(json_array_get(rows, 0), "verdict"), ==, "unmatched");
    g_assert_cmpstr(json_text_at(json_array_get(rows, 1), "verdict"), ==, "baseline");
    GError *error = NULL;
    g_assert_null(compare_groups(inputs, "D", &error));
    expect_error(&error, "should match one of 'A', 'B', 'C', and matches 0");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_verdicts);
    ADD_TEST(test_each_device_counts_once_however_often_it_ran);
    ADD_TEST(test_the_baseline_is_a_group_that_can_be_compared);
    return g_test_run();
}
