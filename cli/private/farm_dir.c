#include "cli/private/farm_dir.h"

#include "base/error.h"
#include "base/files.h"
#include "base/program.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

static const char SETTINGS[] = "farm.ini", GROUP[] = "farm";
static const char *const PORT_KEYS[] = {"api_port", "agents_port", "postgres_port"};

static FarmDir *farm_dir_new(const char *dir)
{
    g_autofree char *usual = g_build_filename(g_get_user_data_dir(), "gpufarm", NULL);
    if (!dir)
        dir = nonempty_variable("GPUFARM_DIR");
    FarmDir *farm = g_new(FarmDir, 1);
    *farm = (FarmDir){g_canonicalize_filename(dir && *dir ? dir : usual, NULL), {7420, 7421, 7422}};
    return farm;
}

void farm_dir_free(FarmDir *farm)
{
    g_free(farm->path);
    g_free(farm->password);
    g_free(farm->database_url);
    g_free(farm->agents_ip);
    g_free(farm->host);
    g_free(farm);
}

char *farm_dir_file(const FarmDir *farm, const char *name)
{
    return g_build_filename(farm->path, name, NULL);
}

static gboolean has_settings(const FarmDir *farm)
{
    g_autofree char *path = farm_dir_file(farm, SETTINGS);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static gboolean load(FarmDir *farm, GError **error)
{
    g_autofree char *path = farm_dir_file(farm, SETTINGS);
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
        return fail_in(error, "%s", path);
    for (int port = 0; port < PORT_COUNT; port++) {
        farm->ports[port] = g_key_file_get_integer(file, GROUP, PORT_KEYS[port], NULL);
        if (farm->ports[port] <= 0 || farm->ports[port] > G_MAXUINT16)
            return fail(error, ERROR_FAILED, "%s: %s is not a port", path, PORT_KEYS[port]);
    }
    farm->password = g_key_file_get_string(file, GROUP, "postgres_password", error);
    farm->database_url = g_key_file_get_string(file, GROUP, "database_url", NULL);
    farm->agents_ip = g_key_file_get_string(file, GROUP, "agents_ip", NULL);
    farm->host = g_key_file_get_string(file, GROUP, "host", NULL);
    return farm->password || fail_in(error, "%s", path);
}

gboolean farm_dir_save(const FarmDir *farm, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    for (int port = 0; port < PORT_COUNT; port++)
        g_key_file_set_integer(file, GROUP, PORT_KEYS[port], farm->ports[port]);
    g_key_file_set_string(file, GROUP, "postgres_password", farm->password);
    if (farm->database_url)
        g_key_file_set_string(file, GROUP, "database_url", farm->database_url);
    if (farm->agents_ip)
        g_key_file_set_string(file, GROUP, "agents_ip", farm->agents_ip);
    if (farm->host)
        g_key_file_set_string(file, GROUP, "host", farm->host);
    g_autofree char *path = farm_dir_file(farm, SETTINGS);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    return write_private_file(path, text, -1, error);
}

FarmDir *farm_dir_open(const char *dir, GError **error)
{
    g_autoptr(FarmDir) farm = farm_dir_new(dir);
    if (has_settings(farm))
        return load(farm, error) ? g_steal_pointer(&farm) : NULL;
    fail(error, ERROR_FAILED,
         "there is no farm in %s; start one with `gpufarm up --detach`, or set "
         "GPUFARM_URL and GPUFARM_TOKEN",
         farm->path);
    return NULL;
}

static gboolean make_password(FarmDir *farm, GError **error)
{
    guint8 randomness[32];
    if (getentropy(randomness, sizeof randomness) != 0)
        return fail_errno(error, "cannot make a password");
    farm->password = g_compute_checksum_for_data(G_CHECKSUM_SHA256, randomness, sizeof randomness);
    return TRUE;
}

FarmDir *farm_dir_create(const char *dir, int *lock, GError **error)
{
    g_autoptr(FarmDir) farm = farm_dir_new(dir);
    if (!make_private_dir(farm->path, error))
        return NULL;
    g_autofree char *lock_path = farm_dir_file(farm, "up.lock");
    *lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*lock < 0 || flock(*lock, LOCK_EX) != 0) {
        fail_errno(error, "cannot lock %s", lock_path);
        return NULL;
    }
    gboolean ok = has_settings(farm) ? load(farm, error) : make_password(farm, error);
    return ok ? g_steal_pointer(&farm) : NULL;
}

