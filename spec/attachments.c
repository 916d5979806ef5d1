#include "spec/attachments.h"

#include "base/wire.h"
#include "spec/kernel_spec.h"
#include "spec/program_spec.h"

static gboolean name_matches(const Node *name, const char *pattern)
{
    return g_regex_match_simple(pattern, name->text, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0);
}

gboolean names_a_binary(const Node *name)
{
    return name_matches(name, "\\.(ptx|cubin)$");
}

static const Node **scalars_under(Arena *arena, const Node *map, const char *key)
{
    static const Node *NONE[] = {NULL};
    const Node *node = node_member(map, key);
    const Node **scalars = node ? node_scalars(arena, node, key, NULL) : NULL;
    return scalars ? scalars : NONE;
}

static void add_all(GPtrArray *names, const Node **scalars)
{
    for (; *scalars; scalars++)
        g_ptr_array_add(names, (gpointer)*scalars);
}

static void list_code(Arena *arena, const Node *map, NamedKind kind, GPtrArray *names)
{
    if (kind == NAMED_INCLUDE_FOLDER)
        add_all(names, scalars_under(arena, map, "include"));
    for (const Node **name = scalars_under(arena, map, "file"); *name; name++)
        if (kind == (names_a_binary(*name) ? NAMED_FILE : NAMED_SOURCE))
            g_ptr_array_add(names, (gpointer)*name);
}

/* At any depth, since arrays are named within args, and a check may hold another kernel. */
static void list_in_kernel(Arena *arena, const Node *node, NamedKind kind, GPtrArray *names)
{
    if (kind == NAMED_FILE && node->kind == NODE_SCALAR && name_matches(node, "^.+\\.npy$"))
        g_ptr_array_add(names, (gpointer)node);
    for (gsize i = 0; i < node->n_items; i++)
        list_in_kernel(arena, node->items[i], kind, names);
    if (!is_kernel_entry(node))
        return;
    const Node *check = node_member(node, "check");
    list_code(arena, node, kind, names);
    if (check && !is_kernel_entry(check))
        list_code(arena, check, kind, names);
}

static const Node *read_entries(Arena *arena, const SpecText *given)
{
    const Node *root =
        given->text ? yaml_tree_read(arena, given->source, g_bytes_get_data(given->text, NULL),
                                     g_bytes_get_size(given->text), NULL)
                    : NULL;
    return root ? node_member(root, "experiments") : NULL;
}

GArray *spec_list_sources(Arena *arena, const SpecText *given)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(SourceLists));
    const Node *entries = read_entries(arena, given);
    for (gsize i = 0; entries && i < entries->n_items; i++) {
        for (const Node *map = entries->items[i]; map; map = node_member(map, "check")) {
            SourceLists lists = {scalars_under(arena, map, "file"),
                                 scalars_under(arena, map, "include")};
            g_array_append_val(all, lists);
        }
    }
    return all;
}

GPtrArray *spec_list_named(Arena *arena, const SpecText *given, NamedKind kind)
{
    GPtrArray *names = g_ptr_array_new();
    const Node *entries = read_entries(arena, given);
    for (gsize i = 0; entries && i < entries->n_items; i++) {
        const Node *entry = entries->items[i];
        if (is_kernel_entry(entry))
            list_in_kernel(arena, entry, kind, names);
        else if (is_program_entry(entry) && kind == NAMED_FILE)
            add_all(names, scalars_under(arena, entry, "files"));
    }
    return names;
}

static char *name_in_folder(Arena *arena, const char *written)
{
    static const char FOLDER[] = "/folder/";
    g_autofree char *path = g_canonicalize_filename(written, FOLDER);
    if (g_str_equal(path, "/folder"))
        return ".";
    if (!g_path_is_absolute(written) && g_str_has_prefix(path, FOLDER))
        return arena_strdup(arena, path + sizeof FOLDER - 1);
    return arena_adopt(arena, g_path_get_basename(path));
}

Pb__Attachment *spec_attachment(Arena *arena, const SpecText *given, const Node *name,
                                GError **error)
{
    enum { HASH, SIZE, NAME, PART_COUNT };
    for (const char *const *argument = given->attachments; *argument; argument++) {
        g_auto(GStrv) parts = g_strsplit(*argument, ":", PART_COUNT);
        if (g_strv_length(parts) < PART_COUNT || !g_str_equal(parts[NAME], name->text))
            continue;
        Pb__Attachment *file = wire_new(arena, &pb__attachment__descriptor);
        file->name = name_in_folder(arena, name->text);
        file->sha256 = arena_strdup(arena, parts[HASH]);
        file->size = g_ascii_strtoll(parts[SIZE], NULL, 10);
        return file;
    }
    node_fail(name, error, "%.200s did not come with the spec; submit it with gpufarm", name->text);
    return NULL;
}
