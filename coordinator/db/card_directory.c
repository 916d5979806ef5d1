#include "coordinator/db/card_directory.h"

#include "base/arena.h"

typedef struct {
    Db *db;
    Arena *arena;
} Lookup;

static gboolean list_cards(const char *name, GArray *cards, gpointer data, GError **error)
{
    const Lookup *lookup = data;
    g_autoptr(DbRows) rows = db_select(lookup->db, "find_named_cards", DB_ARGS(name), error);
    while (rows && db_next(rows)) {
        KnownCard card = {arena_strdup(lookup->arena, db_text(rows, "device")),
                          arena_strdup(lookup->arena, db_text(rows, "host")),
                          arena_strdup(lookup->arena, db_text(rows, "pci")),
                          arena_strdup(lookup->arena, db_text(rows, "serial")),
                          db_integer(rows, "index"),
                          db_is_null(rows, "seen_us") ? G_MAXINT64 : db_integer(rows, "seen_us")};
        g_array_append_val(cards, card);
    }
    return rows != NULL;
}

gboolean farm_resolve_arguments(Db *db, Arguments *arguments, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    return card_names_resolve_arguments(&(CardDirectory){list_cards, &(Lookup){db, arena}},
                                        arguments, error);
}

gboolean farm_resolve_selector(Db *db, Selector *selector, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    return selector_resolve_names(selector, &(CardDirectory){list_cards, &(Lookup){db, arena}},
                                  error);
}
