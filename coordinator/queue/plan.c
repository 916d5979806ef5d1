#include "coordinator/queue/plan.h"

#include "base/error.h"
#include "base/message_json.h"
#include "catalogue/program.h"
#include "catalogue/user_kernel.h"
#include "coordinator/db/card_directory.h"
#include "coordinator/queue/plan_json.h"
#include "coordinator/tokens.h"
#include "formats/reader.h"
#include "spec/check_against.h"
#include "spec/selector_json.h"

enum { MAX_TASKS = 1000000 };

void plan_free(Plan *plan)
{
    g_array_unref(plan->experiments);
    g_ptr_array_unref(plan->skipped);
    g_ptr_array_unref(plan->notes);
    spec_free(plan->spec);
    g_free(plan);
}

static GPtrArray *list_tools(Arena *arena, const Selector *targets, gpointer db, GError **error)
{
    g_autoptr(Selector) resolved = selector_expand_hosts(targets);
    if (!farm_resolve_selector(db, resolved, error))
        return NULL;
    g_autofree char *selector = selector_to_sql(resolved);
    g_autoptr(DbRows) rows = db_select(db, "list_tools", DB_ARGS(selector), error);
    if (!rows)
        return NULL;
    g_autoptr(GPtrArray) tools = g_ptr_array_new();
    while (db_next(rows)) {
        Pb__Tool *tool = db_message(rows, "tool", arena, &pb__tool__descriptor, error);
        if (!tool)
            return NULL;
        g_ptr_array_add(tools, tool);
    }
    return g_steal_pointer(&tools);
}

static DbRows *find_targets(Db *db, const Spec *spec, const Experiment *experiment,
                            const char *selector, GError **error)
{
    const Benchmark *benchmark = experiment->benchmark;
    const char *spread = SPREAD_NAMES[spec->targets.spread];
    g_autofree char *needs = needs_to_text(benchmark);
    if (benchmark_takes_all_cards(benchmark))
        return db_select_one(db, "plan_all_cards",
                             DB_ARGS(selector, spread, needs, DB_BOOLEAN(experiment->otherwise)),
                             error);
    return db_select_one(db, "plan_experiment",
                         DB_ARGS(selector, spread, device_kind_name(benchmark->kind), needs),
                         error);
}

static gboolean plan_experiment(Db *db, Plan *plan, const Experiment *experiment,
                                const char *selector, GError **error)
{
    const Spec *spec = plan->spec;
    const Benchmark *benchmark = experiment->benchmark;
    if (benchmark_is_program(benchmark) && !reader_find(benchmark->tool->format, error))
        return fail_in(error, "%s", benchmark->name);
    g_autoptr(DbRows) found = find_targets(db, spec, experiment, selector, error);
    if (!found)
        return FALSE;
    gint64 targets = db_integer(found, "targets");
    if (experiment->otherwise && db_text(found, "left_out"))
        g_ptr_array_add(plan->notes,
                        spec_describe_left_out(experiment, db_text(found, "left_out")));
    if (targets == 0 && experiment->otherwise)
        return TRUE;
    if (targets == 0) {
        g_ptr_array_add(plan->skipped, (gpointer)benchmark->name);
        return spec_may_skip(spec, experiment, error);
    }
    PlannedExperiment planned = {
        .experiment = experiment,
        .tasks = targets * spec->policy.repeats,
        .unserved = db_integer(found, "unserved"),
        .queues = arena_strdup(spec->arena, db_text(found, "queues")),
        .devices = arena_strdup(spec->arena, db_text(found, "devices")),
    };
    g_array_append_val(plan->experiments, planned);
    return TRUE;
}

static gboolean check_task_count(const Plan *plan, GError **error)
{
    gint64 tasks = 0;
    for (guint i = 0; i < plan->experiments->len; i++)
        tasks += g_array_index(plan->experiments, PlannedExperiment, i).tasks;
    if (tasks == 0 && plan->notes->len > 0)
        return fail(error, ERROR_INPUT, "%s", (const char *)plan->notes->pdata[0]);
    if (tasks == 0)
        return spec_fail_unmatched(plan->spec, error);
    return tasks <= MAX_TASKS ||
           fail(error, ERROR_TOO_LARGE, "this makes %" G_GINT64_FORMAT " tasks; the limit is %d",
                tasks, MAX_TASKS);
}

static Spec *read_spec(Db *db, const Submission *submission, GError **error)
{
    SpecText given = submission->spec;
    given.list_tools = list_tools;
    given.tools_data = db;
    return spec_read(&given, submission->options, error);
}

static gboolean check_against_job(Db *db, Spec *spec, const Submission *submission, GError **error)
{
    gint64 job = submission->base_job;
    g_autoptr(DbRows) found = db_select(db, "find_submission", DB_ARGS(DB_INTEGER(job)), error);
    if (!found)
        return FALSE;
    if (!db_next(found))
        return fail(error, ERROR_INPUT, "there is no job %" G_GINT64_FORMAT " to check against",
                    job);
    g_autoptr(Submission) stored = submission_from_text(db_text(found, "submission"));
    g_autoptr(Spec) base = read_spec(db, stored, error);
    return base && spec_check_against(spec, base, submission->tolerance, error);
}

