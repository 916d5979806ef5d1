#include "analysis/card.h"

#include "base/compare.h"

static Card *card_new(const Run *run, const Readings *readings)
{
    Card *card = g_new(Card, 1);
    *card = (Card){
        .device = run->device,
        .model = run->model,
        .host = run->host,
        .pci = readings->pci,
        .serial = field_string(fields_find(readings->start, "serial")),
        .index = run_index(run),
        .start = readings->start,
        .end = readings->end,
    };
    return card;
}

GHashTable *cards_identify(ObservationSource *source, const GPtrArray *runs, GError **error)
{
    g_autoptr(GHashTable) cards = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++)
        if (g_hash_table_insert(cards, runs->pdata[i], NULL))
            g_ptr_array_add(distinct, runs->pdata[i]);

    g_autofree Readings *readings = g_new0(Readings, distinct->len);
    if (distinct->len > 0 && !source->methods->read_readings(source, distinct, readings, error))
        return NULL;
    for (guint i = 0; i < distinct->len; i++)
        g_hash_table_insert(cards, distinct->pdata[i], card_new(distinct->pdata[i], &readings[i]));
    return g_steal_pointer(&cards);
}

GArray *cards_list(ObservationSource *source, const GPtrArray *runs, GError **error)
{
    g_autoptr(GHashTable) cards = cards_identify(source, runs, error);
    if (!cards)
        return NULL;
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Card));
    for (guint i = 0; i < runs->len; i++)
        g_array_append_vals(list, g_hash_table_lookup(cards, runs->pdata[i]), 1);
    g_array_sort(list, (GCompareFunc)card_compare);
    return list;
}

int card_compare(const Card *a, const Card *b)
{
    int order = g_strcmp0(a->host, b->host);
    order = order ? order : COMPARE(a->index, b->index);
    order = order ? order : g_strcmp0(a->pci, b->pci);
    return order ? order : g_strcmp0(a->device, b->device);
}
