/* PostgreSQL refuses to run as root, so under root it gets another user. That user may have no way
 * through the folders above the farm's, as with /root. So it is handed its folder already open, and
 * reaches it through /proc. */
#include "cli/private/postgres.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "cli/private/service.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#define HOME_FD 200
#define HOME "/proc/self/fd/" G_STRINGIFY(HOME_FD)

extern const EmbeddedFile private_sql_files[];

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

static void enter_home_with_input(gpointer home)
{
    enter_home(home);
    if (dup2(openat(HOME_FD, "input", O_RDONLY | O_CLOEXEC), STDIN_FILENO) != STDIN_FILENO)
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

/* Data opens only with the major version that made it. NULL before there is any. */
static char *version_of_data(const FarmDir *farm)
{
    g_autofree char *path = farm_dir_file(farm, "postgres/data/PG_VERSION");
    char *version = NULL;
    return g_file_get_contents(path, &version, NULL, NULL) ? g_strstrip(version) : NULL;
}

/* The one in gpufarm's package, or the system's. */
static char *find_server(const FarmDir *farm, GError **error)
{
    g_autofree char *version = version_of_data(farm);
    g_autofree char *packaged = sibling_program("../lib/postgresql");
    g_autofree char *program = newest_match(packaged, version);
    if (!program)
        program = newest_match("/usr/lib/postgresql", version);
    if (!program)
        program = g_find_program_in_path("postgres");
    char *real = program ? realpath(program, NULL) : NULL;
    if (!real)
        fail(error, ERROR_FAILED,
             "PostgreSQL %s is not installed; on Debian or Ubuntu: apt-get install postgresql",
             version ? version : "14 or newer");
    return real;
}

/* Runs a program on the unfinished database. Its input holds a password, and so is in a file. */
static gboolean run_setup(const char *const *argv, const char *input, Home *home, GError **error)
{
    g_autofree char *input_path = g_build_filename(home->path, "input", NULL);
    g_autofree char *name = g_path_get_basename(argv[0]), *complaint = NULL;
    if (!write_private_file(input_path, input, -1, error))
        return FALSE;
    int status = 0;
    gboolean ok = chown(input_path, home->user, -1) == 0 || fail_errno(error, "%s", input_path);
    if (ok && !g_spawn_sync("/", (GStrv)argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL,
                            enter_home_with_input, home, NULL, &complaint, &status, error))
        ok = geteuid() == 0 && fail_in(error, "PostgreSQL cannot run as root, so its programs "
                                              "must lie where other users can read, as in /opt");
    g_unlink(input_path);
    return ok && (status == 0 || fail(error, ERROR_FAILED, "%s failed: %s", name,
                                      g_strstrip(g_strdelimit(complaint, "\n", ' '))));
}

static gboolean run_initdb(const FarmDir *farm, const char *server, Home *home, GError **error)
{
    g_autofree char *programs = g_path_get_dirname(server);
    g_autofree char *initdb = g_build_filename(programs, "initdb", NULL);
    const char *argv[] = {initdb,
                          "--pgdata=" HOME "/data.new",
                          "--pwfile=" HOME "/input",
                          "--username=gpufarm",
                          "--auth=scram-sha-256",
                          "--encoding=UTF8",
                          "--locale=C",
                          "--data-checksums",
                          NULL};
    return run_setup(argv, farm->password, home, error);
}

static gboolean create_reader(const FarmDir *farm, const char *server, Home *home, GError **error)
{
    const char *argv[] = {server,     "--single", ("-D" HOME "/data.new"), "--exit_on_error=on",
                          "postgres", NULL};
    g_autofree char *password = farm_dir_reader_password(farm);
    g_autoptr(GString) sql = g_string_new(embedded_find(private_sql_files, "create_reader")->data);
    g_string_replace(sql, "@PASSWORD@", password, 0);
    return run_setup(argv, sql->str, home, error);
}

/* Under another name until it is whole, so that an interrupted start leaves no half database. */
static gboolean create_database(const FarmDir *farm, const char *server, Home *home, GError **error)
{
    g_autofree char *data = g_build_filename(home->path, "data", NULL);
    g_autofree char *unfinished = g_strconcat(data, ".new", NULL);
    if (g_file_test(data, G_FILE_TEST_EXISTS))
        return TRUE;
    const char *remove[] = {"rm", "-rf", unfinished, NULL};
    if (!g_spawn_sync(NULL, (GStrv)remove, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                      error))
        return FALSE;
    if (!run_initdb(farm, server, home, error))
        return FALSE;
    if (!create_reader(farm, server, home, error))
        return FALSE;
    return g_rename(unfinished, data) == 0 || fail_errno(error, "cannot create %s", data);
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
    g_autofree char *server = make_home(&home, error) ? find_server(farm, error) : NULL;
    if (!server || !create_database(farm, server, &home, error))
        return FALSE;
    forget_unreaped_server(farm);
    g_autofree char *port = g_strdup_printf("--port=%d", farm->ports[PORT_POSTGRES]);
    const char *argv[] = {server, ("-D" HOME "/data"), port, "--listen_addresses=127.0.0.1",
                          "--unix_socket_directories=",
                          /* A query takes six locks for each month that it reads. */
                          "--max_locks_per_transaction=512", NULL};
    return service_start(farm, SERVICE_POSTGRES, &(Launch){argv, NULL, enter_home, &home}, is_ready,
                         error);
}