Plan *plan_job(Db *db, const Submission *submission, gint64 token_id, GError **error)
{
    Spec *spec = read_spec(db, submission, error);
    if (!spec)
        return NULL;
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){spec, g_array_new(FALSE, FALSE, sizeof(PlannedExperiment)), g_ptr_array_new(),
                   g_ptr_array_new_with_free_func(g_free)};
    if (submission->base_job && !check_against_job(db, spec, submission, error))
        return NULL;
    if (spec_has_kernels(spec) && !token_check_remote_code(db, token_id, "kernel", error))
        return NULL;
    if (spec_has_programs(spec) && !token_check_remote_code(db, token_id, "program", error))
        return NULL;
    if (!farm_resolve_selector(db, spec->targets.selector, error))
        return NULL;
    g_autofree char *selector = selector_to_sql(spec->targets.selector);
    for (guint i = 0; i < spec->experiments->len; i++)
        if (!plan_experiment(db, plan, spec->experiments->pdata[i], selector, error))
            return NULL;
    return check_task_count(plan, error) ? g_steal_pointer(&plan) : NULL;
}

static gboolean keep_files(Db *db, const Plan *plan, GError **error)
{
    for (guint e = 0; e < plan->experiments->len; e++) {
        const Benchmark *benchmark =
            g_array_index(plan->experiments, PlannedExperiment, e).experiment->benchmark;
        g_autoptr(GPtrArray) files = benchmark->kernel ? attachments_list(benchmark->kernel)
                                                       : attachments_list(benchmark->tool);
        for (guint i = 0; i < files->len; i++) {
            const Pb__Attachment *file = files->pdata[i];
            g_autoptr(DbRows) kept = db_select_one(
                db, "keep_file", DB_ARGS(file->sha256, DB_INTEGER(file->size)), error);
            if (!kept)
                return FALSE;
            if (!db_boolean(kept, "stored"))
                return fail(error, ERROR_INPUT,
                            "the farm does not have %s; submit the spec again with gpufarm",
                            file->name);
        }
    }
    return TRUE;
}

static gboolean add_job(Db *db, Plan *plan, const Submission *submission, gint64 token_id,
                        GError **error)
{
    const Spec *spec = plan->spec;
    const Policy *policy = &spec->policy;
    g_autofree char *stored = submission_to_text(submission);
    g_autofree char *targets = selector_to_text(spec->targets.selector);
    g_autofree char *selector = selector_to_sql(spec->targets.selector);
    g_autofree char *tags = fields_to_text(spec->tags.items, spec->tags.count);
    g_autoptr(DbRows) job = db_select_one(
        db, "add_job",
        DB_ARGS(spec->name, stored, targets, selector, SPREAD_NAMES[spec->targets.spread],
                DB_INTEGER_OR_NULL(policy->expect), DB_INTEGER(policy->priority),
                DB_INTEGER_OR_NULL(policy->timeout_s), DB_INTEGER_OR_NULL(policy->deadline_s),
                DB_INTEGER(policy->patience_s), DB_INTEGER(token_id), tags),
        error);
    if (!job)
        return FALSE;
    plan->job_id = db_integer(job, "id");
    return TRUE;
}

/* Those of all experiments at once, so that every job inserts them, and locks them, in one order.
 */
static gboolean store_kernels_and_points(Db *db, const Plan *plan, GError **error)
{
    g_autofree char *kernels = plan_kernels_to_text(plan);
    if (!db_run(db, "store_kernels", DB_ARGS(kernels), error))
        return FALSE;
    g_autofree char *points = points_to_text(
        &g_array_index(plan->experiments, PlannedExperiment, 0), plan->experiments->len);
    return db_run(db, "store_points", DB_ARGS(points), error);
}

static gboolean add_experiment(Db *db, const Plan *plan, const PlannedExperiment *planned,
                               GError **error)
{
    const Benchmark *benchmark = planned->experiment->benchmark;
    g_autofree char *needs = needs_to_text(benchmark);
    g_autofree char *hash = benchmark->kernel ? kernel_hash(benchmark->kernel) : NULL;
    g_autofree char *program =
        benchmark_is_program(benchmark) ? message_to_text(&benchmark->tool->base) : NULL;
    g_autofree char *points = points_to_text(planned, 1);
    return db_run(db, "add_experiment",
                  DB_ARGS(DB_INTEGER(plan->job_id), benchmark->name, benchmark->version,
                          device_kind_name(benchmark->kind), DB_BOOLEAN(benchmark->exclusive),
                          points, planned->queues, DB_INTEGER(plan->spec->policy.repeats), needs,
                          hash, DB_BOOLEAN(benchmark_takes_all_cards(benchmark)), program),
                  error);
}

Plan *queue_job(Db *db, const Submission *submission, gint64 token_id, GError **error)
{
    /* Planned in full first. A job that is refused later uses up an id, which looks like a loss. */
    g_autoptr(Plan) plan = plan_job(db, submission, token_id, error);
    if (!plan || !keep_files(db, plan, error))
        return NULL;
    if (!add_job(db, plan, submission, token_id, error))
        return NULL;
    if (!store_kernels_and_points(db, plan, error))
        return NULL;
    for (guint i = 0; i < plan->experiments->len; i++)
        if (!add_experiment(db, plan, &g_array_index(plan->experiments, PlannedExperiment, i),
                            error))
            return NULL;
    return g_steal_pointer(&plan);
}
