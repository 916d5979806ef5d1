#include "base/error.h"
#include "base/files.h"
#include "base/units.h"
#include "cli/client.h"
#include "cli/output/terminal.h"
#include "cli/private/postgres.h"
#include "cli/private/service.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static Client *open_client(const FarmDir *farm)
{
    g_autofree char *url = farm_dir_api_url(farm);
    g_autofree char *token = farm_dir_api_token(farm, NULL);
    return token ? client_new(url, token) : NULL;
}

/* This machine's devices, or NULL while the coordinator does not answer. */
static json_t *fetch_devices(const FarmDir *farm)
{
    g_autoptr(Client) client = open_client(farm);
    /* The filter would read these characters as a list or a range of hosts. */
    g_autofree char *pattern = g_strdelimit(g_strdup(farm_dir_host(farm)), "[], ", '?');
    g_autoptr(Arguments) query = arguments_new();
    arguments_set(query, "host", pattern);
    g_autoptr(json_t) reply = client ? client_get(client, "/api/v1/devices", query, NULL) : NULL;
    return json_incref(json_object_get(reply, "rows"));
}

static gboolean coordinator_is_ready(const FarmDir *farm)
{
    g_autoptr(json_t) devices = fetch_devices(farm);
    return devices != NULL;
}

/* A killed agent looks online until its lease ends, so only a connection after this time counts. */
static char agent_started[sizeof "2000-01-01T00:00:00.000000Z"];

static gboolean is_offered(const json_t *device)
{
    return json_true_at(device, "online") &&
           g_strcmp0(json_text_at(device, "connected"), agent_started) >= 0;
}

static gboolean agent_is_ready(const FarmDir *farm)
{
    g_autoptr(json_t) devices = fetch_devices(farm);
    for (gsize i = 0; i < json_array_size(devices); i++)
        if (is_offered(json_array_get(devices, i)))
            return TRUE;
    return FALSE;
}

static gboolean start_coordinator(const FarmDir *farm, GError **error)
{
    g_autofree char *program = sibling_program("gpufarm-coordinator");
    g_autofree char *api = g_strdup_printf("--api=127.0.0.1:%d", farm->ports[PORT_API]);
    g_autofree char *address = farm_dir_agents_address(farm);
    g_autofree char *agents = g_strconcat("--agents=", address, NULL);
    g_autofree char *api_token = g_strdup_printf("--api-token-file=%s/api-token", farm->path);
    g_autofree char *join_token = g_strdup_printf("--join-token-file=%s/join-token", farm->path);
    g_autofree char *database = farm_dir_database_url(farm);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "GPUFARM_DATABASE_URL", database, TRUE);
    const char *argv[] = {program, api, agents, api_token, join_token, NULL};
    return service_start(farm, SERVICE_COORDINATOR, &(Launch){argv, environment},
                         coordinator_is_ready, error);
}

static const char *const AGENT_SWITCHES[] = {"share-gpus", "allow-kernels", "allow-programs", NULL};

static gboolean start_agent(const FarmDir *farm, const Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(argv, sibling_program("gpufarm-agent"));
    farm_dir_add_agent_flags(farm, argv);
    for (const char *const *name = AGENT_SWITCHES; *name; name++)
        if (option_given(invocation, *name))
            g_ptr_array_add(argv, g_strconcat("--", *name, NULL));
    for (const char *const *tool = option_values(invocation, "tool"); *tool; tool++) {
        /* The agent has another working folder. */
        g_autofree char *source =
            strpbrk(*tool, "./") ? g_canonicalize_filename(*tool, NULL) : g_strdup(*tool);
        g_ptr_array_add(argv, g_strconcat("--tool=", source, NULL));
    }
    g_ptr_array_add(argv, NULL);
    g_autofree char *now = time_format(g_get_real_time());
    g_strlcpy(agent_started, now, sizeof agent_started);
    return service_start(farm, SERVICE_AGENT, &(Launch){(const char **)argv->pdata}, agent_is_ready,
                         error);
}

/* TRUE if the option gives the setting a new value. */
static gboolean update_setting(const Invocation *invocation, const char *option, char **setting)
{
    const char *value = option_text(invocation, option);
    if (!value || g_strcmp0(value, *setting) == 0)
        return FALSE;
    g_free(*setting);
    *setting = g_strdup(value);
    return TRUE;
}

