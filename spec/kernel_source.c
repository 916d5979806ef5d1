#include "spec/kernel_source.h"

#include "base/error.h"
#include "base/wire.h"
#include "catalogue/user_kernel.h"

#include <string.h>

/* Drops a byte order mark and line ends, so that they do not change the kernel's hash. */
static gboolean add_file(Arena *arena, Pb__Kernel *kernel, const char *name, const char *text,
                         GError **error)
{
    Pb__Kernel__File *file = wire_new(arena, &pb__kernel__file__descriptor);
    file->name = arena_strdup(arena, name);
    ARENA_APPEND(arena, kernel, files, file);
    g_autofree char *body =
        g_strchomp(g_strdup(text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0)));
    if (strlen(body) > KERNEL_MAX_SOURCE_BYTES)
        return fail(error, ERROR_TOO_LARGE, "%s is larger than the limit of 128 KiB", name);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", body, G_REGEX_RAW, 0);
    for (GStrv line = lines; *line; line++) {
        if (strlen(*line) > WIRE_MAX_TEXT_BYTES)
            return fail(error, ERROR_INPUT, "%s:%zu: the line is longer than %d bytes", name,
                        file->n_lines + 1, WIRE_MAX_TEXT_BYTES);
        ARENA_APPEND(arena, file, lines, arena_strdup(arena, *line));
    }
    return TRUE;
}

static gboolean read_files(Arena *arena, const Node *entry, const SpecText *given,
                           Pb__Kernel *kernel, GError **error)
{
    const Node *source = node_member(entry, "source"), *names = node_member(entry, "file");
    if (!source && !names)
        return node_fail(entry, error, "a kernel needs a file, or its source");
    if (source && !node_expect(source, NODE_SCALAR, "source", error))
        return FALSE;
    if (source && !add_file(arena, kernel, "source", source->text, error))
        return node_blame(source, error);
    if (!names)
        return TRUE;
    const Node **name = node_scalars(arena, names, "file", error);
    if (!name)
        return FALSE;
    for (; *name; name++) {
        const char *text = spec_text_find_file(given, (*name)->text);
        if (!text)
            return node_fail(*name, error,
                             "%.200s did not come with the spec; submit it with "
                             "gpufarm, or put its text under source",
                             (*name)->text);
        if (!add_file(arena, kernel, (*name)->text, text, error))
            return node_blame(*name, error);
    }
    return TRUE;
}

static gboolean read_options(Arena *arena, const Node *options, Pb__Kernel *kernel, GError **error)
{
    const Node **option = node_scalars(arena, options, "options", error);
    if (!option)
        return FALSE;
    for (; *option; option++) {
        if (!node_check(*option, "options", kernel_check_option, error))
            return FALSE;
        ARENA_APPEND(arena, kernel, options, (char *)(*option)->text);
    }
    return TRUE;
}

gboolean kernel_source_read(Arena *arena, const Node *entry, const SpecText *given,
                            Pb__Kernel *kernel, GError **error)
{
    const Node *options = node_member(entry, "options");
    if (!read_files(arena, entry, given, kernel, error))
        return FALSE;
    return !options || read_options(arena, options, kernel, error);
}
