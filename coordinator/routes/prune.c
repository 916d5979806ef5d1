/* POST /api/v1/prune: drops the raw samples of old figures, or all of old months. For samples a
 * call does one batch, so no transaction is long, and a client can stop at any time. */
#include "base/error.h"
#include "base/units.h"
#include "coordinator/db/filter_json.h"
#include "coordinator/db/json_rows.h"
#include "coordinator/routes/routes.h"

enum { BATCH_FIGURES = 5000 };

typedef struct {
    Db *db;
    Filter *filter;
    const char *until;
    gint64 after;
    gboolean dry_run;
    gint64 figures, samples; /* of the months that this call has emptied */
} Pruning;

static gboolean has_only_until(const Filter *filter)
{
    for (int i = 0; i < DIMENSION_COUNT; i++)
        if (filter->conditions[i])
            return FALSE;
    return filter->period.since_us == NO_START;
}

/* In a transaction of its own. */
static json_t *run_step(const Pruning *pruning, const char *query, DbArgs args, GError **error)
{
    Db *db = pruning->db;
    if (!db_begin(db, error))
        return NULL;
    g_autoptr(json_t) counts = NULL;
    /* The triggers that refuse an old coordinator do not see a TRUNCATE or a DROP. */
    if (db_run(db, "lock_pruning", DB_NO_ARGS, error) &&
        db_run(db, "check_not_old", DB_NO_ARGS, error))
        counts = db_row_as_json(db, query, args, error);
    return db_finish(db, counts != NULL, error) ? g_steal_pointer(&counts) : NULL;
}

static gboolean empty_month(Pruning *pruning, const char *month, GError **error)
{
    g_autoptr(json_t) counts =
        run_step(pruning, "empty_samples", DB_ARGS(month, DB_BOOLEAN(pruning->dry_run)), error);
    pruning->figures += json_integer_at(counts, "figures");
    pruning->samples += json_integer_at(counts, "samples");
    return counts != NULL;
}

static gboolean empty_whole_months(Pruning *pruning, GError **error)
{
    g_autoptr(DbRows) months =
        db_select(pruning->db, "list_ended_months", DB_ARGS(pruning->until), error);
    while (months && db_next(months)) {
        if (pruning->after == 0 && !empty_month(pruning, db_text(months, "month"), error))
            return FALSE;
        /* Their samples are still there, and the batches must not count them again. */
        if (pruning->dry_run)
            pruning->filter->period.since_us = db_time(months, "boundary");
    }
    return months != NULL;
}

static json_t *drop_samples(Pruning *pruning, GError **error)
{
    if (has_only_until(pruning->filter) && !empty_whole_months(pruning, error))
        return NULL;
    g_autofree char *filter = filter_to_sql(pruning->filter);
    json_t *counts = run_step(pruning, "prune_samples",
                              DB_ARGS(filter, DB_INTEGER(pruning->after), DB_INTEGER(BATCH_FIGURES),
                                      DB_BOOLEAN(pruning->dry_run)),
                              error);
    if (!counts)
        return NULL;
    json_put(counts, "figures",
             json_integer(json_integer_at(counts, "figures") + pruning->figures));
    json_put(counts, "samples",
             json_integer(json_integer_at(counts, "samples") + pruning->samples));
    return counts;
}

static json_t *drop_months(const Pruning *pruning, GError **error)
{
    if (!has_only_until(pruning->filter)) {
        fail(error, ERROR_INPUT,
             "--whole-months drops all of a month, and takes no filter but --until");
        return NULL;
    }
    return run_step(pruning, "drop_months", DB_ARGS(pruning->until, DB_BOOLEAN(pruning->dry_run)),
                    error);
}

json_t *handle_prune(const Call *call, GError **error)
{
    if (!argument_text(call->arguments, "until")) {
        fail(error, ERROR_INPUT, "say how old the results must be, as in --until 90d");
        return NULL;
    }
    Pruning pruning = {call->db};
    const char *after = argument_text(call->arguments, "after");
    gboolean whole_months;
    if (!argument_flag(call->arguments, "dry_run", &pruning.dry_run, error) ||
        !argument_flag(call->arguments, "whole_months", &whole_months, error))
        return NULL;
    if (after && !argument_parse_integer("after", after, 0, G_MAXINT64, &pruning.after, error))
        return NULL;
    g_autoptr(Filter) filter = filter_parse(call->arguments, error);
    if (!filter)
        return NULL;
    g_autofree char *until = time_format(filter->period.until_us);
    pruning.filter = filter;
    pruning.until = until;
    return whole_months ? drop_months(&pruning, error) : drop_samples(&pruning, error);
}
