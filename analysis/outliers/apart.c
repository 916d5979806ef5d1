#include "analysis/outliers/apart.h"

#include "analysis/esd_test.h"
#include "analysis/outliers/ranking.h"
#include "base/compare.h"

#include <math.h>
#include <stdlib.h>

static const double MAX_P = 0.05;

static int best_first(const void *left, const void *right)
{
    const RankedCard *a = left, *b = right;
    int order = COMPARE(a->loss, b->loss);
    return order ? order : COMPARE(a->index, b->index);
}

/* Where no side is better, the cards that trail away from the many count as the worse. */
static int trailing_side(const CardSample *sample)
{
    if (sample->worse_side)
        return sample->worse_side;
    double mean = moments_of(sample->places, sample->count).mean;
    return mean >= median_of(sample->places, sample->count) ? 1 : -1;
}

static RankedCard *rank_cards(const CardSample *sample, int side)
{
    RankedCard *cards = g_new(RankedCard, sample->count);
    for (gsize i = 0; i < sample->count; i++) {
        double min_noise = MAX(MAX(sample->min_noise[i], sample->known), LEAST_NOISE);
        cards[i] = (RankedCard){i, side * sample->places[i], min_noise, .p = 1};
    }
    qsort(cards, sample->count, sizeof *cards, best_first);
    return cards;
}

/* How probable it is that the cards' noise is exponential, and not normal. */
static double one_sided_belief(Moments cards, double edge)
{
    double tail = cards.mean - edge, deviation = sqrt(cards.squares / cards.count);
    if (deviation < LEAST_NOISE)
        return 0;
    double log_odds_for_each = log(deviation * sqrt(2 * G_PI * G_E) / (tail * G_E));
    return 1 / (1 + exp(-cards.count * log_odds_for_each));
}

/* The least p for the card after the `better` ones, if those look like one-sided noise. */
static double one_sided_p(const CardRanking *ranking, Moments better, gsize count)
{
    if (ranking->known > 0 || !ranking->has_better_side)
        return 0;
    const RankedCard *cards = ranking->cards;
    gsize place = (gsize)better.count;
    return one_sided_belief(better, cards[0].loss) *
           one_sided_chance(better, cards, count - place - 1, cards[place].loss);
}

static int by_index(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const ExtremeValue *)a)->index, ((const ExtremeValue *)b)->index);
}

/* Among the best `count` cards. */
static void mark_extremes(CardRanking *ranking, gsize count, gboolean with_better)
{
    g_autofree double *losses = g_new(double, count), *min_noise = g_new(double, count);
    for (gsize i = 0; i < count; i++) {
        losses[i] = ranking->cards[i].loss;
        min_noise[i] = ranking->cards[i].min_noise;
    }
    g_autoptr(GArray) extremes = esd_test(losses, min_noise, count, MAX_P);
    g_array_sort(extremes, by_index);
    /* Bad cards look like a long tail to those beyond them, so each has the least p before it. */
    double least_p = 1;
    Moments better = {0};
    for (guint i = 0; i < extremes->len; i++) {
        ExtremeValue extreme = g_array_index(extremes, ExtremeValue, i);
        RankedCard *card = &ranking->cards[extreme.index];
        if (extreme.deviations < 0) {
            card->p = with_better ? MIN(card->p, extreme.p) : card->p;
            continue;
        }
        while ((gsize)better.count < extreme.index)
            better = moments_with(better, losses[(gsize)better.count]);
        least_p = MIN(least_p, MAX(extreme.p, one_sided_p(ranking, better, count)));
        card->p = MIN(card->p, MAX(least_p, extreme.p));
    }
}

static gboolean is_apart(const RankedCard *card)
{
    return card->is_gross || card->p <= MAX_P;
}

static Moments moments_of_healthy(const CardRanking *ranking)
{
    Moments healthy = {0};
    for (gsize i = 0; i < ranking->count; i++)
        if (!is_apart(&ranking->cards[i]))
            healthy = moments_with(healthy, ranking->cards[i].loss);
    return healthy;
}

GArray *find_apart(const CardSample *sample)
{
    int side = trailing_side(sample);
    g_autofree RankedCard *cards = rank_cards(sample, side);
    CardRanking ranking = {cards, sample->count, sample->known, side * sample->usual,
                           sample->worse_side != 0};
    gsize leaders = test_for_split(&ranking);
    /* Beside slow cards, a fast one is no news. */
    gboolean with_better = leaders == sample->count || !sample->worse_side;
    mark_extremes(&ranking, leaders, with_better);
    if (leaders < sample->count && leaders * 2 > sample->count)
        mark_extremes(&ranking, sample->count, FALSE);

    Moments healthy = moments_of_healthy(&ranking);
    double spread = sqrt(healthy.squares / MAX(healthy.count - 1, 1));
    GArray *found = g_array_new(FALSE, FALSE, sizeof(ApartCard));
    for (const RankedCard *card = cards; card < cards + sample->count; card++) {
        if (!is_apart(card))
            continue;
        double deviations = side * (card->loss - healthy.mean) / MAX(spread, card->min_noise);
        ApartCard apart = {card->index, side * healthy.mean, deviations, card->p, card->is_gross};
        g_array_append_val(found, apart);
    }
    return found;
}
