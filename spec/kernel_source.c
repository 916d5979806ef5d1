#include "spec/kernel_source.h"

#include "base/error.h"
#include "base/files.h"
#include "base/wire.h"
#include "catalogue/user_kernel.h"
#include "spec/attachments.h"

#include <string.h>

/* Drops a byte order mark and line ends, so that they do not change the kernel's hash. */
static gboolean add_file(Arena *arena, Pb__Kernel *kernel, const char *name, const char *text,
                         GError **error)
{
    Pb__Kernel__File *file = wire_new(arena, &pb__kernel__file__descriptor);
    file->name = arena_strdup(arena, name);
    ARENA_APPEND(arena, kernel, files, file);
    g_autofree char *copy = g_strdup(text);
    const char *body = g_strchomp(skip_byte_order_mark(copy));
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

static gboolean read_source(Arena *arena, const Node *source, Pb__Kernel *kernel, GError **error)
{
    if (!node_expect(source, NODE_SCALAR, "source", error))
        return FALSE;
    return add_file(arena, kernel, "source", source->text, error) || node_blame(source, error);
}

typedef struct {
    Arena *arena;
    const SpecText *given;
    Pb__Kernel *kernel;
} Reader;

static gboolean read_file(const Reader *reader, const Node *name, GError **error)
{
    if (names_a_binary(name)) {
        Pb__Attachment *binary = spec_attachment(reader->arena, reader->given, name, error);
        ARENA_APPEND(reader->arena, reader->kernel, binaries, binary);
        return binary != NULL;
    }
    const char *text = spec_text_find_file(reader->given, name->text);
    if (!text)
        return node_fail(name, error,
                         "%.200s did not come with the spec; submit it with gpufarm, or put its "
                         "text under source",
                         name->text);
    return add_file(reader->arena, reader->kernel, name->text, text, error) ||
           node_blame(name, error);
}

static gboolean read_include(const Reader *reader, const Node *name, GError **error)
{
    Pb__Attachment *folder = spec_attachment(reader->arena, reader->given, name, error);
    ARENA_APPEND(reader->arena, reader->kernel, includes, folder);
    return folder != NULL;
}

static gboolean read_option(const Reader *reader, const Node *option, GError **error)
{
    const char *text =
        g_str_equal(option->text, "--generate-line-info") ? "-lineinfo" : option->text;
    ARENA_APPEND(reader->arena, reader->kernel, options, (char *)text);
    return kernel_check_option(text, error) || node_blame_in(option, "options", error);
}

static gboolean read_each(const Reader *reader, const Node *entry, const char *key,
                          gboolean (*read)(const Reader *, const Node *, GError **), GError **error)
{
    const Node *list = node_member(entry, key);
    if (!list)
        return TRUE;
    const Node **item = node_scalars(reader->arena, list, key, error);
    while (item && *item && read(reader, *item, error))
        item++;
    return item && !*item;
}

gboolean kernel_source_read(Arena *arena, const Node *entry, const SpecText *given,
                            Pb__Kernel *kernel, GError **error)
{
    const Reader reader = {arena, given, kernel};
    const Node *source = node_member(entry, "source");
    if (!source && !node_member(entry, "file"))
        return node_fail(entry, error, "a kernel needs a file, or its source");
    if (source && !read_source(arena, source, kernel, error))
        return FALSE;
    if (!read_each(&reader, entry, "file", read_file, error))
        return FALSE;
    if (!read_each(&reader, entry, "include", read_include, error))
        return FALSE;
    return read_each(&reader, entry, "options", read_option, error);
}
