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
#include <sys/resource.h>

enum { MAX_LEASE_S = 3600, MAX_RATE = 1000000 };

typedef struct {
    FleetOptions fleet;
    ListenerOptions api;
    int api_rate;
    char *api_token_file, *join_token_file;
} Options;

static gboolean check_range(const char *option, int value, int most, GError **error)
{
    return (value >= 1 && value <= most) ||
           fail(error, ERROR_INPUT, "--%s takes 1 to %d", option, most);
}

static gboolean parse_options(Options *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"agents", 0, 0, G_OPTION_ARG_STRING, &options->fleet.address,
         "Where to listen for agents (127.0.0.1:7421)", "IP:PORT"},
        {"api", 0, 0, G_OPTION_ARG_STRING, &options->api.address,
         "Where to serve the HTTP API (127.0.0.1:7420)", "IP:PORT"},
        {"tls-cert", 0, 0, G_OPTION_ARG_FILENAME, &options->api.certificate_file,
         "Serve the API over TLS, with this certificate chain", "FILE"},
        {"tls-key", 0, 0, G_OPTION_ARG_FILENAME, &options->api.key_file, "That certificate's key",
         "FILE"},
        {"behind-proxy", 0, 0, G_OPTION_ARG_NONE, &options->api.behind_proxy,
         "Serve plain HTTP off loopback, since a TLS proxy stands in front", NULL},
        {"api-token-file", 0, 0, G_OPTION_ARG_FILENAME, &options->api_token_file,
         "Admit the admin token in this file; made if missing", "FILE"},
        {"join-token-file", 0, 0, G_OPTION_ARG_FILENAME, &options->join_token_file,
         "Admit the agents' join token in this file; made if missing", "FILE"},
        {"lease", 0, 0, G_OPTION_ARG_INT, &options->fleet.lease_s,
         "How long a silent agent keeps its tasks (30)", "SECONDS"},
        {"agent-rate", 0, 0, G_OPTION_ARG_INT, &options->fleet.rate,
         "Requests a second that each agent may make (500)", "COUNT"},
        {"api-rate", 0, 0, G_OPTION_ARG_INT, &options->api_rate,
         "Requests a second that each token may make (200)", "COUNT"},
        {0},
    };
    if (!program_parse_options(
            entries, "Serves a farm from the PostgreSQL database at $GPUFARM_DATABASE_URL.",
            "GPUFARM_DATABASE_URL=postgresql:///gpufarm gpufarm-coordinator \\\n"
            "    --agents 0.0.0.0:7421 --api-token-file api-token --join-token-file join-token",
            argv, error))
        return FALSE;
    return check_range("lease", options->fleet.lease_s, MAX_LEASE_S, error) &&
           check_range("agent-rate", options->fleet.rate, MAX_RATE, error) &&
           check_range("api-rate", options->api_rate, MAX_RATE, error);
}

static gboolean prepare_database(const char *url, const Options *options, CurvePair *farm_key,
                                 GError **error)
{
    g_autoptr(Db) db = db_new(url, "0");
    g_autoptr(json_t) catalogue = catalogue_to_json();
    g_autofree char *descriptors = json_to_text(catalogue);
    return db_migrate(db, error) && db_run(db, "store_catalogue", DB_ARGS(descriptors), error) &&
           farm_key_load(db, farm_key, error) &&
           (!options->api_token_file ||
            token_provide(db, ROLE_ADMIN, options->api_token_file, error)) &&
           (!options->join_token_file ||
            token_provide(db, ROLE_JOIN, options->join_token_file, error));
}

/* Each agent takes a descriptor, and libzmq spins once the usual 1,024 are used up. */
static void allow_many_connections(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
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
    if (!db_check_url(url, error))
        return fail_in(error, "GPUFARM_DATABASE_URL");
    CurvePair farm_key;
    if (!prepare_database(url, options, &farm_key, error))
        return FALSE;

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    g_unix_signal_add(SIGTERM, quit_loop, loop);
    g_unix_signal_add(SIGINT, quit_loop, loop);
    g_autoptr(Fleet) fleet = fleet_start(&options->fleet, &farm_key, url, error);
    g_autoptr(Api) api = fleet ? api_start(&options->api, options->api_rate, url, error) : NULL;
    if (!api)
        return FALSE;
    g_message("gpufarm %s: agents on %s, API on %s", GPUFARM_VERSION, options->fleet.address,
              options->api.address);
    g_main_loop_run(loop);
    g_message("stopping");
    db_abandon_slow_queries();
    return TRUE;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static Options options = {.fleet = {.lease_s = 30, .rate = 500}, .api_rate = 200};
    /* GLib frees the text that an option replaces. */
    options.fleet.address = g_strdup("127.0.0.1:7421");
    options.api.address = g_strdup("127.0.0.1:7420");
    program_init("gpufarm-coordinator");
    signal(SIGPIPE, SIG_IGN);
    allow_many_connections();
    g_autoptr(GError) error = NULL;
    if (parse_options(&options, argv, &error))
        serve(&options, &error);
    return program_exit_status(error);
}
