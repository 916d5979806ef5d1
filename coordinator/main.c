/* gpufarm-coordinator: serves agents and people from one PostgreSQL database. The two sides share
 * no thread and no connection, so neither can hold up the other. */
#include "base/error.h"
#include "base/program.h"
#include "base/settings.h"
#include "base/upgrade_log.h"
#include "catalogue/json.h"
#include "coordinator/alerts/judge.h"
#include "coordinator/alerts/outbox.h"
#include "coordinator/cancellation.h"
#include "coordinator/db/migrate.h"
#include "coordinator/fleet/fleet.h"
#include "coordinator/http/server.h"
#include "coordinator/tokens.h"
#include "kernels/built_in.h"
#include "transport/socket.h"

#include <glib-unix.h>
#include <sys/resource.h>

enum { MAX_LEASE_S = 3600, MAX_RATE = 1000000, MAX_WAIT_S = 86400 };

typedef struct {
    FleetOptions fleet;
    ApiOptions api;
    char *database_url, *api_token_file, *join_token_file;
    gboolean alerts;
} Options;

static gboolean read_database_url(const Setting *setting, const char *text, GError **error)
{
    return db_check_url(text, error) && setting_read_text(setting, text, error);
}

static gboolean read_agents_address(const Setting *setting, const char *text, GError **error)
{
    /* To ZeroMQ, * is every interface. */
    return (g_str_has_prefix(text, "*:") || socket_check_address(text, error)) &&
           setting_read_text(setting, text, error);
}

static gboolean read_api_address(const Setting *setting, const char *text, GError **error)
{
    return listener_check_address(text, error) && setting_read_text(setting, text, error);
}

static gboolean load_options(Options *options, char **argv, GError **error)
{
    /* clang-format off */
    const Setting table[] = {
        /* It may hold a password, and other users can read a command line. */
        {{"database-url", "URL", "The farm's PostgreSQL database", NO_FLAG},
         read_database_url, &options->database_url},
        {{"agents", "IP:PORT", "Where to listen for agents"},
         read_agents_address, &options->fleet.address, "127.0.0.1:7421"},
        {{"api", "IP:PORT", "Where to serve the HTTP API"},
         read_api_address, &options->api.listener.address, "127.0.0.1:7420"},
        {{"tls-cert", "FILE", "Serve the API over TLS, with this certificate chain"},
         setting_read_text, &options->api.listener.certificate_file, .traits = SETTING_IS_PATH},
        {{"tls-key", "FILE", "That certificate's key"},
         setting_read_text, &options->api.listener.key_file, .traits = SETTING_IS_PATH},
        {{"behind-proxy", NULL, "Serve plain HTTP off loopback, since a TLS proxy stands in front"},
         setting_read_switch, &options->api.listener.behind_proxy},
        {{"api-token-file", "FILE", "Admit the admin token in this file; made if missing"},
         setting_read_text, &options->api_token_file, .traits = SETTING_IS_PATH},
        {{"join-token-file", "FILE", "Admit the agents' join token in this file; made if missing"},
         setting_read_text, &options->join_token_file, .traits = SETTING_IS_PATH},
        {{"lease", "SECONDS", "How long a silent agent keeps its tasks"},
         setting_read_count, &options->fleet.lease_s, "30", MAX_LEASE_S},
        {{"agent-rate", "COUNT", "Requests a second that each agent may make"},
         setting_read_count, &options->fleet.rate, "500", MAX_RATE},
        {{"api-rate", "COUNT", "Requests a second that each token may make"},
         setting_read_count, &options->api.rate, "200", MAX_RATE},
        {{"api-wait", "SECONDS", "How long a request may wait for its turn, or for a lock"},
         setting_read_count, &options->api.wait_s, "20", MAX_WAIT_S},
        {{"alerts", NULL, "Judge new results, and send notifications"},
         setting_read_switch, &options->alerts, "true"},
        {{0}},
    };
    /* clang-format on */
    if (!settings_load(
            table,
            "Serves a farm from the PostgreSQL database at $GPUFARM_DATABASE_URL, or at the\n"
            "database-url in the file of --config.",
            "GPUFARM_DATABASE_URL=postgresql:///gpufarm gpufarm-coordinator \\\n"
            "    --agents 0.0.0.0:7421 --api-token-file api-token --join-token-file join-token",
            argv, error))
        return FALSE;
    if (!options->database_url)
        return fail(error, ERROR_INPUT,
                    "set GPUFARM_DATABASE_URL, or database-url in the file of --config, or try "
                    "`gpufarm up`");
    return TRUE;
}

static gboolean prepare_database(const char *url, const Options *options, CurvePair *farm_key,
                                 GError **error)
{
    g_autoptr(Db) db = db_new(url, DB_ANALYTIC);
    g_autoptr(json_t) descriptors = catalogue_to_json();
    g_autofree char *catalogue = json_to_text(descriptors);
    if (!db_migrate(db, error))
        return FALSE;
    if (!db_run(db, "store_catalogue", DB_ARGS(catalogue), error))
        return FALSE;
    if (!farm_key_load(db, farm_key, error))
        return FALSE;
    if (options->api_token_file && !token_provide(db, ROLE_ADMIN, options->api_token_file, error))
        return FALSE;
    return !options->join_token_file ||
           token_provide(db, ROLE_JOIN, options->join_token_file, error);
}

/* Each agent takes a descriptor, and libzmq spins once the usual 1,024 are used up. */
static void allow_many_connections(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static gboolean on_stop_signal(gpointer unused G_GNUC_UNUSED)
{
    coordinator_stop(NULL);
    return G_SOURCE_CONTINUE;
}

static gboolean serve(const Options *options, GError **error)
{
    const char *url = options->database_url;
    CurvePair farm_key;
    if (!db_check_sessions(url, error) || !prepare_database(url, options, &farm_key, error))
        return FALSE;

    g_unix_signal_add(SIGTERM, on_stop_signal, NULL);
    g_unix_signal_add(SIGINT, on_stop_signal, NULL);
    g_autoptr(Outbox) outbox G_GNUC_UNUSED = options->alerts ? outbox_start(url) : NULL;
    g_autoptr(Fleet) fleet = fleet_start(&options->fleet, &farm_key, url, error);
    g_autoptr(Api) api = fleet ? api_start(&options->api, url, error) : NULL;
    if (!api)
        return FALSE;
    g_autoptr(Judge) judge G_GNUC_UNUSED =
        options->alerts ? judge_start(url, options->fleet.lease_s) : NULL;
    g_message("gpufarm %s" LOG_SERVING "%s, API on %s", GPUFARM_VERSION, options->fleet.address,
              options->api.listener.address);
    while (!coordinator_is_stopping(error))
        g_main_context_iteration(NULL, TRUE);
    g_message("stopping");
    return !*error;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static Options options;
    program_init("gpufarm-coordinator");
    catalogue_use(BUILT_IN_BENCHMARKS);
    signal(SIGPIPE, SIG_IGN);
    allow_many_connections();
    g_autoptr(GError) error = NULL;
    if (load_options(&options, argv, &error))
        serve(&options, &error);
    return program_exit_status(error);
}
