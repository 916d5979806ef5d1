#include "analysis/tune/single_choice.h"

#include <math.h>

typedef struct {
    double largest, sum;
} Losses;

/* By their points. A doubtful variant is left out, unless it has won. */
static GHashTable *index_variants(const Ranking *ranking)
{
    GHashTable *index = g_hash_table_new(NULL, NULL);
    const TunedVariant *winner = ranking->ranked->pdata[0];
    for (guint i = 0; i < ranking->ranked->len; i++) {
        TunedVariant *variant = ranking->ranked->pdata[i];
        if (!(variant->flags & ~winner->flags & FLAG_DOUBTFUL))
            g_hash_table_insert(index, (gpointer)variant->point, variant);
    }
    return index;
}

/* FALSE if a model lacks it. */
static gboolean add_up_losses(const GPtrArray *rankings, const GPtrArray *indexes,
                              const Point *point, Losses *losses)
{
    *losses = (Losses){0};
    for (guint m = 0; m < rankings->len; m++) {
        const TunedVariant *variant = g_hash_table_lookup(indexes->pdata[m], point);
        if (!variant)
            return FALSE;
        double loss = fabs(ranking_ratio(rankings->pdata[m], variant) - 1);
        losses->largest = MAX(losses->largest, loss);
        losses->sum += loss;
    }
    return TRUE;
}

SingleChoice *single_choice_new(GPtrArray *rankings)
{
    g_autoptr(GPtrArray) indexes =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint m = 0; m < rankings->len; m++)
        g_ptr_array_add(indexes, index_variants(rankings->pdata[m]));

    const GPtrArray *candidates = ((const Ranking *)rankings->pdata[0])->ranked;
    const Point *chosen = NULL;
    Losses least = {0};
    for (guint i = 0; i < candidates->len; i++) {
        const Point *point = ((const TunedVariant *)candidates->pdata[i])->point;
        Losses losses;
        if (!add_up_losses(rankings, indexes, point, &losses))
            continue;
        if (!chosen || losses.largest < least.largest ||
            (losses.largest == least.largest && losses.sum < least.sum)) {
            chosen = point;
            least = losses;
        }
    }

    SingleChoice *choice = g_new(SingleChoice, 1);
    *choice = (SingleChoice){rankings, chosen, g_ptr_array_new()};
    for (guint m = 0; chosen && m < rankings->len; m++)
        g_ptr_array_add(choice->variants, g_hash_table_lookup(indexes->pdata[m], chosen));
    return choice;
}

void single_choice_free(SingleChoice *choice)
{
    g_ptr_array_unref(choice->rankings);
    g_ptr_array_unref(choice->variants);
    g_free(choice);
}
