#include "coordinator/limiter.h"

static const gint64 SECOND = G_USEC_PER_SEC;

static int take_all(Limiter *limiter, const char *sender, gint64 now_us)
{
    int taken = 0;
    while (limiter_take(limiter, sender, 1, now_us))
        taken++;
    return taken;
}

static void test_a_burst_and_then_the_rate(void)
{
    Limiter *limiter = limiter_new(10);
    g_assert_cmpint(take_all(limiter, "a", 0), ==, 50);
    g_assert_cmpint(take_all(limiter, "b", 0), ==, 50);
    g_assert_cmpint(take_all(limiter, "a", 2 * SECOND), ==, 20);
    g_assert_cmpint(take_all(limiter, "a", 100 * SECOND), ==, 50);
    limiter_free(limiter);
}

static void test_a_costly_request_passes_and_is_paid_off(void)
{
    Limiter *limiter = limiter_new(1);
    g_assert_true(limiter_take(limiter, "a", 100, 0));
    g_assert_cmpint(take_all(limiter, "a", 90 * SECOND), ==, 0);
    g_assert_cmpint(take_all(limiter, "a", 96 * SECOND), ==, 1);
    limiter_free(limiter);
}

static void test_quiet_senders_are_forgotten(void)
{
    Limiter *limiter = limiter_new(1);
    limiter_take(limiter, "a", 1, 0);
    g_assert_true(limiter_knows(limiter, "a"));
    limiter_take(limiter, "b", 1, 3600 * SECOND);
    g_assert_false(limiter_knows(limiter, "a"));
    limiter_free(limiter);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/limiter/a-burst-and-then-the-rate", test_a_burst_and_then_the_rate);
    g_test_add_func("/limiter/a-costly-request-passes-and-is-paid-off",
                    test_a_costly_request_passes_and_is_paid_off);
    g_test_add_func("/limiter/quiet-senders-are-forgotten", test_quiet_senders_are_forgotten);
    return g_test_run();
}
