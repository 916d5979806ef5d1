#include "coordinator/db/store.h"

#include "analysis/report.h"
#include "common/error.h"

static gboolean store_run(Db *db, const char *attempt, gboolean recorded, const json_t *run,
                          gint64 *id, GError **error)
{
    g_autofree char *text = json_to_text(run);
    if (!attempt && !db_run(db, "store_device", DB_ARGS(text), error))
        return FALSE;
    g_autoptr(json_t) row =
        db_row(db, "store_run", DB_ARGS(text, attempt, recorded ? "t" : "f"), error);
    if (json_is_null(row))
        return fail(error, ERROR_INPUT, "the run %s is already stored, for another %s",
                    json_text_at(run, "id"), attempt ? "attempt" : "device");
    *id = json_integer_at(row, "id");
    return row != NULL;
}

static gboolean store_series(Db *db, const char *results, GError **error)
{
    g_autoptr(json_t) clash = db_row(db, "store_series", DB_ARGS(results), error);
    if (json_is_object(clash))
        return fail(error, ERROR_INPUT, "%s of %s is kept in '%s', not in '%s'",
                    json_text_at(clash, "metric"), json_text_at(clash, "benchmark"),
                    json_text_at(clash, "series_unit"), json_text_at(clash, "unit"));
    return clash != NULL;
}

static gboolean store_in_run(Db *db, gint64 run_id, const char *attempt, const json_t *results,
                             gint64 *new_figures, GError **error)
{
    g_autofree char *text = json_to_text(results);
    /* A task's points were stored when its job was submitted. */
    if ((!attempt && !db_run(db, "store_points", DB_ARGS(text), error)) ||
        !store_series(db, text, error))
        return FALSE;
    g_autoptr(json_t) counts =
        db_row(db, "store_results", DB_ARGS(DB_INTEGER(run_id), attempt, text), error);
    if (!counts)
        return FALSE;
    *new_figures += json_integer_at(counts, "new_figures");
    return json_integer_at(counts, "accepted") == (gint64)json_array_size(results) ||
           fail(error, ERROR_INPUT, "a result is for a point that its task does not have");
}

gboolean store_results(Db *db, Origin origin, const json_t *run, const json_t *results,
                       gint64 *new_figures, GError **error)
{
    const char *attempt_text = DB_INTEGER(origin.attempt);
    const char *attempt = origin.attempt ? attempt_text : NULL;
    gint64 run_id = 0;
    return store_run(db, attempt, origin.recorded, run, &run_id, error) &&
           store_in_run(db, run_id, attempt, results, new_figures, error);
}

gboolean store_derived(Db *db, gint64 attempt, GError **error)
{
    g_autoptr(json_t) sources = report_sources();
    g_autofree char *names = json_to_text(sources);
    g_autoptr(json_t) inputs =
        db_rows(db, "derivation_inputs", DB_ARGS(DB_INTEGER(attempt), names), error);
    if (json_array_size(inputs) == 0)
        return inputs != NULL;
    /* With the run and time of the task's last result, so that doing this again adds nothing. */
    const json_t *last = json_array_get(inputs, json_array_size(inputs) - 1);
    g_autoptr(json_t) results = report_derive(inputs, json_integer_at(last, "time_us"));
    return json_array_size(results) == 0 ||
           store_in_run(db, json_integer_at(last, "run_id"), NULL, results, &(gint64){0}, error);
}
