#include "coordinator/routes/plan_reply.h"

#include "base/message_json.h"
#include "coordinator/db/json_rows.h"

static json_t *points_to_json(const Experiment *experiment)
{
    json_t *params = json_array();
    for (gsize i = 0; i < experiment->n_points; i++) {
        const Pb__Point *point = experiment->points[i];
        json_array_append_new(params, fields_to_json(point->params, point->n_params));
    }
    return params;
}

static json_t *experiment_to_json(const PlannedExperiment *planned, gboolean with_params)
{
    const Experiment *experiment = planned->experiment;
    json_t *entry = json_object();
    json_put_text(entry, "benchmark", experiment->benchmark->name);
    json_put_text(entry, "version", experiment->benchmark->version);
    json_put_text(entry, "kind", device_kind_name(experiment->benchmark->kind));
    json_put(entry, "points", json_integer((json_int_t)experiment->n_points));
    if (with_params)
        json_put(entry, "params", points_to_json(experiment));
    json_put(entry, "tasks", json_integer(planned->tasks));
    json_put(entry, "unserved", json_integer(planned->unserved));
    json_put(entry, "devices", jsonb_to_json(planned->devices));
    return entry;
}

json_t *reply_plan(const Plan *plan)
{
    const Policy *policy = &plan->spec->policy;
    json_t *reply = json_object();
    json_put(reply, "id", plan->job_id ? json_integer(plan->job_id) : json_null());
    json_put(reply, "replayed", json_false());
    json_put_text(reply, "name", plan->spec->name);
    json_put_text(reply, "spread", SPREAD_NAMES[plan->spec->targets.spread]);
    json_put(reply, "repeats", json_integer(policy->repeats));
    json_put(reply, "expect", policy->expect ? json_integer(policy->expect) : json_null());
    json_put(reply, "patience_s", json_integer(policy->patience_s));
    json_t *experiments = json_member(reply, "experiments", json_array);
    for (guint i = 0; i < plan->experiments->len; i++) {
        const PlannedExperiment *planned = &g_array_index(plan->experiments, PlannedExperiment, i);
        json_array_append_new(experiments, experiment_to_json(planned, !plan->job_id));
    }
    json_put(reply, "skipped", texts_to_json(plan->skipped));
    json_put(reply, "notes", texts_to_json(plan->notes));
    return reply;
}
