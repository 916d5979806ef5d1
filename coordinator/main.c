/* gpufarm-coordinator: serves agents and people from one PostgreSQL database. The two sides share
 * no thread and no connection, so neither can hold up the other. */
#include "common/catalogue_json.h"
#include "common/error.h"
#include "common/program.h"
#include "coordinator/api/api.h"
#include "coordinator/db/migrate.h"
#include "coordinator/fleet/fleet.h"
#include "coordinator/tokens.h"

#include <glib-unix.h>

enum { DEFAULT_LEASE_S = 30, MAX_LEASE_S = 3600 };

typedef struct {
    char *agents_address, *api_address, *api_token_file, *join_token_file;
    gboolean behind_proxy;
    int lease_s;
} Options;

static gboolean parse_options(Options *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"agents", 0, 0, G_OPTION_ARG_STRING, &options->agents_address,
         "Where to listen for agents (127.0.0.1:7421)", "IP:PORT"},
        {"api", 0, 0, G_OPTION_ARG_STRING, &options->api_address,
         "Where to serve the HTTP API (127.0.0.1:7420)", "IP:PORT"},
        {"behind-proxy", 0, 0, G_OPTION_ARG_NONE, &options->behind_proxy,
         "Serve plain HTTP off loopback, since a TLS proxy stands in front", NULL},
        {"api-token-file", 0, 0, G_OPTION_ARG_FILENAME, &options->api_token_file,
         "Admit the API token in this file; made if missing", "FILE"},
        {"join-token-file", 0, 0, G_OPTION_ARG_FILENAME, &options->join_token_file,
         "Admit the agents' join token in this file; made if missing", "FILE"},
        {"lease", 0, 0, G_OPTION_ARG_INT, &options->lease_s,
         "How long a silent agent keeps its tasks (30)", "SECONDS"},
        {0},
    };
    if (!program_parse_options(
            entries, "Serves a farm from the PostgreSQL database at $GPUFARM_DATABASE_URL.",
            "GPUFARM_DATABASE_URL=postgresql:///gpufarm gpufarm-coordinator \\\n"
            "    --agents 0.0.0.0:7421 --api-token-file api-token --join-token-file join-token",
            argv, error))
        return FALSE;
    return (options->lease_s >= 1 && options->lease_s <= MAX_LEASE_S) ||
           fail(error, ERROR_INPUT, "--lease takes 1 to %d seconds", MAX_LEASE_S);
}

static gboolean prepare_database(const char *url, const Options *options, CurvePair *farm_key,
                                 GError **error)
{
    g_autoptr(Db) db = db_new(url, "0");
    g_autoptr(json_t) catalogue = catalogue_to_json();
    g_autofree char *descriptors = json_to_text(catalogue);
    return db_migrate(db, error) && db_run(db, "store_catalogue", DB_ARGS(descriptors), error) &&
           farm_key_load(db, farm_key, error) &&
           (!options->api_token_file || api_token_provide(db, options->api_token_file, error)) &&
           (!options->join_token_file ||
            join_token_provide(db, &farm_key->public, options->join_token_file, error));
}

static gboolean quit_loop(gpointer loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static gboolean serve(const Options *options, GError **error)
{
    /* Not an option: it may hold a password, and other users can read a command line. */
    const char *url = g_getenv("GPUFARM_DATABASE_URL");
    if (!url)
        return fail(error, ERROR_INPUT, "set GPUFARM_DATABASE_URL, or try `gpufarm up`");
    CurvePair farm_key;
    if (!prepare_database(url, options, &farm_key, error))
        return FALSE;

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    g_unix_signal_add(SIGTERM, quit_loop, loop);
    g_unix_signal_add(SIGINT, quit_loop, loop);
    const char *agents = options->agents_address ? options->agents_address : "127.0.0.1:7421";
    const char *people = options->api_address ? options->api_address : "127.0.0.1:7420";
    g_autoptr(Fleet) fleet = fleet_start(agents, &farm_key, url, options->lease_s, error);
    g_autoptr(Api) api = fleet ? api_start(people, options->behind_proxy, url, error) : NULL;
    if (!api)
        return FALSE;
    g_message("gpufarm %s: agents on %s, API on %s", GPUFARM_VERSION, agents, people);
    g_main_loop_run(loop);
    g_message("stopping");
    db_abandon_slow_queries();
    return TRUE;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static Options options = {.lease_s = DEFAULT_LEASE_S};
    program_init("gpufarm-coordinator");
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(GError) error = NULL;
    if (parse_options(&options, argv, &error))
        serve(&options, &error);
    return program_exit_status(error);
}
