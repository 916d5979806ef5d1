#include "kernels/tool/command.h"

#include "base/error.h"
#include "base/units.h"
#include "kernels/harness/sandbox.h"
#include "kernels/tool/descendants.h"

#include <glib-unix.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PRINTED_MIB = 16, LAST_WORDS_BYTES = 600, WAIT_STEP_MS = 20 };
enum { OUTPUT, ERRORS, STREAM_COUNT };

typedef struct {
    struct pollfd streams[STREAM_COUNT];
    Printed *printed;
    gint64 bytes;
} Reader;

void printed_clear(Printed *printed)
{
    g_string_free(printed->output, TRUE);
    g_string_free(printed->last_words, TRUE);
}

static void close_stream(struct pollfd *stream)
{
    if (stream->fd >= 0)
        close(stream->fd);
    stream->fd = -1;
}

/* FALSE if there was nothing to read for that long. */
static gboolean read_streams(Reader *reader, int wait_ms)
{
    GString *last_words = reader->printed->last_words;
    if (poll(reader->streams, STREAM_COUNT, wait_ms) <= 0)
        return FALSE;
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (!reader->streams[i].revents)
            continue;
        char chunk[64 * KiB];
        gssize count = TEMP_FAILURE_RETRY(read(reader->streams[i].fd, chunk, sizeof chunk));
        if (count <= 0) {
            close_stream(&reader->streams[i]);
            continue;
        }
        reader->bytes += count;
        g_string_append_len(i == OUTPUT ? reader->printed->output : last_words, chunk, count);
    }
    if (last_words->len > LAST_WORDS_BYTES)
        g_string_erase(last_words, 0, (gssize)(last_words->len - LAST_WORDS_BYTES));
    return TRUE;
}

static gboolean check_amount(const Reader *reader, GError **error)
{
    return reader->bytes <= MAX_PRINTED_MIB * MiB ||
           fail(error, ERROR_FAILED, "it printed more than the limit of %d MiB", MAX_PRINTED_MIB);
}

static gboolean check_exit(int status, GError **error)
{
    /* A scheduler that ends a job signals all its processes. The agent then hands the task back,
     * and this gives it the time to. */
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM)
        g_usleep(G_USEC_PER_SEC);
    if (WIFSIGNALED(status))
        return fail(error, ERROR_FAILED, "it died of signal %d (%s)", WTERMSIG(status),
                    g_strsignal(WTERMSIG(status)));
    return status == 0 ||
           fail(error, ERROR_FAILED, "it exited with status %d", WEXITSTATUS(status));
}

/* Not for the end of the pipes, which a child of the command may hold open. */
static gboolean await_exit(const ToolCommand *command, GPid pid, Reader *reader, GError **error)
{
    gint64 started_us = g_get_monotonic_time();
    int status;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        read_streams(reader, WAIT_STEP_MS);
        if (!check_amount(reader, error))
            return FALSE;
        if ((g_get_monotonic_time() - started_us) / G_USEC_PER_SEC >= command->timeout_s) {
            g_autofree char *limit = duration_format(command->timeout_s);
            return fail(error, ERROR_FAILED, "it was stopped at its timeout of %s", limit);
        }
        command->on_wait(command->data);
    }
    return check_exit(status, error);
}

static void set_up_child(gpointer data)
{
    enum { CANNOT_START = 126 };
    static const char COMPLAINT[] = "it cannot be confined\n";
    const ToolCommand *command = data;
    if (command->sandbox >= 0 && !sandbox_apply(command->sandbox)) {
        (void)!write(STDERR_FILENO, COMPLAINT, sizeof COMPLAINT - 1);
        _exit(CANNOT_START);
    }
    /* A runner ignores these, and the command would inherit that. */
    signal(SIGTERM, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
}

gboolean command_run(const ToolCommand *command, Printed *printed, GError **error)
{
    *printed = (Printed){g_string_new(NULL), g_string_new(NULL)};
    Reader reader = {{{.events = POLLIN}, {.events = POLLIN}}, printed};
    GPid pid;
    descendants_adopt();
    if (!g_spawn_async_with_pipes(command->folder, command->argv, command->environment,
                                  G_SPAWN_DO_NOT_REAP_CHILD, set_up_child, (gpointer)command, &pid,
                                  NULL, &reader.streams[OUTPUT].fd, &reader.streams[ERRORS].fd,
                                  error))
        return FALSE;
    gboolean ok = await_exit(command, pid, &reader, error);
    descendants_kill();
    while (check_amount(&reader, NULL) && read_streams(&reader, 0)) {
    }
    for (int i = 0; i < STREAM_COUNT; i++)
        close_stream(&reader.streams[i]);
    /* Endless output is not worth reading. */
    if (!check_amount(&reader, NULL))
        g_string_truncate(printed->output, 0);
    return ok && check_amount(&reader, error);
}
