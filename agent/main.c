/* gpufarm-agent: offers this machine's devices to a farm, and runs what it is given. */
#include "agent/session.h"
#include "common/error.h"
#include "common/program.h"
#include "common/text.h"
#include "common/wire.h"

typedef struct {
    char *coordinator, *join_token_file, *state_dir, *host;
    GStrv labels;
    int patience_s;
} Options;

static gboolean parse_options(Options *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"coordinator", 0, 0, G_OPTION_ARG_STRING, &options->coordinator,
         "The coordinator's address for agents", "HOST:PORT"},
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
        {0},
    };
    if (!program_parse_options(
            entries, "Offers this machine, and the GPUs in CUDA_VISIBLE_DEVICES, to a farm.",
            "gpufarm-agent --coordinator farm.example:7421 \\\n"
            "    --join-token-file join-token --state-dir ~/.gpufarm-agent",
            argv, error))
        return FALSE;
    if (!options->coordinator || !options->state_dir)
        return fail(error, ERROR_INPUT, "--coordinator and --state-dir are needed; see --help");
    return (options->patience_s >= 1 && options->patience_s <= RIG_MAX_PATIENCE_S) ||
           fail(error, ERROR_INPUT, "--point-timeout takes 1 to %d seconds", RIG_MAX_PATIENCE_S);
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
    g_autoptr(Spool) spool = identity ? spool_open(options->state_dir, error) : NULL;
    if (!spool)
        return FALSE;
    g_autoptr(Rig) rig = rig_discover(hello.host, options->patience_s);
    hello.inventory = wire_copy(arena, &rig_inventory(rig)->base);
    log_inventory(hello.inventory);
    return session_run(options->coordinator, identity, &hello, rig, spool, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static Options options = {.patience_s = RIG_DEFAULT_PATIENCE_S};
    program_init("gpufarm-agent");
    g_autoptr(GError) error = NULL;
    if (parse_options(&options, argv, &error))
        run(&options, &error);
    return program_exit_status(error);
}
