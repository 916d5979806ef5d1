#include "cli/courier.h"

#include "base/error.h"
#include "base/files.h"
#include "base/program.h"
#include "cli/client.h"
#include "cli/output/terminal.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A node waits for its epilog, so a farm that is slow or away must cost it little. */
enum { REQUEST_TIMEOUT_S = 2, BACKLOG_US = 500000, MOST_WAITING = 1000 };

struct Courier {
    Client *client; /* NULL if the farm cannot be asked */
    GError *trouble;
    int memory; /* a file that no full disk can refuse; below 0 with --output */
    char *path, *spool;
};

/* Each farm has its own, so that none is sent another's results. */
static char *name_spool(const char *farm)
{
    const char *state = nonempty_variable("XDG_STATE_HOME");
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".local/state", NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, farm ? farm : "", -1);
    return g_strdup_printf("%s/gpufarm-checks/%.12s", state ? state : usual, hash);
}

Courier *courier_open(const Invocation *invocation)
{
    const char *url = nonempty_variable("GPUFARM_URL"), *output = option_text(invocation, "output");
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Client) client = client_open(invocation, &trouble);
    if (!client && !url && !option_given(invocation, "dir"))
        return NULL;
    Courier *courier = g_new(Courier, 1);
    *courier =
        (Courier){client ? client_copy(client, REQUEST_TIMEOUT_S) : NULL, g_steal_pointer(&trouble),
                  output ? -1 : memfd_create("results", MFD_CLOEXEC)};
    courier->path =
        output ? g_strdup(output) : g_strdup_printf("/proc/self/fd/%d", courier->memory);
    courier->spool =
        name_spool(option_given(invocation, "dir") ? option_text(invocation, "dir") : url);
    return courier;
}

void courier_free(Courier *courier)
{
    g_clear_pointer(&courier->client, client_free);
    g_clear_error(&courier->trouble);
    if (courier->memory >= 0)
        close(courier->memory);
    g_free(courier->path);
    g_free(courier->spool);
    g_free(courier);
}

const char *courier_path(const Courier *courier)
{
    return courier->path;
}

/* The file's name starts with the time, so that the backlog sorts by age. */
static char *spool_results(const Courier *courier, GError **error)
{
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(courier->path, &text, &size, error))
        return NULL;
    g_autofree char *path = g_strdup_printf("%s/%" G_GINT64_FORMAT "-%d.jsonl", courier->spool,
                                            g_get_real_time(), getpid());
    if (!make_private_dir(courier->spool, error) ||
        !write_private_file(path, text, (gssize)size, error))
        return NULL;
    return g_steal_pointer(&path);
}

/* Whether the farm is done with the file. One that it refuses must not hold up the rest. */
static gboolean send_file(Courier *courier, const char *path)
{
    g_autoptr(FILE) file = courier->trouble ? NULL : fopen(path, "re");
    if (!file)
        return FALSE;
    json_decref(client_post(courier->client, "/api/v1/import", NULL, file, &courier->trouble));
    if (courier->trouble && error_code(courier->trouble) == ERROR_INPUT) {
        say(stderr, "The farm refused the results of a check: %s", courier->trouble->message);
        g_clear_error(&courier->trouble);
    }
    return !courier->trouble;
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static void send_backlog(Courier *courier)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) spool = g_dir_open(courier->spool, 0, NULL);
    for (const char *name; spool && (name = g_dir_read_name(spool));)
        if (g_str_has_suffix(name, ".jsonl"))
            g_ptr_array_add(paths, g_build_filename(courier->spool, name, NULL));
    g_ptr_array_sort(paths, newest_first);
    gint64 until_us = g_get_monotonic_time() + BACKLOG_US;
    for (guint i = 0; i < paths->len; i++)
        if (i >= MOST_WAITING ||
            (g_get_monotonic_time() < until_us && send_file(courier, paths->pdata[i])))
            g_unlink(paths->pdata[i]);
}

void courier_deliver(Courier *courier)
{
    if (!g_file_test(courier->path, G_FILE_TEST_IS_REGULAR)) {
        say(stderr, "The results did not reach the farm: %s cannot be read again.", courier->path);
        return;
    }
    /* They are spooled first, since the time limit may end the process in mid-request. */
    g_autoptr(GError) unkept = NULL;
    g_autofree char *kept = spool_results(courier, &unkept);
    gboolean sent = send_file(courier, courier->path);
    if (sent && kept)
        g_unlink(kept);
    if (!sent && courier->trouble)
        say(stderr, "The results did not reach the farm: %s. %s %s.", courier->trouble->message,
            kept ? "They wait for the next check in" : "They are lost:",
            kept ? courier->spool : unkept->message);
    send_backlog(courier);
}
