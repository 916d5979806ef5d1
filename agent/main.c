/* gpufarm-agent: offers this machine's devices to a farm, and runs what it is given. */
#include "agent/session.h"
#include "common/error.h"
#include "common/program.h"
#include "common/socket.h"
#include "common/text.h"
#include "common/wire.h"

#include <glib-unix.h>
#include <string.h>

enum { LEAST_SPOOL_BYTES = 16 * KiB };

typedef struct {
    char *join_token_file, *state_dir, *host, *spool_limit;
    GStrv coordinators, labels;
    int patience_s;
    gboolean share;
    gint64 spool_bytes;
} Options;

/* Each may itself be a list. */
static gboolean read_coordinators(Options *options, GError **error)
{
    g_autofree char *all = g_strjoinv(",", options->coordinators);
    g_strfreev(options->coordinators);
    options->coordinators = g_strsplit(*all ? all : ",", ",", -1);
    for (GStrv address = options->coordinators; *address; address++)
        if (!socket_check_address(g_strstrip(*address), error))
            return fail_in(error, "--coordinator");
    return TRUE;
}

static gboolean read_spool_limit(Options *options, GError **error)
{
    if (options->spool_limit &&
        !quantity_parse(options->spool_limit, UNIT_BYTES, &options->spool_bytes, error))
        return fail_in(error, "--spool-limit");
    return options->spool_bytes >= LEAST_SPOOL_BYTES ||
           fail(error, ERROR_INPUT, "--spool-limit takes 16KiB or more");
}

static gboolean parse_options(Options *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"coordinator", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->coordinators,
         "A coordinator's address for agents; with several, any one will do", "HOST:PORT,..."},
        {"join-token-file", 0, 0, G_OPTION_ARG_FILENAME, &options->join_token_file,
         "The farm's join token; needed for the first start", "FILE"},
        {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->state_dir,
         "Where this agent keeps its key and its spool", "DIR"},
        {"host", 0, 0, G_OPTION_ARG_STRING, &options->host,
         "This machine's name in the farm (its host name)", "NAME"},
        {"label", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->labels,
         "A label for jobs to target; may be repeated", "NAME=VALUE"},
        {"point-timeout", 0, 0, G_OPTION_ARG_INT, &options->patience_s,
         "Stop a runner that finishes no point for this long (120)", "SECONDS"},
        {"spool-limit", 0, 0, G_OPTION_ARG_STRING, &options->spool_limit,
         "The most disk space for results that wait for the farm (1GiB)", "SIZE"},
        {"share-gpus", 0, 0, G_OPTION_ARG_NONE, &options->share,
         "Also measure on GPUs that other processes use, and flag the results", NULL},
        {0},
    };
    if (!program_parse_options(
            entries, "Offers this machine, and the GPUs in CUDA_VISIBLE_DEVICES, to a farm.",
            "gpufarm-agent --coordinator farm.example:7421 \\\n"
            "    --join-token-file join-token --state-dir ~/.gpufarm-agent",
            argv, error))
        return FALSE;
    if (!options->coordinators || !options->state_dir)
        return fail(error, ERROR_INPUT, "--coordinator and --state-dir are needed; see --help");
    /* Targets read these as lists, ranges and patterns, so no job could name such a host. */
    if (options->host && (!*options->host || strpbrk(options->host, ",[]*? ")))
        return fail(error, ERROR_INPUT, "--host takes one name, without spaces or any of ,[]*?");
    if (options->patience_s < 1 || options->patience_s > RIG_MAX_PATIENCE_S)
        return fail(error, ERROR_INPUT, "--point-timeout takes 1 to %d seconds",
                    RIG_MAX_PATIENCE_S);
    return read_coordinators(options, error) && read_spool_limit(options, error);
}

static gboolean add_labels(Arena *arena, Pb__Hello *hello, GStrv pairs, GError **error)
{
    for (; pairs && *pairs; pairs++) {
        const char *value;
        g_autofree char *name = text_split_pair(*pairs, &value, error);
        if (!name)
            return fail_in(error, "--label");
        ARENA_APPEND(arena, hello, labels, field_new_text(arena, name, value));
    }
    return TRUE;
}

static void log_inventory(const Pb__Inventory *inventory)
{
    for (gsize i = 0; i < inventory->n_devices; i++)
        g_message("offering %s (%s)", inventory->devices[i]->model, inventory->devices[i]->uuid);
    for (gsize i = 0; i < inventory->n_notes; i++)
        g_message("%s", inventory->notes[i]);
}

static gboolean on_signal(gpointer session)
{
    session_leave(session);
    return G_SOURCE_CONTINUE;
}

static gboolean run(const Options *options, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Pb__Hello hello = PB__HELLO__INIT;
    hello.host = wire_text(arena, options->host ? options->host : g_get_host_name());
    hello.gpufarm_version = GPUFARM_VERSION;
    if (!add_labels(arena, &hello, options->labels, error))
        return FALSE;
    g_autoptr(Identity) identity =
        identity_open(options->state_dir, options->join_token_file, error);
    g_autoptr(Spool) spool =
        identity ? spool_open(options->state_dir, options->spool_bytes, error) : NULL;
    if (!spool)
        return FALSE;
    g_autoptr(Rig) rig =
        rig_discover(&(RigOptions){hello.host, options->patience_s, options->share});
    log_inventory(rig_inventory(rig));

    g_autoptr(Session) session = session_start(options->coordinators, identity, &hello, rig, spool);
    g_unix_signal_add(SIGTERM, on_signal, session);
    g_unix_signal_add(SIGINT, on_signal, session);
    while (!session_is_over(session))
        g_main_context_iteration(NULL, TRUE);
    const GError *refusal = session_error(session);
    return !refusal || fail(error, error_code(refusal), "%s", refusal->message);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static Options options = {.patience_s = RIG_DEFAULT_PATIENCE_S, .spool_bytes = GiB};
    program_init("gpufarm-agent");
    g_autoptr(GError) error = NULL;
    if (parse_options(&options, argv, &error))
        run(&options, &error);
    return program_exit_status(error);
}
