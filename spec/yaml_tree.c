#include "spec/yaml_tree.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>
#include <yaml.h>

/* libyaml searches its table of %TAG directives anew for each one. */
enum { MAX_DIRECTIVES = 16 };

typedef struct {
    Arena *arena;
    const char *file;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    GHashTable *anchors;
    gsize weight;
} Reader;

gboolean node_blame(const Node *node, GError **error)
{
    return fail_in(error, "%s:%zu", node->file, node->line);
}

gboolean node_blame_in(const Node *node, const char *what, GError **error)
{
    fail_in(error, "%s", what);
    return node_blame(node, error);
}

gboolean node_fail(const Node *node, GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    fail(error, ERROR_INPUT, "%s", message);
    return node_blame(node, error);
}

const Node *node_member(const Node *map, const char *key)
{
    for (gsize i = 0; map->kind == NODE_MAP && i < map->n_items; i += 2)
        if (g_ascii_strcasecmp(map->items[i]->text, key) == 0)
            return map->items[i + 1];
    return NULL;
}

gboolean node_check(const Node *node, const char *what, gboolean (*check)(const char *, GError **),
                    GError **error)
{
    if (!node_expect(node, NODE_SCALAR, what, error))
        return FALSE;
    return check(node->text, error) || node_blame_in(node, what, error);
}

static gboolean next_event(Reader *reader, GError **error)
{
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return TRUE;

    gsize line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) /* which gives an offset in place of a line */
        line = text_line_at(reader->text, reader->text + parser->problem_offset);
    const char *hint = "";
    if (parser->error == YAML_READER_ERROR)
        hint = "; save the file as UTF-8";
    else if (parser->context && strstr(parser->context, "alias"))
        hint = "; a pattern that starts with * needs quotes";
    else if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        hint = "; indent with spaces, not tabs";
    else if (strstr(parser->problem, "invalid Unicode"))
        hint = "; write the character itself, not a pair of \\u escapes";
    return fail(error, ERROR_INPUT, "%s:%zu: not valid YAML: %s%s", reader->file, line,
                parser->problem, hint);
}

static gboolean add_weight(Reader *reader, const Node *place, gsize weight, GError **error)
{
    reader->weight += weight;
    if (reader->weight <= YAML_MAX_NODES)
        return TRUE;
    fail(error, ERROR_TOO_LARGE, "more than %d values, counting each alias in full",
         YAML_MAX_NODES);
    return node_blame(place, error);
}

static gboolean check_keys(const Node *map, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gsize i = 0; i < map->n_items; i += 2) {
        Node *key = map->items[i];
        if (!node_expect(key, NODE_SCALAR, "a key", error))
            return FALSE;
        char *folded = g_ascii_strdown(key->text, -1);
        const Node *first = g_hash_table_lookup(seen, folded);
        g_hash_table_insert(seen, folded, key);
        if (first)
            return node_fail(key, error, "the key '%.80s' is repeated; it first stands on line %zu",
                             key->text, first->line);
    }
    return TRUE;
}

static Node *read_node(Reader *reader, int depth, GError **error);

static gboolean read_items(Reader *reader, Node *node, int depth, GError **error)
{
    if (depth >= YAML_MAX_DEPTH) {
        fail(error, ERROR_TOO_LARGE, "nested more than %d levels deep", YAML_MAX_DEPTH);
        return node_blame(node, error);
    }
    while (next_event(reader, error)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return TRUE;
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return check_keys(node, error);
        Node *item = read_node(reader, depth + 1, error);
        if (!item)
            return FALSE;
        ARENA_APPEND(reader->arena, node, items, item);
    }
    return FALSE;
}

static gboolean read_scalar(Reader *reader, Node *node, GError **error)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length)
        return node_fail(node, error, "text may not hold a NUL");
    gboolean is_null = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                       (g_str_equal(text, "~") || g_ascii_strcasecmp(text, "null") == 0);
    node->text = g_strstrip(arena_strdup(reader->arena, is_null ? "" : text));
    /* Long text weighs more, or aliases of it could stand for gigabytes. */
    return add_weight(reader, node, strlen(text) / 16, error);
}

static Node *read_alias(Reader *reader, const Node *place, GError **error)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    Node *target = g_hash_table_lookup(reader->anchors, name);
    if (!target) {
        node_fail(place, error,
                  "no anchor '&%.80s' above; a pattern that starts with * needs quotes", name);
        return NULL;
    }
    return add_weight(reader, place, target->weight, error) ? target : NULL;
}

