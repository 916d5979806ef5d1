#include "kernels/compiler/binary.h"

#include "base/error.h"
#include "catalogue/attachments.h"
#include "kernels/compiler/cubin.h"
#include "kernels/compiler/ptx.h"

void binary_prepare(const Pb__Compilation *job)
{
    for (gsize i = 0; job->kernel && i < job->kernel->n_binaries; i++)
        if (attachment_is_ptx(job->kernel->binaries[i]))
            ptx_open_assembler();
}

typedef struct {
    const char *name;
    ProtobufCBinaryData contents;
    char *ptx; /* NULL for a cubin */
    Target target;
} Binary;

static gboolean read_binary(Arena *arena, const Pb__Compilation *job, gsize index, Binary *binary,
                            GError **error)
{
    *binary = (Binary){job->kernel->binaries[index]->name, job->binaries[index]};
    if (attachment_is_ptx(job->kernel->binaries[index])) {
        binary->ptx = ptx_text(arena, binary->contents);
        return ptx_read_target(binary->ptx, &binary->target, error);
    }
    if (!cubin_check(binary->contents, error))
        return FALSE;
    binary->target = (Target){cubin_arch(binary->contents), REACHES_FAMILY};
    return TRUE;
}

static gboolean runs_on(Target target, guint arch)
{
    if (target.reach == REACHES_ITSELF)
        return arch == target.arch;
    return arch >= target.arch &&
           (target.reach == REACHES_ALL_LATER || arch / 10 == target.arch / 10);
}

static gboolean is_better(const Binary *binary, const Binary *best)
{
    if (!best->name)
        return TRUE;
    return !binary->ptx == !best->ptx ? binary->target.arch > best->target.arch : !binary->ptx;
}

static gboolean choose(Arena *arena, const Pb__Compilation *job, Binary *best, GError **error)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (gsize i = 0; i < job->n_binaries; i++) {
        Binary binary;
        if (!read_binary(arena, job, i, &binary, error))
            return fail_in(error, "%s", binary.name);
        if (runs_on(binary.target, job->arch) && is_better(&binary, best))
            *best = binary;
        g_string_append_printf(others, "%s is for sm_%u%s, ", binary.name, binary.target.arch,
                               binary.target.reach == REACHES_ITSELF ? "a" : "");
    }
    return best->name ||
           fail(error, ERROR_FAILED, "%sand the card is sm_%u", others->str, job->arch);
}

gboolean binary_load(Arena *arena, const Pb__Compilation *job, Pb__Compiled *compiled,
                     GError **error)
{
    Binary best = {0};
    if (!choose(arena, job, &best, error))
        return FALSE;
    compiled->cubin = best.contents;
    if (best.ptx && !ptx_assemble(arena, job, best.name, best.ptx, compiled, error))
        return FALSE;
    /* A cubin's arithmetic is not looked into. */
    compiled->wide_arithmetic = !best.ptx || ptx_has_wide_arithmetic(best.ptx);
    compiled->has_cubin = compiled->has_wide_arithmetic = TRUE;
    return cubin_describe_kernel(arena, job->kernel->entry, compiled, error) ||
           fail_in(error, "%s", best.name);
}
