#include "analysis/verdict/side.h"

#include <math.h>
#include <string.h>

Side *side_new(json_t *series)
{
    Arena *arena = arena_new();
    Side *side = arena_alloc(arena, sizeof *side);
    *side = (Side){json_incref(series), g_ptr_array_new(), arena};
    return side;
}

void side_free(Side *side)
{
    json_decref(side->series);
    g_ptr_array_unref(side->cards);
    arena_free(side->arena);
}

Card *side_add_card(Side *side, const char *device, gsize runs)
{
    Card *card = arena_alloc(side->arena, sizeof *card + runs * sizeof(double));
    *card = (Card){device,   runs,      (double *)(card + 1),
                   INFINITY, -INFINITY, .readings = {NAN, NAN, NAN}};
    g_ptr_array_add(side->cards, card);
    return card;
}

static int by_device(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const Card *const *)a)->device, (*(const Card *const *)b)->device);
}

void side_sort(Side *side)
{
    g_ptr_array_sort(side->cards, by_device);
}

gsize cards_count(const Cards *cards)
{
    return cards ? cards->len : 0;
}

Cards *cards_measured(const Cards *cards)
{
    Cards *measured = g_ptr_array_sized_new(cards_count(cards));
    for (gsize i = 0; i < cards_count(cards); i++)
        if (card_at(cards, i)->runs > 0)
            g_ptr_array_add(measured, cards->pdata[i]);
    return measured;
}

gboolean card_is_missing(const Card *card)
{
    return card->runs == 0 && !g_str_equal(card->status, "unsupported");
}

const Card *cards_find_missing(const Cards *cards)
{
    for (gsize i = 0; i < cards_count(cards); i++)
        if (card_is_missing(card_at(cards, i)))
            return card_at(cards, i);
    return NULL;
}

json_t *flags_to_json(Flags flags)
{
    static const char *const NAMES[] = {"noisy", "throttled", "doubtful", "recorded"};
    json_t *names = json_array();
    for (gsize bit = 0; bit < G_N_ELEMENTS(NAMES); bit++)
        if (flags & 1U << bit)
            json_array_append_new(names, json_string(NAMES[bit]));
    return names;
}