const char *farm_dir_host(const FarmDir *farm)
{
    return farm->host ? farm->host : g_get_host_name();
}

static char *with_agents_port(const FarmDir *farm, const char *ip)
{
    return g_strdup_printf(strchr(ip, ':') ? "[%s]:%d" : "%s:%d", ip, farm->ports[PORT_AGENTS]);
}

char *farm_dir_agents_address(const FarmDir *farm)
{
    return with_agents_port(farm, farm->agents_ip ? farm->agents_ip : "127.0.0.1");
}

void farm_dir_add_agent_flags(const FarmDir *farm, GPtrArray *argv)
{
    static const char *const ANY_ADDRESS[] = {"0.0.0.0", "::", NULL};
    gboolean on_loopback = !farm->agents_ip || g_strv_contains(ANY_ADDRESS, farm->agents_ip);
    g_autofree char *address = with_agents_port(farm, on_loopback ? "127.0.0.1" : farm->agents_ip);
    g_ptr_array_add(argv, g_strconcat("--coordinator=", address, NULL));
    g_ptr_array_add(argv, g_strdup_printf("--join-token-file=%s/join-token", farm->path));
    g_ptr_array_add(argv, g_strdup_printf("--state-dir=%s/agent", farm->path));
    g_ptr_array_add(argv, g_strconcat("--hide=", farm->path, NULL));
    g_ptr_array_add(argv, g_strdup_printf("--host=%s", farm_dir_host(farm)));
}

char *farm_dir_api_url(const FarmDir *farm)
{
    return g_strdup_printf("http://127.0.0.1:%d", farm->ports[PORT_API]);
}

char *farm_dir_api_token(const FarmDir *farm, GError **error)
{
    g_autofree char *path = farm_dir_file(farm, "api-token");
    return read_secret_file(path, error);
}

static char *url_for(const FarmDir *farm, const char *role, const char *password)
{
    /* It has no TLS, whatever the user's $PGSSLMODE demands of other servers. */
    return g_strdup_printf("postgresql://%s:%s@127.0.0.1:%d/postgres?sslmode=disable", role,
                           password, farm->ports[PORT_POSTGRES]);
}

char *farm_dir_database_url(const FarmDir *farm)
{
    if (farm->database_url)
        return g_strdup(farm->database_url);
    return url_for(farm, "gpufarm", farm->password);
}

char *farm_dir_reader_password(const FarmDir *farm)
{
    /* It follows from the owner's, and does not give that away. */
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)farm->password,
                                     strlen(farm->password), "reader", -1);
}

char *farm_dir_reader_url(const FarmDir *farm)
{
    g_autofree char *password = farm_dir_reader_password(farm);
    return url_for(farm, "gpufarm_reader", password);
}

/* The port that binding to `wanted` gives, or 0 if that is taken. */
static int try_port(int wanted)
{
    struct sockaddr_in address = {AF_INET, htons(wanted), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), reuse = 1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    gboolean bound = bind(fd, (struct sockaddr *)&address, size) == 0 &&
                     getsockname(fd, (struct sockaddr *)&address, &size) == 0;
    close(fd);
    return bound ? ntohs(address.sin_port) : 0;
}

gboolean farm_dir_port_is_free(const FarmDir *farm, Port port)
{
    /* Asked twice for any port, the system may well give the same one. */
    for (Port other = 0; other < PORT_COUNT; other++)
        if (other != port && farm->ports[other] == farm->ports[port])
            return FALSE;
    return try_port(farm->ports[port]) != 0;
}

gboolean farm_dir_claim_port(FarmDir *farm, Port port)
{
    int other = farm_dir_port_is_free(farm, port) ? 0 : try_port(0);
    if (other)
        farm->ports[port] = other;
    return other != 0;
}
