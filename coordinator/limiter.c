#include "coordinator/limiter.h"

enum { FORGET_AFTER_US = 600 * G_USEC_PER_SEC };

struct Limiter {
    GMutex lock;
    double per_second;
    GHashTable *paid_until; /* by sender, the time by which its requests so far will be paid off */
    gint64 next_tidying_us;
};

Limiter *limiter_new(double per_second)
{
    Limiter *limiter = g_new0(Limiter, 1);
    g_mutex_init(&limiter->lock);
    limiter->per_second = per_second;
    limiter->paid_until = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return limiter;
}

void limiter_free(Limiter *limiter)
{
    g_hash_table_unref(limiter->paid_until);
    g_mutex_clear(&limiter->lock);
    g_free(limiter);
}

static gboolean is_long_quiet(gpointer sender G_GNUC_UNUSED, gpointer paid_until_us,
                              gpointer now_us)
{
    return *(gint64 *)paid_until_us < *(gint64 *)now_us - FORGET_AFTER_US;
}

gboolean limiter_take(Limiter *limiter, const char *sender, double cost, gint64 now_us)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&limiter->lock);
    if (now_us >= limiter->next_tidying_us) {
        g_hash_table_foreach_remove(limiter->paid_until, is_long_quiet, &now_us);
        limiter->next_tidying_us = now_us + FORGET_AFTER_US;
    }
    gint64 *paid_until_us = g_hash_table_lookup(limiter->paid_until, sender);
    if (!paid_until_us) {
        paid_until_us = g_new0(gint64, 1);
        g_hash_table_insert(limiter->paid_until, g_strdup(sender), paid_until_us);
    }
    if (*paid_until_us >= now_us + (gint64)LIMITER_BURST_S * G_USEC_PER_SEC)
        return FALSE;
    *paid_until_us =
        MAX(*paid_until_us, now_us) + (gint64)(cost / limiter->per_second * G_USEC_PER_SEC);
    return TRUE;
}

gboolean limiter_knows(Limiter *limiter, const char *sender)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&limiter->lock);
    return g_hash_table_contains(limiter->paid_until, sender);
}
