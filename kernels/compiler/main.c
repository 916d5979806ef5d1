/* gpufarm-compiler: compiles one kernel for the CUDA runner. The source is a stranger's, and can
 * make a compiler read any file, or go on for ever. So this is a process of its own, which shuts
 * itself in before NVRTC sees a line. */
#include "base/error.h"
#include "base/program.h"
#include "base/wire.h"
#include "kernels/compiler/binary.h"
#include "kernels/compiler/limits.h"
#include "kernels/compiler/nvrtc.h"
#include "kernels/compiler/translate.h"
#include "kernels/harness/sandbox.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* close_range() is older than Landlock, and has this number on every architecture. */
enum { CLOSE_RANGE = 436, NICENESS = 5, MOST_SECONDS_ON_THE_CLOCK = 10 * COMPILER_SECONDS };

/* A hard limit that is reached at once would kill it without saying why. */
static void limit(int resource, rlim_t most)
{
    setrlimit(resource, &(struct rlimit){most, most + (resource == RLIMIT_CPU)});
}

static void set_limits(void)
{
    alarm(MOST_SECONDS_ON_THE_CLOCK);
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    limit(RLIMIT_CPU, COMPILER_SECONDS);
    limit(RLIMIT_AS, COMPILER_MEMORY_GIB * GiB);
    limit(RLIMIT_FSIZE, COMPILER_OUTPUT_MIB * MiB);
    limit(RLIMIT_CORE, 0);
}

static void add_stamp(GString *identity, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status = {0};
    stat(path, &status);
    g_string_append_printf(identity, " %ld %ld.%ld", status.st_size, status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec);
}

/* The Toolkit's headers, libcu++ and nvJitLink come in other packages than NVRTC. To install one
 * changes the time of its folder. */
static char *identify(Arena *arena)
{
    GString *identity = g_string_new(GPUFARM_VERSION " ");
    g_autofree char *libraries = g_path_get_dirname(nvrtc.path);
    g_string_append(identity, nvrtc.path);
    add_stamp(identity, "/proc/self/exe", NULL);
    add_stamp(identity, nvrtc.path, NULL);
    add_stamp(identity, libraries, NULL);
    add_stamp(identity, nvrtc.include_dir, NULL);
    add_stamp(identity, nvrtc.include_dir, "cuda/std");
    add_stamp(identity, nvrtc.include_dir, "cccl/cuda/std");
    return arena_adopt(arena, g_string_free(identity, FALSE));
}

/* The includes go by relative paths, so that messages and line tables are the same on any host. */
static gboolean shut_in(Arena *arena, const Pb__Compilation *job, GError **error)
{
    const char *home = job->folder ? job->folder : "/";
    if (chdir(home) != 0)
        return fail_errno(error, "cannot enter %s", home);
    gsize count = job->kernel ? job->kernel->n_includes : 0;
    const char **readable = arena_alloc(arena, (count + 2) * sizeof *readable);
    for (gsize i = 0; i < count; i++)
        readable[i] = job->kernel->includes[i]->sha256;
    readable[count] = nvrtc.include_dir;
    return sandbox_enter(readable, error);
}

static gboolean compile(Arena *arena, const Pb__Compilation *job, Pb__Compiled *compiled,
                        GError **error)
{
    if (!nvrtc_open(job->cuda_major, error))
        return FALSE;
    binary_prepare(job);
    compiled->toolkit = nvrtc.version;
    compiled->identity = identify(arena);
    if (!shut_in(arena, job, error))
        return FALSE;
    set_limits();
    if (!job->kernel)
        return TRUE;
    return (job->kernel->n_files > 0 ? translate : binary_load)(arena, job, compiled, error);
}

static gboolean serve(GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const Pb__Compilation *job = wire_read_request(arena, &pb__compilation__descriptor, error);
    if (!job)
        return FALSE;
    Pb__Compiled compiled = PB__COMPILED__INIT;
    compiled.status = PB__COMPILED__STATUS__DONE;
    g_autoptr(GError) trouble = NULL;
    if (!compile(arena, job, &compiled, &trouble)) {
        compiled.status = error_code(trouble) == ERROR_INPUT ? PB__COMPILED__STATUS__REFUSED
                                                             : PB__COMPILED__STATUS__UNSUPPORTED;
        compiled.has_cubin = FALSE;
        compiled.reason = wire_text(arena, trouble->message);
    }
    g_autoptr(GBytes) reply = wire_pack(&compiled.base);
    return (fwrite(g_bytes_get_data(reply, NULL), g_bytes_get_size(reply), 1, stdout) == 1 &&
            fflush(stdout) == 0) ||
           fail_errno(error, "cannot write the code");
}

int main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    syscall(CLOSE_RANGE, STDERR_FILENO + 1, G_MAXUINT, 0);
    program_init("gpufarm-compiler");
    g_autoptr(GError) error = NULL;
    serve(&error);
    return program_exit_status(error);
}