/* Reads the node that the current event starts. */
static Node *read_node(Reader *reader, int depth, GError **error)
{
    const yaml_event_t *event = &reader->event;
    Node *node = arena_alloc(reader->arena, sizeof *node);
    node->file = reader->file;
    node->line = event->start_mark.line + 1;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, node, error);

    const yaml_char_t *anchor = event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = NODE_LIST;
        anchor = event->data.sequence_start.anchor;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        node->kind = NODE_MAP;
        anchor = event->data.mapping_start.anchor;
    }
    char *name = anchor ? arena_strdup(reader->arena, (const char *)anchor) : NULL;
    gsize weight_before = reader->weight;
    if (!add_weight(reader, node, 1, error))
        return NULL;
    gboolean is_scalar = node->kind == NODE_SCALAR;
    if (is_scalar ? !read_scalar(reader, node, error) : !read_items(reader, node, depth, error))
        return NULL;
    node->weight = reader->weight - weight_before;
    /* The anchor is known only after its node ends, so that a node cannot contain itself. */
    if (name)
        g_hash_table_insert(reader->anchors, name, node);
    return node;
}

static gboolean is_empty(const Node *node)
{
    return node->kind == NODE_SCALAR && !*node->text;
}

static Node *read_only_document(Reader *reader, GError **error)
{
    Node *root = NULL;
    while (next_event(reader, error)) {
        if (reader->event.type == YAML_STREAM_END_EVENT) {
            if (!root)
                fail(error, ERROR_INPUT, "%s: the file is empty", reader->file);
            return root;
        }
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        Node *node = next_event(reader, error) ? read_node(reader, 0, error) : NULL;
        if (!node)
            return NULL;
        if (root && !is_empty(node)) {
            node_fail(node, error, "a second document starts here; a file holds one");
            return NULL;
        }
        root = is_empty(node) ? root : node;
    }
    return NULL;
}

static gboolean check_size(const char *file, const char *text, gsize size, GError **error)
{
    if (size > YAML_MAX_BYTES)
        return fail(error, ERROR_TOO_LARGE, "%s: larger than the limit of 1 MiB", file);
    gsize directives = 0;
    for (gsize i = 1; i < size; i++)
        directives += text[i] == '%' && (text[i - 1] == '\n' || text[i - 1] == '\r');
    return directives <= MAX_DIRECTIVES ||
           fail(error, ERROR_TOO_LARGE, "%s: more than %d %% directives", file, MAX_DIRECTIVES);
}

Node *yaml_tree_read(Arena *arena, const char *file, const char *text, gsize size, GError **error)
{
    if (!check_size(file, text, size, error))
        return NULL;
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.arena = arena, .file = file, .text = text, .anchors = anchors};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);
    Node *root = read_only_document(&reader, error);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

gboolean node_expect(const Node *node, NodeKind kind, const char *what, GError **error)
{
    static const char *const SHAPES[] = {"a single value", "a list", "keys with values"};
    if (node->kind == kind || is_empty(node))
        return TRUE;
    return node_fail(node, error, "%s should be %s, not %s", what, SHAPES[kind],
                     SHAPES[node->kind]);
}

gboolean node_read_map(const Node *map, const char *key_noun, const char *const *keys,
                       const Node **values, GError **error)
{
    for (gsize i = 0; keys[i]; i++)
        values[i] = NULL;
    for (gsize i = 0; i < map->n_items; i += 2) {
        int index = text_lookup(key_noun, map->items[i]->text, keys, error);
        if (index < 0)
            return node_blame(map->items[i], error);
        values[index] = map->items[i + 1];
    }
    return TRUE;
}

const Node **node_scalars(Arena *arena, const Node *node, const char *what, GError **error)
{
    gsize count = node->kind == NODE_LIST ? node->n_items : 1;
    const Node **scalars = arena_alloc(arena, (count + 1) * sizeof(Node *));
    for (gsize i = 0; i < count; i++) {
        scalars[i] = node->kind == NODE_LIST ? node->items[i] : node;
        if (!node_expect(scalars[i], NODE_SCALAR, what, error))
            return NULL;
        if (is_empty(scalars[i]))
            count = 0;
    }
    if (count > 0)
        return scalars;
    node_fail(node, error, "%s lacks a value", what);
    return NULL;
}

char *node_join_scalars(Arena *arena, const Node *node, const char *what, GError **error)
{
    const Node **scalars = node_scalars(arena, node, what, error);
    if (!scalars)
        return NULL;
    GString *text = g_string_new(NULL);
    for (gsize i = 0; scalars[i]; i++)
        g_string_append_printf(text, "%s%s", i ? "," : "", scalars[i]->text);
    return arena_adopt(arena, g_string_free(text, FALSE));
}

gboolean node_read_either(const Node *node, const char *what, const char *first, const char *second,
                          gboolean *is_second, GError **error)
{
    *is_second = FALSE;
    if (!node)
        return TRUE;
    if (!node_expect(node, NODE_SCALAR, what, error))
        return FALSE;
    *is_second = g_ascii_strcasecmp(node->text, second) == 0;
    return *is_second || g_ascii_strcasecmp(node->text, first) == 0 ||
           node_fail(node, error, "%s should be %s or %s", what, first, second);
}
