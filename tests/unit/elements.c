#include "catalogue/kernel_args.h"

#include "tests/unit/expect.h"

static ElementFormat format_of(const char *name)
{
    return element_type_find(name, NULL)->format;
}

static void test_known_bits(void)
{
    static const struct {
        const char *type;
        double value;
        guint64 bits;
    } CASES[] = {
        {"fp8_e4m3", 448, 0x7E},        {"fp8_e4m3", -1e9, 0xFE},  {"fp8_e4m3", 0x1p-9, 0x01},
        {"fp8_e4m3", 1, 0x38},          {"fp8_e4m3", NAN, 0x7F},   {"fp8_e5m2", 57344, 0x7B},
        {"fp8_e5m2", 1e9, 0x7C},        {"fp8_e5m2", 0x1p-16, 1},  {"half", 65504, 0x7BFF},
        {"half", 0.1, 0x2E66},          {"bfloat16", 0.1, 0x3DCD}, {"half", -0.0, 0x8000},
        {"int8", -7.9, 0xF9},           {"uint8", 257, 1},         {"int", NAN, 0},
        {"uint64", 0x1p63, 1ULL << 63},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++)
        g_assert_cmphex(element_encode(format_of(CASES[i].type), CASES[i].value, TO_NEAREST), ==,
                        CASES[i].bits);
}

static void test_each_number_and_each_midpoint_of_the_narrow_floats(void)
{
    for (const char *const *name =
             (const char *[]){"fp8_e4m3", "fp8_e5m2", "half", "bfloat16", NULL};
         *name; name++) {
        ElementFormat format = format_of(*name);
        guint64 largest = float_layout(format).largest;
        for (guint64 bits = 0; bits < largest; bits++) {
            double value = element_decode(format, bits), next = element_decode(format, bits + 1);
            double middle = (value + next) / 2;
            g_assert_cmphex(element_encode(format, value, TO_NEAREST), ==, bits);
            g_assert_cmphex(element_encode(format, middle, TO_NEAREST), ==, bits + bits % 2);
            g_assert_cmphex(element_encode(format, nextafter(next, 0), TOWARD_ZERO), ==, bits);
        }
        g_assert_false(isfinite(element_decode(format, largest + 1)));
    }
}

static void test_a_float_is_the_hosts(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        double value =
            ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -160, 128));
        float single = (float)value;
        guint32 bits;
        memcpy(&bits, &single, sizeof bits);
        g_assert_cmphex(element_encode(format_of("float"), value, TO_NEAREST), ==, bits);
        g_assert_cmpfloat(element_decode(format_of("float"), bits), ==, single);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_known_bits);
    ADD_TEST(test_each_number_and_each_midpoint_of_the_narrow_floats);
    ADD_TEST(test_a_float_is_the_hosts);
    return g_test_run();
}
