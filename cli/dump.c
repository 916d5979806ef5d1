#include "cli/dump.h"

#include "base/error.h"
#include "base/files.h"
#include "base/program.h"
#include "cli/dump_tool.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define PSQL_OPTIONS "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=on"

gboolean dump_find_database(const Invocation *invocation, const char **url, GError **error)
{
    gboolean has_dir = option_given(invocation, "dir");
    *url = has_dir ? NULL : nonempty_variable("GPUFARM_DATABASE_URL");
    /* The default folder may hold another farm than the one that the user is working with. */
    return has_dir || *url || !nonempty_variable("GPUFARM_URL") ||
           fail(error, ERROR_INPUT,
                "GPUFARM_URL is set, but this needs the database: set GPUFARM_DATABASE_URL, or "
                "give --dir");
}

static gboolean open_pipe(FILE **reader, FILE **writer, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot make a pipe");
    *reader = fdopen(ends[0], "r");
    *writer = fdopen(ends[1], "w");
    return TRUE;
}

/* Fails if the database holds no farm, since a backup of that would pass for one. */
static gboolean ask_server_version(const char *url, int *version, GError **error)
{
    static const char QUERY[] = "SELECT current_setting('server_version_num')::int / 10000"
                                " WHERE to_regnamespace('farm') IS NOT NULL";
    static const char *const OPTIONS[] = {PSQL_OPTIONS, "--tuples-only", "--command", QUERY, NULL};
    g_auto(DumpTool) psql = {0};
    g_autoptr(FILE) answer = NULL;
    g_autoptr(FILE) output = NULL;
    if (!dump_tool_find(&psql, "psql", 0, error) || !open_pipe(&answer, &output, error))
        return FALSE;
    if (!dump_tool_start(&psql, url, OPTIONS, -1, fileno(output), error))
        return FALSE;
    g_clear_pointer(&output, fclose);
    if (!dump_tool_wait(&psql, error))
        return FALSE;
    char line[32];
    *version = fgets(line, sizeof line, answer) ? (int)strtol(line, NULL, 10) : 0;
    return *version > 0 || fail(error, ERROR_INPUT, "the database holds no farm");
}

gboolean dump_write(const char *url, FILE *to, GError **error)
{
    static const char *const OPTIONS[] = {"--format=custom", NULL};
    int server = 0;
    g_auto(DumpTool) pg_dump = {0};
    if (!ask_server_version(url, &server, error) ||
        !dump_tool_find(&pg_dump, "pg_dump", server, error))
        return FALSE;
    if (pg_dump.version < server)
        return fail(error, ERROR_FAILED,
                    "the server is PostgreSQL %d, and the newest pg_dump here is %d; install "
                    "postgresql-client-%d, or put such a pg_dump on the PATH",
                    server, pg_dump.version, server);
    return dump_tool_start(&pg_dump, url, OPTIONS, -1, fileno(to), error) &&
           dump_tool_wait(&pg_dump, error);
}

/* Mends a few statements at the script's start, which is why pg_restore does not connect itself. */
static void copy_script(FILE *from, FILE *to)
{
    char text[BUFSIZ];
    while (fgets(text, sizeof text, from)) {
        /* The server may lack Citus, and the farm comes back undistributed anyway. */
        if (g_str_has_prefix(text, "CREATE EXTENSION IF NOT EXISTS citus"))
            continue;
        /* From pg_restore 17 on, though older servers have no such setting. */
        if (g_str_equal(text, "SET transaction_timeout = 0;\n"))
            fputs("SELECT set_config(name, '0', false) FROM pg_settings"
                  " WHERE name = 'transaction_timeout';\n",
                  to);
        /* From pg_restore 14, for the archive of a newer pg_dump. */
        else if (g_str_equal(text, "CREATE SCHEMA public;\n"))
            fputs("CREATE SCHEMA IF NOT EXISTS public;\n", to);
        else
            fputs(text, to);
        if (g_str_has_prefix(text, "CREATE ") && !g_str_has_prefix(text, "CREATE SCHEMA "))
            break;
    }
    for (size_t size; !ferror(to) && (size = fread(text, 1, sizeof text, from));)
        fwrite(text, 1, size, to);
}

