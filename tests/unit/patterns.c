/* The shortcuts by which the host knows what a kernel's output should be. */
#include "kernels/harness/patterns.h"

#include "tests/unit/expect.h"

static void test_a_chain_visits_every_line_once_a_lap(void)
{
    for (guint32 lines = 1; lines < 100000; lines += lines / 3 + 1) {
        g_autofree guint8 *visits = g_malloc0(lines);
        for (guint32 step = 0; step < lines; step++)
            g_assert_cmpint(visits[chain_line(step, lines)]++, ==, 0);
        g_assert_cmpuint(chain_line(lines, lines), ==, chain_line(0, lines));
    }
}

static void test_sums_match_their_words(void)
{
    const guint64 first = G_MAXUINT32 - 500;
    guint32 noise = 0, ramp = 0;
    for (guint64 i = 0; i < 100000; i++) {
        noise += noise_word(first + i);
        ramp += ramp_word(i);
    }
    g_assert_cmpuint(noise, ==, noise_sum(first, 100000));
    g_assert_cmpuint(ramp, ==, ramp_sum(100000));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_a_chain_visits_every_line_once_a_lap);
    ADD_TEST(test_sums_match_their_words);
    return g_test_run();
}
