#include "kernels/user/compiler_process.h"

#include "base/error.h"
#include "base/files.h"
#include "base/wire.h"
#include "kernels/compiler/limits.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* What it needs to find NVRTC, and nothing that could be a secret. */
static GStrv bare_environment(void)
{
    GStrv bare = g_new0(char *, 1);
    for (const char *const *name = (const char *[]){"CUDA_HOME", "LD_LIBRARY_PATH", NULL}; *name;
         name++)
        if (g_getenv(*name))
            bare = g_environ_setenv(bare, *name, g_getenv(*name), TRUE);
    return bare;
}

static gboolean check_exit(int status, GError **error)
{
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGXCPU || signal == SIGALRM)
        return fail(error, ERROR_FAILED, "compiling took more than the limit of %d s",
                    COMPILER_SECONDS);
    if (signal == SIGXFSZ)
        return fail(error, ERROR_FAILED, "its code is larger than the limit of %d MiB",
                    COMPILER_OUTPUT_MIB);
    return status == 0 ||
           fail(error, ERROR_FAILED,
                "the compiler broke down (%s); it may have run out of its %d GiB of memory",
                signal ? g_strsignal(signal) : "an error of its own", COMPILER_MEMORY_GIB);
}

/* With just these flags, GLib uses posix_spawn(). A fork() would stall the thread that is timing a
 * kernel, so the compiler itself closes what it inherits. */
static gboolean spawn_and_wait(int input, int output, GError **error)
{
    g_autofree char *program = sibling_program("gpufarm-compiler");
    g_auto(GStrv) environment = bare_environment();
    GPid pid;
    int status = -1;
    if (!g_spawn_async_with_fds(NULL, (char *[]){program, NULL}, environment,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                                    G_SPAWN_STDERR_TO_DEV_NULL,
                                NULL, NULL, &pid, input, output, -1, error))
        return FALSE;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return check_exit(status, error);
}

/* Not wire_check()ed, since a template's symbol may be of any length. */
static Pb__Compiled *read_answer(Arena *arena, int output, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(output, FALSE, error);
    return file ? wire_decode(arena, &pb__compiled__descriptor, g_mapped_file_get_contents(file),
                              g_mapped_file_get_length(file), error)
                : NULL;
}

Pb__Compiled *compiler_run(Arena *arena, const Pb__Compilation *job, GError **error)
{
    int input = wire_request_file(&job->base, error), output = memfd_create("code", MFD_CLOEXEC);
    Pb__Compiled *compiled = input >= 0 && spawn_and_wait(input, output, error)
                                 ? read_answer(arena, output, error)
                                 : NULL;
    close(input);
    close(output);
    return compiled;
}
