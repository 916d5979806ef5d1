/* gpufarm-agent: offers this machine's devices to a farm, and runs what it is given. */
#include "agent/doctor/doctor.h"
#include "agent/session.h"
#include "agent/state_dir.h"
#include "base/error.h"
#include "base/marks.h"
#include "base/program.h"
#include "base/wire.h"

#include <glib-unix.h>

static Pb__Hello *hello_new(Arena *arena, const AgentOptions *options)
{
    Pb__Hello *hello = wire_new(arena, &pb__hello__descriptor);
    hello->host = wire_text(arena, options->host);
    hello->gpufarm_version = GPUFARM_VERSION;
    hello->has_in_allocation = hello->in_allocation = g_getenv("SLURM_JOB_ID") != NULL;
    for (GStrv pair = options->labels; pair && *pair; pair++)
        ARENA_APPEND(arena, hello, labels, mark_split(arena, *pair, NULL));
    return hello;
}

static void log_inventory(const Pb__Inventory *inventory)
{
    for (gsize i = 0; i < inventory->n_devices; i++)
        g_message("offering %s (%s)", inventory->devices[i]->model, inventory->devices[i]->uuid);
    for (gsize i = 0; i < inventory->n_tools; i++)
        g_message("offering the tool %s", inventory->tools[i]->name);
    for (gsize i = 0; i < inventory->n_notes; i++)
        g_message("%s", inventory->notes[i]);
}

static gboolean on_signal(gpointer session)
{
    session_leave(session);
    return G_SOURCE_CONTINUE;
}

static gboolean run(const AgentOptions *options, GError **error)
{
    if (!options->coordinators || !options->state_dir)
        return fail(error, ERROR_INPUT, "--coordinator and --state-dir are needed; see --help");
    g_autofree char *folder =
        state_dir_claim(options->state_dir, options->share_state_dir ? options->host : NULL, error);
    g_autoptr(Identity) identity =
        folder ? identity_open(folder, options->join_token_file, error) : NULL;
    g_autoptr(Spool) spool = identity ? spool_open(folder, options->spool_bytes, error) : NULL;
    if (!spool)
        return FALSE;
    g_autoptr(Arena) arena = arena_new();
    Pb__Hello *hello = hello_new(arena, options);
    ExecutorOptions settings = options_for_executor(options);
    settings.host = hello->host;
    settings.code_cache = arena_adopt(arena, g_build_filename(folder, "code", NULL));
    g_autoptr(Executor) executor = executor_new(&settings);
    if (!executor_check_tools(executor, error))
        return FALSE;
    log_inventory(executor_inventory(executor));

    g_autoptr(FileCache) files = file_cache_new(folder, options->cache_bytes);
    g_autoptr(Session) session =
        session_start(options->coordinators, identity, hello, executor, spool, files);
    session_limit(session, options->idle_limit_s, options->time_limit_s);
    g_unix_signal_add(SIGTERM, on_signal, session);
    g_unix_signal_add(SIGINT, on_signal, session);
    while (!session_is_over(session))
        g_main_context_iteration(NULL, TRUE);
    const GError *refusal = session_error(session);
    return !refusal || fail(error, error_code(refusal), "%s", refusal->message);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static AgentOptions options;
    program_init("gpufarm-agent");
    g_autoptr(GError) error = NULL;
    if (options_load(&options, argv, &error))
        (options.check ? doctor_run : run)(&options, &error);
    return program_exit_status(error);
}
