#include "cli/dump_tool.h"

#include "base/error.h"
#include "base/files.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void dump_tool_clear(DumpTool *tool)
{
    g_free(tool->path);
}

static void add_versioned_folders(GPtrArray *folders, const char *parent)
{
    g_autoptr(GDir) versions = g_dir_open(parent, 0, NULL);
    for (const char *name; versions && (name = g_dir_read_name(versions));)
        g_ptr_array_add(folders, g_build_filename(parent, name, "bin", NULL));
}

static GPtrArray *list_folders(void)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *packaged = sibling_program("../lib/postgresql");
    add_versioned_folders(folders, packaged);
    add_versioned_folders(folders, "/usr/lib/postgresql");
    g_auto(GStrv) path = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (GStrv folder = path; *folder; folder++)
        if (g_path_is_absolute(*folder))
            g_ptr_array_add(folders, g_strdup(*folder));
    return folders;
}

/* From "pg_dump (PostgreSQL) 15.8". 0 if there is no such program. */
static int ask_version(const char *program)
{
    const char *argv[] = {program, "--version", NULL};
    g_autofree char *banner = NULL;
    if (!g_file_test(program, G_FILE_TEST_IS_EXECUTABLE) ||
        !g_spawn_sync(NULL, (GStrv)argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &banner,
                      NULL, NULL, NULL))
        return 0;
    return (int)strtol(banner + strcspn(banner, "0123456789"), NULL, 10);
}

static gboolean is_closer(int candidate, int best, int wanted)
{
    return best < wanted ? candidate > best : candidate >= wanted && candidate < best;
}

gboolean dump_tool_find(DumpTool *tool, const char *name, int version, GError **error)
{
    g_autoptr(GPtrArray) folders = list_folders();
    for (guint i = 0; i < folders->len && !(tool->path && tool->version == version); i++) {
        g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
        int found = ask_version(path);
        if (is_closer(found, tool->version, MAX(version, 1))) {
            g_free(tool->path);
            *tool = (DumpTool){g_steal_pointer(&path), found};
        }
    }
    return tool->path ||
           fail(error, ERROR_FAILED,
                "%s is not installed; on Debian or Ubuntu: apt-get install postgresql-client",
                name);
}

/* Other users can read a command line, so the password moves to the environment. */
static char *hide_password(const char *url, GStrv *environment, GError **error)
{
    enum { START = 1, PASSWORD, REST };
    if (g_regex_match_simple("(^|[?& ])password *=", url, G_REGEX_RAW, 0)) {
        fail(error, ERROR_INPUT,
             "GPUFARM_DATABASE_URL: give the password as in postgresql://USER:PASSWORD@HOST/NAME, "
             "or in ~/.pgpass");
        return NULL;
    }
    g_auto(GStrv) parts =
        g_regex_split_simple("^(\\w+://[^:@/]*):([^@/]*)(@.*)", url, G_REGEX_RAW, 0);
    if (g_strv_length(parts) <= REST)
        return g_strdup(url);
    g_autofree char *password = g_uri_unescape_string(parts[PASSWORD], NULL);
    *environment =
        g_environ_setenv(*environment, "PGPASSWORD", password ? password : parts[PASSWORD], TRUE);
    return g_strconcat(parts[START], parts[REST], NULL);
}

gboolean dump_tool_start(DumpTool *tool, const char *url, const char *const *options, int input,
                         int output, GError **error)
{
    /* Untranslated, since callers look into its words. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, tool->path);
    if (url) {
        g_autofree char *database = hide_password(url, &environment, error);
        if (!database)
            return FALSE;
        g_strv_builder_add(builder, "--no-password");
        g_strv_builder_add(builder, "--dbname");
        g_strv_builder_add(builder, database);
    }
    for (const char *const *word = options; *word; word++)
        g_strv_builder_add(builder, *word);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    /* Not a pipe, which would stop the program once it is full. */
    tool->stderr_file = memfd_create("complaints", MFD_CLOEXEC);
    if (tool->stderr_file < 0)
        return fail_errno(error, "cannot run %s", tool->path);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | (output < 0 ? G_SPAWN_STDOUT_TO_DEV_NULL : 0);
    return g_spawn_async_with_fds(NULL, argv, environment, flags, NULL, NULL, &tool->pid, input,
                                  output, tool->stderr_file, error);
}

gboolean dump_tool_wait(DumpTool *tool, GError **error)
{
    int status = -1;
    waitpid(tool->pid, &status, 0);
    char said[2048] = "";
    gboolean said_why = pread(tool->stderr_file, said, sizeof said - 1, 0) > 0;
    close(tool->stderr_file);
    if (status == 0)
        return TRUE;
    if (!said_why)
        return fail(error, ERROR_FAILED, "%s was stopped", tool->path);
    return fail(error, ERROR_FAILED, "%s", g_strstrip(g_strdelimit(said, "\n\t", ' ')));
}
