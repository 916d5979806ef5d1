/* A YAML document as a tree of text that remembers its lines, read within fixed limits. Scalars
 * stay text: what "64MiB" or "no" means depends on where it stands. */
#pragma once

#include "base/arena.h"
#include "base/units.h"

enum { YAML_MAX_BYTES = 1 * MiB, YAML_MAX_DEPTH = 16, YAML_MAX_NODES = 200000 };

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    const char *file;
    gsize line;
    const char *text; /* of a scalar; empty where the document says null */
    Node **items;     /* of a map: a key, its value, the next key, and so on */
    gsize n_items;
    gsize weight; /* the nodes in here, with aliases written out */
};

/* Refuses a map that repeats a key, in whatever letter case. */
Node *yaml_tree_read(Arena *arena, const char *file, const char *text, gsize size, GError **error);

/* Puts the node's place before the message of an error that is already set. Returns FALSE. */
gboolean node_blame(const Node *node, GError **error);
/* The same, with `what` the node is after its place. */
gboolean node_blame_in(const Node *node, const char *what, GError **error);

/* An ERROR_INPUT at the node's place. Returns FALSE. */
gboolean node_fail(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The value under a key, in any letter case. NULL if it has none, or is no map. */
const Node *node_member(const Node *map, const char *key);

/* Fails unless it is a scalar whose text passes `check`. */
gboolean node_check(const Node *node, const char *what, gboolean (*check)(const char *, GError **),
                    GError **error);

/* An empty scalar also passes as an empty list or map. `what` names the node in the error. */
gboolean node_expect(const Node *node, NodeKind kind, const char *what, GError **error);

/* Sets values[i] to the value under keys[i], or to NULL. Refuses any other key as an unknown
 * `key_noun`. */
gboolean node_read_map(const Node *map, const char *key_noun, const char *const *keys,
                       const Node **values, GError **error);

/* The scalars of a list, or the node itself if it is one scalar. NULL-terminated. */
const Node **node_scalars(Arena *arena, const Node *node, const char *what, GError **error);
/* Their texts with commas between, as a sweep is written. */
char *node_join_scalars(Arena *arena, const Node *node, const char *what, GError **error);

/* For a key with two values. A node that is NULL counts as the first. */
gboolean node_read_either(const Node *node, const char *what, const char *first, const char *second,
                          gboolean *is_second, GError **error);
