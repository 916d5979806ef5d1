/* Each turn is a job. A card takes the tasks of one priority in the order of their jobs. */
#include "base/error.h"
#include "base/files.h"
#include "cli/action.h"
#include "cli/follow.h"
#include "cli/gate/site.h"
#include "cli/new_job.h"
#include "cli/output/job_status.h"
#include "cli/run_file.h"
#include "record/memory_source.h"
#include "record/result_file.h"

typedef struct {
    Site site;
    Client *client;
    gint64 first_job;
    ObservationSource *figures;
    RunFile *file; /* NULL without -o */
} FarmSite;

/* Fails if none of its cards is worth waiting for. */
static gboolean check_can_run(const json_t *experiment, GError **error)
{
    const json_t *devices = json_object_get(experiment, "devices"), *device;
    gsize i;
    json_array_foreach (devices, i, device)
        if (!json_true_at(device, "obstacle_lasts"))
            return TRUE;
    const json_t *first = json_array_get(devices, 0);
    return !first ||
           fail(error, ERROR_FAILED,
                "no card of the farm can run %s: %s is %s. Add --local to measure on this machine",
                json_text_at(experiment, "benchmark"), json_text_at(first, "host"),
                json_text_at(first, "obstacle"));
}

static gboolean validate(Site *site, const Turn *turn, GError **error)
{
    g_autoptr(Arguments) query = arguments_copy(turn->options);
    arguments_set(query, "dry_run", "true");
    g_autoptr(json_t) plan =
        action_post_spec_text(((FarmSite *)site)->client, turn->spec, query, JOBS_PATH, error);
    if (!plan)
        return FALSE;
    const json_t *experiment;
    gsize i;
    json_array_foreach (json_object_get(plan, "experiments"), i, experiment)
        if (!check_can_run(experiment, error))
            return FALSE;
    return TRUE;
}

static json_t *submit(const FarmSite *farm, const Turn *turn, GError **error)
{
    g_autoptr(Arguments) query = arguments_copy(turn->options);
    const char *tolerance = option_text(farm->site.invocation, "tolerance");
    if (turn->checks_outputs)
        arguments_set_integer(query, "check_against", farm->first_job);
    if (turn->checks_outputs && tolerance)
        arguments_set(query, "tolerance", tolerance);
    return action_post_spec_text(farm->client, turn->spec, query, JOBS_PATH, error);
}

static gboolean add_result(const Pb__Run *run, const Pb__Result *result, gsize line G_GNUC_UNUSED,
                           gpointer data, GError **error)
{
    FarmSite *farm = data;
    if (!result)
        return TRUE;
    if (farm->file)
        run_file_add(farm->file, run, result);
    return memory_source_add(farm->figures, run, result, error);
}

static gboolean fetch_results(FarmSite *farm, gint64 job, GError **error)
{
    g_autoptr(Arguments) query = arguments_new();
    arguments_set_integer(query, "job", job);
    g_autoptr(FILE) file = tmpfile();
    if (!file)
        return fail_errno(error, "cannot make a temporary file");
    if (!client_download(farm->client, "/api/v1/export", query, file, error))
        return FALSE;
    if (fseek(file, 0, SEEK_SET) != 0)
        return fail_errno(error, "cannot write a temporary file");
    return result_file_read(file, "the farm's results", add_result, farm, error);
}

static gboolean collect(FarmSite *farm, const json_t *plan, GError **error)
{
    gint64 id = json_integer_at(plan, "id");
    farm->first_job = farm->first_job ? farm->first_job : id;
    g_autoptr(json_t) job = follow_to_end(farm->client, plan, error);
    if (!job)
        return FALSE;
    if (!farm->site.shortfall)
        job_check_whole(job, &farm->site.shortfall);
    return fetch_results(farm, id, error);
}

static gboolean measure(Site *site, const Turn *turns, gsize count, GError **error)
{
    FarmSite *farm = (FarmSite *)site;
    g_autoptr(json_t) plans = json_array();
    for (gsize i = 0; i < count; i++) {
        json_t *plan = submit(farm, &turns[i], error);
        if (!plan)
            return FALSE;
        json_array_append_new(plans, plan);
    }
    for (gsize i = 0; i < count; i++)
        if (!collect(farm, json_array_get(plans, i), error))
            return FALSE;
    return TRUE;
}

static const GArray *observations(const Site *site)
{
    return memory_source_observations(((const FarmSite *)site)->figures);
}

static gboolean close_site(Site *site, GError **error)
{
    FarmSite *farm = (FarmSite *)site;
    gboolean kept = !farm->file || run_file_close(farm->file, error);
    client_free(farm->client);
    source_free(farm->figures);
    g_clear_error(&site->shortfall);
    g_free(farm);
    return kept;
}

Site *farm_site_new(const Invocation *invocation, GError **error)
{
    static const SiteMethods METHODS = {validate, measure, observations, close_site};
    const char *path = option_text(invocation, "output");
    g_autoptr(Client) client = client_open(invocation, error);
    RunFile *file = client && path ? run_file_create(path, error) : NULL;
    if (!client || (path && !file))
        return NULL;
    FarmSite *farm = g_new(FarmSite, 1);
    *farm = (FarmSite){{&METHODS, invocation},
                       g_steal_pointer(&client),
                       .figures = memory_source_new(),
                       .file = file};
    return &farm->site;
}
