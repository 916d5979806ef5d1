#include "catalogue/program.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/user_kernel.h"

static gboolean check_files(const Pb__Tool *program, GError **error)
{
    if (!attachments_check(program, error))
        return FALSE;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < program->n_files; i++) {
        const Pb__Attachment *file = program->files[i];
        if (!text_check_form(file->name, "^(?!(.*/)?\\.{0,2}(/|$))[^\\n]{1,200}$",
                             "a path of up to 200 bytes within the program's folder", error))
            return FALSE;
        if (!g_hash_table_add(names, file->name))
            return fail(error, ERROR_INPUT, "two files would be named %s", file->name);
    }
    return TRUE;
}

gboolean program_check(const Pb__Tool *program, GError **error)
{
    if (program->n_command == 0 || !program->format)
        return fail(error, ERROR_INPUT, "a program needs a command and a format");
    for (gsize i = 1; i < program->n_command; i++)
        if (!tool_check_argument(program, program->command[i], error))
            return FALSE;
    for (gsize i = 0; i < program->n_env; i++) {
        if (!kernel_check_name(program->env[i]->name, error))
            return FALSE;
        if (!field_string(program->env[i]))
            return fail(error, ERROR_INPUT, "%s should be text", program->env[i]->name);
    }
    return check_files(program, error);
}

/* Its version stays the same, so that a changed program can be compared with the old one. */
Benchmark *program_benchmark(Arena *arena, const Pb__Tool *program, GError **error)
{
    Benchmark *benchmark =
        program_check(program, error) ? tool_benchmark(arena, program, error) : NULL;
    if (!benchmark)
        return NULL;
    benchmark->name = arena_adopt(arena, g_strconcat(PROGRAM_OFFER ".", program->name, NULL));
    benchmark->version = PROGRAM_METHOD;
    return benchmark;
}

gboolean benchmark_is_program(const Benchmark *benchmark)
{
    return g_str_has_prefix(benchmark->name, PROGRAM_OFFER ".");
}

char *program_hash(const Pb__Tool *program)
{
    Pb__Tool unswept = *program;
    unswept.n_params = 0;
    unswept.has_timeout_s = FALSE;
    return wire_hash(&unswept.base);
}
