#include "cli/gate/site.h"
#include "cli/local_job.h"
#include "record/memory_source.h"
#include "spec/check_against.h"

typedef struct {
    Site site;
    GPtrArray *specs; /* of each turn so far */
    LocalJob *job;
} LocalSite;

static gboolean validate(Site *site, const Turn *turn, GError **error)
{
    g_autoptr(Spec) spec = local_spec_read(turn->spec, site->invocation, turn->options, error);
    return spec != NULL;
}

static void add_path(gpointer hash, gpointer path, gpointer paths)
{
    g_hash_table_insert(paths, g_strdup(hash), g_strdup(path));
}

static Spec *read_spec(const LocalSite *local, const Turn *turn, GError **error)
{
    const Invocation *invocation = local->site.invocation;
    g_autoptr(Spec) spec = local_spec_read(turn->spec, invocation, turn->options, error);
    if (!spec || !turn->checks_outputs)
        return g_steal_pointer(&spec);
    const Spec *base = local->specs->pdata[0];
    if (!spec_check_against(spec, base, option_text(invocation, "tolerance"), error))
        return NULL;
    g_hash_table_foreach(base->file_paths, add_path, spec->file_paths);
    return g_steal_pointer(&spec);
}

static gboolean take_turn(LocalSite *local, const Turn *turn, GError **error)
{
    Spec *spec = read_spec(local, turn, error);
    if (!spec)
        return FALSE;
    g_ptr_array_add(local->specs, spec);
    if (local->job)
        return local_job_add(local->job, spec, error);
    local->job = local_job_run(spec, local->site.invocation, error);
    return local->job != NULL;
}

static gboolean measure(Site *site, const Turn *turns, gsize count, GError **error)
{
    LocalSite *local = (LocalSite *)site;
    for (gsize i = 0; i < count; i++) {
        if (!take_turn(local, &turns[i], error))
            return FALSE;
        if (!site->shortfall && local_job_check_devices(local->job, &site->shortfall))
            local_run_check_whole(local_job_results(local->job), &site->shortfall);
    }
    return TRUE;
}

static const GArray *observations(const Site *site)
{
    const LocalJob *job = ((const LocalSite *)site)->job;
    return memory_source_observations(local_run_figures(local_job_results(job)));
}

static gboolean close_site(Site *site, GError **error)
{
    LocalSite *local = (LocalSite *)site;
    gboolean kept = !local->job || local_run_close(local_job_results(local->job), error);
    g_clear_pointer(&local->job, local_job_free);
    g_ptr_array_unref(local->specs);
    g_clear_error(&site->shortfall);
    g_free(local);
    return kept;
}

Site *local_site_new(const Invocation *invocation)
{
    static const SiteMethods METHODS = {validate, measure, observations, close_site};
    LocalSite *local = g_new(LocalSite, 1);
    *local = (LocalSite){{&METHODS, invocation},
                         g_ptr_array_new_with_free_func((GDestroyNotify)spec_free)};
    return &local->site;
}