/* Chooses addresses and ports, and stops any service that still runs with old ones. */
static gboolean configure(FarmDir *farm, const Invocation *invocation, GError **error)
{
    gboolean agent_stale = update_setting(invocation, "host", &farm->host);
    gboolean coordinator_stale = update_setting(invocation, "listen", &farm->agents_ip);
    agent_stale |= coordinator_stale || option_given(invocation, "tool");
    for (const char *const *name = AGENT_SWITCHES; *name; name++)
        agent_stale |= option_given(invocation, *name);
    if (service_lacks_postgres(farm))
        coordinator_stale |= farm_dir_claim_port(farm, PORT_POSTGRES);
    if (!service_pid(farm, SERVICE_COORDINATOR)) {
        farm_dir_claim_port(farm, PORT_API);
        agent_stale |= farm_dir_claim_port(farm, PORT_AGENTS);
    }
    if (agent_stale && !service_stop(farm, SERVICE_AGENT, error))
        return FALSE;
    if (coordinator_stale && !service_stop(farm, SERVICE_COORDINATOR, error))
        return FALSE;
    return farm_dir_save(farm, error);
}

static gboolean start_missing(const FarmDir *farm, const Invocation *invocation, GError **error)
{
    if (service_lacks_postgres(farm) && !postgres_start(farm, error))
        return FALSE;
    gboolean serves = service_pid(farm, SERVICE_COORDINATOR)
                          ? service_await_upgrade(farm, coordinator_is_ready, error)
                          : start_coordinator(farm, error);
    if (!serves)
        return FALSE;
    if (option_given(invocation, "no-agent") || service_pid(farm, SERVICE_AGENT))
        return TRUE;
    return start_agent(farm, invocation, error);
}

static gboolean bring_up(FarmDir *farm, gconstpointer invocation, GError **error)
{
    return configure(farm, invocation, error) && start_missing(farm, invocation, error);
}

static void describe(const FarmDir *farm)
{
    g_autofree char *url = farm_dir_api_url(farm);
    say(stderr, "The farm in %s is up, at %s.", farm->path, url);
    g_autoptr(json_t) devices = fetch_devices(farm);
    const json_t *notes = NULL, *item;
    gsize i;
    json_array_foreach (devices, i, item) {
        if (is_offered(item)) {
            say(stderr, "  %-4s  %s", json_text_at(item, "kind"), json_text_at(item, "model"));
            notes = json_object_get(item, "notes");
        }
    }
    json_array_foreach (notes, i, item)
        say(stderr, "  note  %s", json_string_value(item));
    if (farm->agents_ip)
        say(stderr, "Agents on other hosts can join at port %d, with a copy of %s/join-token.",
            farm->ports[PORT_AGENTS], farm->path);
    g_autoptr(Client) client = open_client(farm);
    g_autofree char *link = client ? client_sign_in_link(client, NULL) : NULL;
    if (link)
        say(stderr, "The dashboard, signed in for a day: %s", link);
}

static gboolean run(const Invocation *invocation, GError **error)
{
    const char *ip = option_text(invocation, "listen");
    if (ip && !g_hostname_is_ip_address(ip))
        return fail(error, ERROR_INPUT,
                    "--listen takes an IPv4 or IPv6 address such as 0.0.0.0 or ::, not '%s'", ip);
    int lock;
    g_autoptr(FarmDir) farm = farm_dir_create(option_text(invocation, "dir"), &lock, error);
    if (!farm || !service_retry_lost_ports(farm, bring_up, invocation, error))
        return FALSE;
    close(lock);

    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    describe(farm);
    if (option_given(invocation, "detach"))
        return TRUE;
    say(stderr, "Ctrl-C stops it. (--detach would leave it running.)");
    while (sigtimedwait(&endings, NULL, &(struct timespec){.tv_sec = 1}) < 0 &&
           service_pid(farm, farm->database_url ? SERVICE_COORDINATOR : SERVICE_POSTGRES)) {
    }
    return service_stop_all(farm, error);
}

const Command up_command = {
    .name = "up",
    .summary = "Start a private farm on this machine",
    .details =
        "That is PostgreSQL, a coordinator and an agent, on loopback and closed to other users.\n"
        "Run again, it starts whichever of them is not running.",
    .example = "gpufarm up --detach",
    .options = OPTION_GROUPS(
        DIR_OPTION,
        OPTIONS(
            {"detach", NULL, "Leave it running in the background"},
            {"no-agent", NULL, "Do not offer this machine for measuring"},
            {"share-gpus", NULL,
             "Also measure on GPUs that other processes use, and flag the results"},
            {"allow-kernels", NULL, "Let jobs run their own CUDA source on this machine"},
            {"allow-programs", NULL, "Let jobs run their own programs on this machine"},
            {"tool", "NAME|FILE", "Let jobs run this tool: a shipped one, or your own", REPEATS},
            {"listen", "IP", "Take agents from other hosts at this address; remembered"},
            {"host", "NAME", "This machine's name in the farm; remembered"})),
    .run = run,
};
