/* POST /api/v1/jobs: turns a spec into tasks, all or none. A dry run gives the same plan, with no
 * id, and stores nothing. */
#include "common/spec.h"
#include "coordinator/api/arguments.h"

static Spec *read_spec(const Call *call, GError **error)
{
    const char *source = argument_text(call, "source");
    char *data = g_malloc(YAML_MAX_BYTES);
    gsize size = fread(data, 1, YAML_MAX_BYTES, call->body);
    g_autoptr(GBytes) text = g_bytes_new_take(data, size);
    g_autoptr(json_t) overrides = json_copy(call->arguments);
    json_object_del(overrides, "source");
    json_object_del(overrides, "dry_run");
    gboolean names_built_in = source && size == 0;
    return spec_read(source ? source : "spec", names_built_in ? NULL : text, overrides, error);
}

static gboolean queue_experiment(Db *db, gint64 job, const Experiment *experiment,
                                 const json_t *queues, GError **error)
{
    const Benchmark *benchmark = experiment->benchmark;
    g_autoptr(GString) points = g_string_new("[");
    g_autoptr(json_t) point =
        json_pack("{s:s, s:s}", "benchmark", benchmark->name, "version", benchmark->version);
    for (gsize i = 0; i < json_array_size(experiment->points); i++) {
        json_object_set(point, "params", json_array_get(experiment->points, i));
        g_autofree char *text = json_to_text(point);
        g_string_append_printf(points, "%s%s", i ? "," : "", text);
    }
    g_string_append_c(points, ']');
    g_autofree char *queue_names = json_to_text(queues);
    return db_run(db, "store_points", DB_ARGS(points->str), error) &&
           db_run(db, "add_experiment",
                  DB_ARGS(DB_INTEGER(job), benchmark->name, benchmark->version,
                          device_kind_name(benchmark->kind), points->str, queue_names),
                  error);
}

/* Adds the experiment to the plan, and to the plan's job if it has one. */
static gboolean plan_experiment(Db *db, const Spec *spec, const Experiment *experiment,
                                json_t *plan, GError **error)
{
    const Benchmark *benchmark = experiment->benchmark;
    g_autofree char *selector = json_to_text(spec->targets.selector);
    g_autoptr(json_t) found = db_row(
        db, "plan_experiment",
        DB_ARGS(selector, SPREAD_NAMES[spec->targets.spread], device_kind_name(benchmark->kind)),
        error);
    if (!found)
        return FALSE;
    const json_t *queues = json_object_get(found, "queues");
    if (json_array_size(queues) == 0) {
        json_array_append_new(json_object_get(plan, "skipped"), json_string(benchmark->name));
        return spec_may_skip(spec, experiment, error);
    }

    gint64 job = json_integer_at(plan, "id");
    json_t *entry = json_pack("{s:s, s:I, s:I, s:O}", "benchmark", benchmark->name, "points",
                              (json_int_t)json_array_size(experiment->points), "tasks",
                              (json_int_t)json_array_size(queues), "devices",
                              json_object_get(found, "devices"));
    json_array_append_new(json_object_get(plan, "experiments"), entry);
    if (!job)
        json_object_set(entry, "params", experiment->points);
    return !job || queue_experiment(db, job, experiment, queues, error);
}

static gboolean add_job(const Call *call, const Spec *spec, json_t *plan, GError **error)
{
    g_autofree char *selector = json_to_text(spec->targets.selector);
    g_autoptr(json_t) job = db_row(call->db, "add_job",
                                   DB_ARGS(spec->name, selector, SPREAD_NAMES[spec->targets.spread],
                                           DB_INTEGER(call->token_id)),
                                   error);
    json_copy_members(plan, job, (const char *[]){"id", NULL});
    return job != NULL;
}

static gboolean plan_job(const Call *call, const Spec *spec, json_t *plan, GError **error)
{
    for (guint i = 0; i < spec->experiments->len; i++)
        if (!plan_experiment(call->db, spec, spec->experiments->pdata[i], plan, error))
            return FALSE;
    return json_array_size(json_object_get(plan, "experiments")) > 0 ||
           spec_fail_unmatched(spec, error);
}

static json_t *make_plan(const Call *call, const Spec *spec, gboolean queue, GError **error)
{
    g_autoptr(json_t) plan =
        json_pack("{s:n, s:s, s:s, s:[], s:[]}", "id", "name", spec->name, "spread",
                  SPREAD_NAMES[spec->targets.spread], "experiments", "skipped");
    if (!db_begin(call->db, error))
        return NULL;
    gboolean ok = (!queue || add_job(call, spec, plan, error)) && plan_job(call, spec, plan, error);
    return db_finish(call->db, ok, error) ? g_steal_pointer(&plan) : NULL;
}

json_t *handle_submit(const Call *call, GError **error)
{
    gboolean dry_run;
    g_autoptr(Spec) spec =
        argument_flag(call, "dry_run", &dry_run, error) ? read_spec(call, error) : NULL;
    /* Always dry at first: a refused job would use up a number, and the gap look like a lost job.
     */
    g_autoptr(json_t) plan = spec ? make_plan(call, spec, FALSE, error) : NULL;
    return !plan || dry_run ? g_steal_pointer(&plan) : make_plan(call, spec, TRUE, error);
}
