#include "spec/program_spec.h"

#include "base/wire.h"
#include "spec/attachments.h"
#include "spec/tool_command.h"

static const char *const KEYS[] = {PROGRAM_OFFER, "files", TOOL_COMMAND_KEYS, "constraints", NULL};

gboolean is_program_entry(const Node *entry)
{
    return node_member(entry, PROGRAM_OFFER) != NULL;
}

/* Whole numbers; or words, if any starts with a letter or is a fraction. */
static gboolean read_param(Arena *arena, const Node *node, Pb__Tool__Param *param, GError **error)
{
    param->defaults = node_join_scalars(arena, node, param->name, error);
    if (!param->defaults)
        return FALSE;
    if (!g_regex_match_simple("(^|,) *([A-Za-z_/]|\\d+\\.\\d+ *(,|$))", param->defaults, 0, 0)) {
        param->bytes = TRUE;
        param->max = TOOL_LARGEST_VALUE;
        return TRUE;
    }
    g_auto(GStrv) words = g_strsplit(param->defaults, ",", -1);
    for (GStrv word = words; *word; word++)
        ARENA_APPEND(arena, param, choices, arena_strdup(arena, g_strstrip(*word)));
    return TRUE;
}

const Benchmark *program_spec_read(Arena *arena, const Node *entry, const SpecText *given,
                                   GError **error)
{
    Pb__Tool *program = tool_command_read(arena, entry, KEYS, read_param, error);
    if (!program)
        return NULL;
    const Node *files = node_member(entry, "files");
    const Node **name = files ? node_scalars(arena, files, "files", error) : NULL;
    if (files && !name)
        return NULL;
    for (; name && *name; name++) {
        Pb__Attachment *file = spec_attachment(arena, given, *name, error);
        if (!file)
            return NULL;
        ARENA_APPEND(arena, program, files, file);
    }
    const Benchmark *benchmark = program_benchmark(arena, program, error);
    if (!benchmark)
        node_blame(entry, error);
    return benchmark;
}
