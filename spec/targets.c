#include "spec/targets.h"

#include "base/error.h"
#include "base/text.h"

const char *const SPREAD_NAMES[] = {"per-model", "each", "any", NULL};

static gboolean set_spread(Targets *targets, const char *text, GError **error)
{
    int index = text_lookup("spread", text, SPREAD_NAMES, error);
    targets->spread = MAX(index, 0);
    return index >= 0;
}

static gboolean set_unmatched(Targets *targets, const char *text, GError **error)
{
    enum { REFUSE, SKIP };
    int index = text_lookup("value", text, (const char *[]){"refuse", "skip", NULL}, error);
    targets->skip_unmatched = index == SKIP;
    return index >= 0;
}

static gboolean add_value(Targets *targets, const char *key, const char *text, GError **error)
{
    if (g_str_equal(key, "spread"))
        return set_spread(targets, text, error);
    if (g_str_equal(key, "unmatched"))
        return set_unmatched(targets, text, error);
    return selector_add(targets->selector, key, text, error);
}

static gboolean read_labels(Selector *selector, const Node *map, GError **error)
{
    if (!node_expect(map, NODE_MAP, "labels", error))
        return FALSE;
    for (gsize i = 0; i < map->n_items; i += 2) {
        if (!node_expect(map->items[i + 1], NODE_SCALAR, "a label", error))
            return FALSE;
        selector_add_label(selector, map->items[i]->text, map->items[i + 1]->text);
    }
    return TRUE;
}

static gboolean read_value(Targets *targets, Arena *arena, const char *key, const Node *node,
                           GError **error)
{
    if (g_str_equal(key, "labels"))
        return read_labels(targets->selector, node, error);
    gboolean takes_one = g_str_equal(key, "spread") || g_str_equal(key, "unmatched");
    if (takes_one && !node_expect(node, NODE_SCALAR, key, error))
        return FALSE;
    const Node **scalars = node_scalars(arena, node, key, error);
    if (!scalars)
        return FALSE;
    for (; *scalars; scalars++)
        if (!add_value(targets, key, (*scalars)->text, error))
            return node_blame(*scalars, error);
    return selector_check_hosts(targets->selector, error) || node_blame(node, error);
}

gboolean targets_read(Targets *targets, Arena *arena, const Node *map, GError **error)
{
    static const char *const KEYS[] = {"kind", "model",  "arch",   "host",      "device",
                                       "slot", "labels", "spread", "unmatched", NULL};
    const Node *values[G_N_ELEMENTS(KEYS)];
    if (!node_expect(map, NODE_MAP, "targets", error) ||
        !node_read_map(map, "key", KEYS, values, error))
        return FALSE;
    for (gsize i = 0; KEYS[i]; i++)
        if (values[i] && !read_value(targets, arena, KEYS[i], values[i], error))
            return FALSE;
    return TRUE;
}

gboolean targets_override(Targets *targets, const char *key, const char *const *texts,
                          GError **error)
{
    if (!g_str_equal(key, "spread"))
        return selector_override(targets->selector, key, texts, error);
    for (; *texts; texts++)
        if (!set_spread(targets, *texts, error))
            return fail_in(error, "--spread");
    return TRUE;
}
