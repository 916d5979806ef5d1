/* PostgreSQL refuses to run as root, so under root it gets another user. That user may have no way
 * through the folders above the farm's, as with /root. So it is handed its folder already open, and
 * reaches it through /proc. */
#include "cli/private/postgres.h"

#include "cli/private/service.h"
#include "common/error.h"
#include "common/files.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#define HOME_FD 200
#define HOME "/proc/self/fd/" G_STRINGIFY(HOME_FD)

typedef struct {
    char *path;
    uid_t user;
    gid_t group;
} Home;

static void enter_home(gpointer data)
{
    const Home *home = data;
    gboolean ok = dup2(open(home->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), HOME_FD) == HOME_FD;
    if (ok && geteuid() == 0)
        ok = setgroups(0, NULL) == 0 && setgid(home->group) == 0 && setuid(home->user) == 0;
    if (!ok)
        _exit(EXIT_FAILURE);
}

static gboolean make_home(Home *home, GError **error)
{
    GStatBuf folder;
    if (!make_private_dir(home->path, error))
        return FALSE;
    if (g_stat(home->path, &folder) != 0)
        return fail_errno(error, "cannot read %s", home->path);
    home->user = folder.st_uid;
    home->group = folder.st_gid;
    if (home->user != 0)
        return TRUE;
    const struct passwd *user = getpwnam("postgres");
    if (!user)
        user = getpwnam("nobody");
    if (!user)
        return fail(error, ERROR_FAILED, "PostgreSQL needs a user: postgres or nobody");
    home->user = user->pw_uid;
    home->group = user->pw_gid;
    return chown(home->path, home->user, home->group) == 0 ||
           fail_errno(error, "cannot give %s to %s", home->path, user->pw_name);
}

static char *newest_match(const char *folder, const char *version)
{
    g_autoptr(GDir) versions = g_dir_open(folder, 0, NULL);
    char *best = NULL;
    for (const char *name; versions && (name = g_dir_read_name(versions));) {
        g_autofree char *program = g_build_filename(folder, name, "bin", "postgres", NULL);
        if ((!version || g_str_equal(name, version)) &&
            g_file_test(program, G_FILE_TEST_IS_EXECUTABLE) &&
            (!best || strverscmp(program, best) > 0)) {
            g_free(best);
            best = g_steal_pointer(&program);
        }
    }
    return best;
}

/* The folder of the programs: those in gpufarm's package, or the system's. Data opens only with the
 * major version that made it. */
static char *find_programs(const Home *home, GError **error)
{
    g_autofree char *version_file = g_build_filename(home->path, "data", "PG_VERSION", NULL);
    g_autofree char *version = NULL;
    if (g_file_get_contents(version_file, &version, NULL, NULL))
        g_strstrip(version);
    g_autofree char *packaged = sibling_program("../lib/postgresql");
    g_autofree char *server = newest_match(packaged, version);
    if (!server)
        server = newest_match("/usr/lib/postgresql", version);
    if (!server)
        server = g_find_program_in_path("postgres");
    g_autofree char *real = server ? realpath(server, NULL) : NULL;
    if (!real)
        fail(error, ERROR_FAILED,
             "PostgreSQL %s is not installed; on Debian or Ubuntu: apt-get install postgresql",
             version ? version : "14 or newer");
    return real ? g_path_get_dirname(real) : NULL;
}

static gboolean run_initdb(const char *programs, Home *home, GError **error)
{
    g_autofree char *initdb = g_build_filename(programs, "initdb", NULL);
    const char *argv[] = {initdb,
                          "--pgdata=" HOME "/data.new",
                          "--pwfile=" HOME "/password",
                          "--username=gpufarm",
                          "--auth=scram-sha-256",
                          "--encoding=UTF8",
                          "--locale=C",
                          "--data-checksums",
                          NULL};
    g_autofree char *complaint = NULL;
    int status;
    if (!g_spawn_sync("/", (GStrv)argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, enter_home, home, NULL,
                      &complaint, &status, error))
        return geteuid() == 0 && fail_in(error, "PostgreSQL cannot run as root, so its programs "
                                                "must lie where other users can read, as in /opt");
    return status == 0 || fail(error, ERROR_FAILED, "initdb failed: %s",
                               g_strstrip(g_strdelimit(complaint, "\n", ' ')));
}

/* Under another name until it is whole, so that an interrupted start leaves no half database. */
static gboolean create_database(const FarmDir *farm, const char *programs, Home *home,
                                GError **error)
{
    g_autofree char *data = g_build_filename(home->path, "data", NULL);
    g_autofree char *unfinished = g_strconcat(data, ".new", NULL);
    g_autofree char *password = g_build_filename(home->path, "password", NULL);
    if (g_file_test(data, G_FILE_TEST_EXISTS))
        return TRUE;
    const char *remove[] = {"rm", "-rf", unfinished, NULL};
    gboolean ok = g_spawn_sync(NULL, (GStrv)remove, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, NULL, error) &&
                  write_private_file(password, farm->password, -1, error) &&
                  (chown(password, home->user, -1) == 0 || fail_errno(error, "%s", password)) &&
                  run_initdb(programs, home, error);
    g_unlink(password);
    return ok && (g_rename(unfinished, data) == 0 || fail_errno(error, "cannot create %s", data));
}

/* The file starts with the server's process id, and ends with its state. */
static const char PID_FILE[] = "postgres/data/postmaster.pid";

static gboolean is_ready(const FarmDir *farm)
{
    g_autofree char *path = farm_dir_file(farm, PID_FILE);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_ascii_strtoll(text, NULL, 10) == service_pid(farm, SERVICE_POSTGRES) &&
           g_str_has_suffix(g_strstrip(text), "\nready");
}

/* PostgreSQL takes a killed server for a running one until it is reaped, which in a container
 * with no init is never. */
static void forget_unreaped_server(const FarmDir *farm)
{
    g_autofree char *path = farm_dir_file(farm, PID_FILE);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_autofree char *status_path = g_strdup_printf("/proc/%ld/status", strtol(text, NULL, 10));
    g_autofree char *status = NULL;
    if (g_file_get_contents(status_path, &status, NULL, NULL) && strstr(status, "\nState:\tZ"))
        g_unlink(path);
}

gboolean postgres_start(const FarmDir *farm, GError **error)
{
    g_autofree char *path = farm_dir_file(farm, "postgres");
    Home home = {.path = path};
    g_autofree char *programs = make_home(&home, error) ? find_programs(&home, error) : NULL;
    if (!programs || !create_database(farm, programs, &home, error))
        return FALSE;
    forget_unreaped_server(farm);
    g_autofree char *server = g_build_filename(programs, "postgres", NULL);
    g_autofree char *port = g_strdup_printf("--port=%d", farm->ports[PORT_POSTGRES]);
    const char *argv[] = {server,
                          ("-D" HOME "/data"),
                          port,
                          "--listen_addresses=127.0.0.1",
                          "--unix_socket_directories=",
                          NULL};
    return service_start(farm, SERVICE_POSTGRES, &(Launch){argv, NULL, enter_home, &home}, is_ready,
                         error);
}
