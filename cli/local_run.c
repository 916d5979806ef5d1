#include "cli/local_run.h"

#include "analysis/questions/figures.h"
#include "base/error.h"
#include "base/message_json.h"
#include "cli/output/figures.h"
#include "cli/output/job_status.h"
#include "cli/output/progress.h"
#include "cli/output/terminal.h"
#include "cli/run_file.h"
#include "record/memory_source.h"
#include "record/rules.h"

/* Points that got the same reason. */
typedef struct {
    const char *model;
    const Pb__Result *first;
    gint64 points;
} SharedReason;

typedef struct {
    gint64 measured, unsupported, failed, missing, beside_tenant; /* points */
    gint64 expect, answered;                                      /* devices */
} Counts;

struct LocalRun {
    RunFile *file; /* NULL without -o */
    gint64 points;
    Fields tags;
    ObservationSource *figures;
    Counts counts;
    Arena *arena;
    GPtrArray *reasons; /* in the order first seen */
    GHashTable *reasons_by_key;
};

LocalRun *local_run_new(gint64 points, Fields tags, const char *path, GError **error)
{
    RunFile *file = path ? run_file_create(path, error) : NULL;
    if (path && !file)
        return NULL;
    LocalRun *local = g_new(LocalRun, 1);
    *local = (LocalRun){.file = file,
                        .points = points,
                        .tags = tags,
                        .figures = memory_source_new(),
                        .counts.missing = points,
                        .arena = arena_new(),
                        .reasons = g_ptr_array_new(),
                        .reasons_by_key = g_hash_table_new(g_str_hash, g_str_equal)};
    return local;
}

void local_run_extend(LocalRun *local, gint64 points, Fields tags)
{
    local->points += points;
    local->counts.missing += points;
    local->tags = tags;
}

void local_run_free(LocalRun *local)
{
    source_free(local->figures);
    g_hash_table_unref(local->reasons_by_key);
    g_ptr_array_unref(local->reasons);
    arena_free(local->arena);
    g_free(local);
}

static Pb__Run with_tags(const LocalRun *local, const Pb__Run *run)
{
    Pb__Run tagged = *run;
    tagged.tags = local->tags.items;
    tagged.n_tags = local->tags.count;
    return tagged;
}

void local_run_add_derived(LocalRun *local, const Pb__Run *run, const Pb__Result *result)
{
    Pb__Run tagged = with_tags(local, run);
    if (local->file)
        run_file_add(local->file, &tagged, result);
    memory_source_add(local->figures, &tagged, result, NULL);
}

void local_run_add_readings(LocalRun *local, const Pb__Run *run)
{
    Pb__Run tagged = with_tags(local, run);
    if (local->file)
        run_file_add_run(local->file, &tagged);
    memory_source_add_readings(local->figures, run);
}

static void note_reason(LocalRun *local, const char *model, const Pb__Result *result)
{
    g_autofree char *key =
        g_strdup_printf("%d\n%s\n%s\n%s", result->status, result->benchmark, model, result->reason);
    SharedReason *reason = g_hash_table_lookup(local->reasons_by_key, key);
    if (!reason) {
        reason = arena_alloc(local->arena, sizeof *reason);
        *reason = (SharedReason){arena_strdup(local->arena, model),
                                 wire_copy(local->arena, &result->base)};
        g_ptr_array_add(local->reasons, reason);
        g_hash_table_insert(local->reasons_by_key, arena_strdup(local->arena, key), reason);
    }
    reason->points++;
}

void local_run_note_answers(LocalRun *local, gint64 expect, gint64 answered)
{
    local->counts.expect = expect;
    local->counts.answered = answered;
}

void local_run_add(LocalRun *local, const Pb__Run *run, const Pb__Result *result)
{
    local_run_add_derived(local, run, result);
    if (result->reason)
        note_reason(local, run->device->model, result);
    Counts *counts = &local->counts;
    counts->measured += result->status == PB__RESULT__STATUS__MEASURED;
    counts->unsupported += result->status == PB__RESULT__STATUS__UNSUPPORTED;
    counts->failed += result->status == PB__RESULT__STATUS__FAILED;
    counts->beside_tenant += record_had_tenant(result);
    counts->missing--;
    progress_draw(local->points - counts->missing, local->points, "points", result->benchmark);
}

/* The rest goes through the printers of a farm's jobs, so it takes the form of the API's replies.
 */

static void print_reasons(const GPtrArray *reasons)
{
    g_autoptr(json_t) entries = json_array();
    for (guint i = 0; i < reasons->len; i++) {
        const SharedReason *reason = reasons->pdata[i];
        json_t *entry = message_to_json(&reason->first->base);
        json_put_text(entry, "model", reason->model);
        json_put(entry, "example", fields_to_json(reason->first->params, reason->first->n_params));
        json_put(entry, "points", json_integer(reason->points));
        json_array_append_new(entries, entry);
    }
    job_print_reasons(stderr, entries);
}

static char *describe_counts(const Counts *counts)
{
    g_autoptr(json_t) job = json_object();
    json_put(job, "measured", json_integer(counts->measured));
    json_put(job, "unsupported", json_integer(counts->unsupported));
    json_put(job, "failed", json_integer(counts->failed));
    json_put(job, "missing", json_integer(counts->missing));
    json_put(job, "beside_tenant", json_integer(counts->beside_tenant));
    json_put(job, "expect", json_integer(counts->expect));
    json_put(job, "answered", json_integer(counts->answered));
    return job_counts(job);
}

void local_run_print_skipped(const GPtrArray *benchmarks)
{
    g_autoptr(json_t) names = json_array();
    for (guint i = 0; i < benchmarks->len; i++)
        json_array_append_new(names, json_string(benchmarks->pdata[i]));
    job_print_skipped(names);
}

static void print_figures(const GArray *observations, Format format)
{
    g_autoptr(json_t) rows = json_array();
    for (guint i = 0; i < observations->len; i++) {
        const Observation *observation = &g_array_index(observations, Observation, i);
        if (observation->status == MEASURED)
            json_array_append_new(rows, figure_to_json(observation));
    }
    listing_print(&FIGURES_LAYOUT, format, rows);
}

ObservationSource *local_run_figures(const LocalRun *local)
{
    return local->figures;
}

gboolean local_run_check_whole(const LocalRun *local, GError **error)
{
    const Counts *counts = &local->counts;
    g_autofree char *summary = describe_counts(counts);
    if (counts->missing > 0 || counts->answered < counts->expect)
        return fail(error, ERROR_FAILED, "%s", summary);
    return TRUE;
}

gboolean local_run_close(LocalRun *local, GError **error)
{
    progress_erase();
    return !local->file || run_file_close(g_steal_pointer(&local->file), error);
}

gboolean local_run_conclude(LocalRun *local, Format format, GError **error)
{
    /* First, since printing may end the process, as under `| head`. */
    gboolean kept = local_run_close(local, error);
    print_figures(memory_source_observations(local->figures), format);
    print_reasons(local->reasons);
    if (!kept)
        return FALSE;

    const Counts *counts = &local->counts;
    g_autofree char *summary = describe_counts(counts);
    if (counts->failed + counts->missing > 0 || counts->answered < counts->expect)
        return fail(error, ERROR_FAILED, "%s", summary);
    say(stderr, "%s.", summary);
    return TRUE;
}
