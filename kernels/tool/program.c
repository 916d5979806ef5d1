#include "kernels/tool/program.h"

#include "base/error.h"
#include "base/files.h"
#include "catalogue/program.h"
#include "formats/reader.h"
#include "kernels/harness/backend.h"
#include "kernels/harness/sandbox.h"

#include <glib/gstdio.h>
#include <string.h>

void program_offer(Arena *arena, const Pb__RunnerRequest *request, Pb__Inventory *inventory)
{
    static const Benchmark OFFER = {PROGRAM_OFFER, PROGRAM_METHOD};
    if (!request->allow_programs)
        return;
    g_autoptr(GError) error = NULL;
    if (sandbox_check(&error)) {
        ARENA_APPEND(arena, inventory, benchmarks, benchmark_offer(arena, &OFFER));
        return;
    }
    fail_in(&error, "users' programs cannot run");
    ARENA_APPEND(arena, inventory, notes, wire_text(arena, error->message));
}

/* A copy, so that the program can spoil nothing that a later task gets. */
static gboolean copy_file(const Pb__Attachment *file, const char *source, const char *folder,
                          GError **error)
{
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(FILE) from = open_input(source, error);
    if (!from || !make_private_dir(parent, error))
        return FALSE;
    g_autoptr(FILE) to = fopen(path, "wxe");
    if (!to || g_chmod(path, S_IRWXU) != 0)
        return fail_errno(error, "cannot write %s", path);
    gint64 size;
    g_autofree char *hash = copy_and_hash(from, to, source, &size, error);
    if (!hash || !flush_file(to, path, error))
        return FALSE;
    return g_str_equal(hash, file->sha256) ||
           fail(error, ERROR_FAILED, "%s has changed since it was hashed", source);
}

static char *find_executable(const char *word, const char *folder)
{
    g_autofree char *own = g_canonicalize_filename(word, folder);
    gboolean is_path = strchr(word, '/') || g_file_test(own, G_FILE_TEST_EXISTS);
    g_autofree char *found = g_find_program_in_path(is_path ? own : word);
    return found ? g_canonicalize_filename(found, NULL) : NULL;
}

const Benchmark *program_prepare(Arena *arena, const Pb__RunnerRequest *request, const char *folder,
                                 const char **executable, GError **error)
{
    const Pb__Tool *program = request->experiment->program;
    if (!request->allow_programs) {
        fail(error, ERROR_INPUT, "this agent was not started with --allow-programs");
        return NULL;
    }
    const Benchmark *benchmark = program_benchmark(arena, program, error);
    if (!benchmark || !reader_find(program->format, error))
        return NULL;
    for (gsize i = 0; i < program->n_files; i++)
        if (!copy_file(program->files[i], i < request->n_files ? request->files[i] : "", folder,
                       error))
            return NULL;
    *executable = arena_adopt(arena, find_executable(program->command[0], folder));
    if (*executable)
        return benchmark;
    fail(error, ERROR_INPUT, "there is no program %s, among its files or on this host",
         program->command[0]);
    return NULL;
}

GStrv program_environment(const char *folder)
{
    static const char KEPT[] = "^(PATH|LD_LIBRARY_PATH|LANG|LC_\\w+|TZ|(CUDA|NCCL)_\\w+|"
                               "PYTHON(PATH|HOME)|VIRTUAL_ENV|CONDA_PREFIX)$";
    GStrv environment = g_environ_setenv(NULL, "HOME", folder, TRUE);
    g_auto(GStrv) names = g_listenv();
    for (GStrv name = names; *name; name++)
        if (g_regex_match_simple(KEPT, *name, G_REGEX_RAW, 0))
            environment = g_environ_setenv(environment, *name, g_getenv(*name), TRUE);
    return environment;
}
