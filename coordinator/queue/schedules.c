#include "coordinator/queue/schedules.h"

#include "coordinator/queue/submission.h"

static gboolean take_turn(Db *db, const char *id, GError **error)
{
    g_autoptr(json_t) schedule = db_row(db, "find_schedule", DB_ARGS(id), error);
    if (!schedule || !db_mark(db, error))
        return FALSE;
    const char *name = json_text_at(schedule, "name"),
               *obstacle = json_text_at(schedule, "obstacle");
    g_autoptr(GError) refusal = NULL;
    g_autoptr(json_t) plan =
        obstacle ? NULL
                 : submission_queue(db, json_object_get(schedule, "submission"),
                                    json_integer_at(schedule, "token_id"), &refusal);
    /* The turn has to count, or this schedule would stay first in line for good. */
    if (refusal && !db_undo(db, refusal, error))
        return FALSE;

    const char *note = refusal ? refusal->message : obstacle;
    gint64 job = json_integer_at(plan, "id");
    if (note)
        g_message("the schedule %s skips a turn: %s", name, note);
    g_autofree char *valid_note = note ? g_utf8_make_valid(note, -1) : NULL;
    return db_run(db, "record_turn", DB_ARGS(id, DB_INTEGER_OR_NULL(job), valid_note), error);
}

gboolean schedules_fire(Db *db, GError **error)
{
    for (gint64 id = -1; id;) {
        g_autoptr(json_t) due =
            db_begin(db, error) ? db_row(db, "claim_schedule", DB_NO_ARGS, error) : NULL;
        id = json_integer_at(due, "id");
        if (!db_finish(db, due && (!id || take_turn(db, DB_INTEGER(id), error)), error))
            return FALSE;
    }
    return TRUE;
}
