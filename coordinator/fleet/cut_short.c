#include "coordinator/fleet/cut_short.h"

#include "base/error.h"
#include "coordinator/db/contents.h"
#include "coordinator/db/gaps.h"
#include "coordinator/db/series.h"
#include "coordinator/db/task_outcomes.h"
#include "coordinator/fleet/clock.h"
#include "record/rules.h"

/* Refuses a point that is not the task's, and passes over one that the task has by now. */
static gboolean check_against_task(Db *db, Batch *batch, GError **error)
{
    StoredRun *run = (StoredRun *)g_array_index(batch->arrivals, Arrival, 0).run;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_add(runs, run);
    g_autoptr(TaskOutcomes) outcomes = task_outcomes_load(db, runs, error);
    if (!outcomes || !task_outcomes_mark_known(outcomes, batch, error))
        return FALSE;
    run->task_id = 0;
    return TRUE;
}

gboolean cut_short_store(Db *db, const Pb__Report *report, GError **error)
{
    /* Correcting the clock changes a run's time, and the report's results still need the agent's.
     */
    Pb__Run run = *report->run;
    Pb__Result *result = report->cut_short;
    Pb__Report alone = {
        .attempt = report->attempt, .run = &run, .n_results = 1, .results = &result};
    if (result->status != PB__RESULT__STATUS__FAILED)
        return fail(error, ERROR_INPUT, "a point that was cut short should be 'failed'");
    if (!record_check_reported(&run, &result, 1, error))
        return FALSE;
    g_auto(Batch) batch = batch_new();
    if (!clock_correct_and_gather(db, &alone, &batch, error))
        return FALSE;
    if (!series_resolve(db, &batch, NULL, error) || !check_against_task(db, &batch, error))
        return FALSE;
    if (!gaps_store(db, &batch, error))
        return FALSE;
    return contents_store(db, &batch, error);
}