typedef struct {
    DumpArchive *archive;
    int reader_version;
    FILE *to;
} Feed;

static gpointer feed_archive(gpointer data)
{
    const Feed *feed = data;
    dump_archive_copy(feed->archive, feed->reader_version, feed->to);
    fclose(feed->to);
    return NULL;
}

static gboolean write_script(DumpTool *pg_restore, DumpArchive *archive, FILE *to, GError **error)
{
    /* The roles and tablespaces of the old server may not exist. The coordinator admits the reader
     * again. */
    static const char *const OPTIONS[] = {"--file=-",      "--no-owner",       "--no-privileges",
                                          "--no-comments", "--no-tablespaces", NULL};
    g_autoptr(FILE) input = NULL;
    g_autoptr(FILE) to_input = NULL;
    g_autoptr(FILE) script = NULL;
    g_autoptr(FILE) output = NULL;
    if (!open_pipe(&input, &to_input, error) || !open_pipe(&script, &output, error))
        return FALSE;
    if (!dump_tool_start(pg_restore, NULL, OPTIONS, fileno(input), fileno(output), error))
        return FALSE;
    g_clear_pointer(&input, fclose);
    g_clear_pointer(&output, fclose);

    Feed feed = {archive, pg_restore->version, g_steal_pointer(&to_input)};
    GThread *feeder = g_thread_new("feeder", feed_archive, &feed);
    copy_script(script, to);
    g_clear_pointer(&script, fclose);
    g_thread_join(feeder);
    return dump_tool_wait(pg_restore, error);
}

/* Takes the psql beside pg_restore, since an older one may not know all commands of the script. */
static gboolean start_psql(DumpTool *psql, const DumpTool *pg_restore, const char *url,
                           FILE **session, GError **error)
{
    static const char *const OPTIONS[] = {PSQL_OPTIONS, "--set=VERBOSITY=terse", NULL};
    g_autofree char *folder = g_path_get_dirname(pg_restore->path);
    psql->path = g_build_filename(folder, "psql", NULL);
    g_autoptr(FILE) input = NULL;
    return open_pipe(&input, session, error) &&
           dump_tool_start(psql, url, OPTIONS, fileno(input), -1, error);
}

gboolean dump_read(const char *url, DumpArchive *archive, const char *last_sql, GError **error)
{
    g_auto(DumpTool) pg_restore = {0};
    g_auto(DumpTool) psql = {0};
    g_autoptr(FILE) session = NULL;
    if (!dump_tool_find(&pg_restore, "pg_restore", dump_archive_version(archive), error) ||
        !start_psql(&psql, &pg_restore, url, &session, error))
        return FALSE;

    /* A program that has stopped reading says why when it is waited for. */
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(GError) unreadable = NULL;
    fputs("BEGIN;\n", session);
    if (write_script(&pg_restore, archive, session, &unreadable))
        fprintf(session, "%s\nCOMMIT;\n", last_sql);
    gboolean psql_left_first = ferror(session);
    g_clear_pointer(&session, fclose);

    g_autoptr(GError) refusal = NULL;
    if (dump_tool_wait(&psql, &refusal) && !unreadable)
        return TRUE;
    if (refusal && strstr(refusal->message, "schema \"farm\" already exists"))
        return fail(error, ERROR_INPUT,
                    "the database already holds a farm, and stays as it is; recover into a new "
                    "--dir or an empty database");
    /* Whichever program ends first makes the other fail too. */
    gboolean blames_psql = refusal && (psql_left_first || !unreadable);
    g_propagate_error(error, g_error_copy(blames_psql ? refusal : unreadable));
    return FALSE;
}
