#include "coordinator/alerts/judge.h"

#include "base/error.h"
#include "base/text.h"
#include "coordinator/alerts/judgement.h"

enum {
    TICK_US = G_USEC_PER_SEC / 4,
    RECONCILE_INTERVAL_US = G_USEC_PER_SEC,
    LOCK_TIMEOUT_S = 2,
    /* The results that are read of each series, besides those since a loss that still stands. */
    USUAL_RESULTS = 60,
    /* This bounds the memory of a batch, and how long it holds its snapshot. */
    MOST_DEVICES = 64,
    MOST_RESULTS = MOST_DEVICES * USUAL_RESULTS,
    /* While results pour in, it rests this many times as long as it has worked. */
    REST_FACTOR = 19,
    /* An agent may be silent for this many leases beyond its own before it raises an alert. */
    LEASES_OF_GRACE = 2,
};

struct Judge {
    Db *db;
    gint64 grace_s;
    GThread *thread;
    GAsyncQueue *stop;
    guint locked_on; /* which of the Db's connections holds the lock; 0 for none */
    /* By the wall clock, which also runs while the machine is suspended. */
    gint64 back_since_us, last_look_us;
    gint64 rested_us, next_reconcile_us;
};

static gboolean holds_lock(const Judge *judge)
{
    return judge->locked_on && judge->locked_on == db_connection_count(judge->db);
}

static gboolean try_lock(Judge *judge, GError **error)
{
    g_autoptr(DbRows) lock = db_select_one(judge->db, "become_judge", DB_NO_ARGS, error);
    if (lock && db_boolean(lock, "is_judge"))
        judge->locked_on = db_connection_count(judge->db);
    return lock != NULL;
}

/* No other connection may write for the judge, since another coordinator may be that by now. */
static gboolean run_as_judge(const Judge *judge, const char *query, DbArgs args, GError **error)
{
    if (!db_begin(judge->db, error))
        return FALSE;
    gboolean ok = holds_lock(judge) ? db_run(judge->db, query, args, error)
                                    : fail(error, ERROR_UNAVAILABLE, "the connection was lost");
    return db_finish(judge->db, ok, error);
}

static gboolean judge_and_store(const Judge *judge, const Unjudged *devices, gsize count,
                                GError **error)
{
    g_autofree char *judgements = judge_devices(judge->db, devices, count, error);
    if (!judgements)
        return FALSE;
    return run_as_judge(judge, "store_judgements", DB_ARGS(judgements), error);
}

/* A device whose record cannot be judged must not hold up the others. */
static gboolean judge_batch(const Judge *judge, const Unjudged *devices, gsize count,
                            GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (judge_and_store(judge, devices, count, &failure))
        return TRUE;
    if (error_code(failure) == ERROR_UNAVAILABLE)
        return fail(error, ERROR_UNAVAILABLE, "%s", failure->message);
    if (count > 1) {
        if (!judge_batch(judge, devices, count / 2, error))
            return FALSE;
        return judge_batch(judge, devices + count / 2, count - count / 2, error);
    }
    g_autofree char *name = text_printable(devices->device);
    g_warning("cannot judge %s: %s", name, failure->message);
    return run_as_judge(judge, "pass_over_device",
                        DB_ARGS(DB_INTEGER(devices->id), devices->unjudged), error);
}

static gsize read_batch(DbRows *rows, Unjudged *devices)
{
    gsize count = 0;
    for (gint64 deepest = 0; db_next(rows); count++) {
        gint64 results = USUAL_RESULTS + db_integer(rows, "results");
        deepest = MAX(deepest, results);
        if (count > 0 && (gint64)(count + 1) * deepest > MOST_RESULTS)
            break;
        devices[count] = (Unjudged){db_integer(rows, "id"), db_text(rows, "device"),
                                    db_text(rows, "unjudged"), results};
    }
    return count;
}

/* A coordinator or a database that was frozen has been away too, though no query failed. */
static void note_time(Judge *judge)
{
    gint64 now_us = g_get_real_time();
    if (now_us - judge->last_look_us > judge->grace_s * G_USEC_PER_SEC)
        judge->back_since_us = now_us;
    judge->last_look_us = now_us;
}

/* No agent could be heard while the farm was away. */
static gboolean reconcile(Judge *judge, GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    note_time(judge);
    gboolean just_back =
        judge->last_look_us - judge->back_since_us < judge->grace_s * G_USEC_PER_SEC;
    if (!run_as_judge(judge, "reconcile_alerts",
                      DB_ARGS(just_back ? NULL : DB_INTEGER(judge->grace_s)), error))
        return FALSE;
    if (!run_as_judge(judge, "repeat_alerts", DB_NO_ARGS, error))
        return FALSE;
    gint64 took_us = g_get_monotonic_time() - start_us;
    judge->next_reconcile_us = start_us + MAX(RECONCILE_INTERVAL_US, took_us * 2 * REST_FACTOR);
    return TRUE;
}

static gboolean judge_next(Judge *judge, gboolean *has_judged, GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    gboolean is_rested = start_us >= judge->rested_us;
    g_autoptr(DbRows) rows =
        db_select(judge->db, "list_unjudged",
                  DB_ARGS(DB_INTEGER(MOST_DEVICES), DB_BOOLEAN(is_rested)), error);
    if (!rows)
        return FALSE;
    Unjudged devices[MOST_DEVICES];
    gsize count = read_batch(rows, devices);
    if (count > 0 && !judge_batch(judge, devices, count, error))
        return FALSE;
    if (count > 0 && !reconcile(judge, error))
        return FALSE;
    *has_judged = count > 0;
    gint64 end_us = g_get_monotonic_time();
    if (*has_judged || is_rested)
        judge->rested_us = end_us + REST_FACTOR * (end_us - start_us);
    return TRUE;
}

static gboolean tick(Judge *judge, gboolean *has_judged, GError **error)
{
    note_time(judge);
    if (!holds_lock(judge))
        return try_lock(judge, error);
    if (!judge_next(judge, has_judged, error))
        return FALSE;
    return g_get_monotonic_time() < judge->next_reconcile_us || reconcile(judge, error);
}

static gpointer run(gpointer data)
{
    Judge *judge = data;
    gboolean was_ok = TRUE, has_judged = FALSE;
    while (!g_async_queue_timeout_pop(judge->stop, has_judged ? 0 : TICK_US)) {
        g_autoptr(GError) error = NULL;
        has_judged = FALSE;
        gboolean ok = tick(judge, &has_judged, &error);
        /* The fleet's watch tells of outages. */
        if (!ok && was_ok && error_code(error) != ERROR_UNAVAILABLE)
            g_warning("alerts: %s", error->message);
        if (!ok)
            judge->back_since_us = g_get_real_time();
        was_ok = ok;
    }
    return NULL;
}

Judge *judge_start(const char *database_url, int lease_s)
{
    Judge *judge = g_new(Judge, 1);
    *judge = (Judge){db_new(database_url, DB_ANALYTIC), (gint64)LEASES_OF_GRACE * lease_s,
                     .stop = g_async_queue_new()};
    db_set_lock_timeout(judge->db, LOCK_TIMEOUT_S);
    judge->thread = g_thread_new("judge", run, judge);
    return judge;
}

void judge_stop(Judge *judge)
{
    g_async_queue_push(judge->stop, judge);
    g_thread_join(judge->thread);
    g_async_queue_unref(judge->stop);
    db_free(judge->db);
    g_free(judge);
}
