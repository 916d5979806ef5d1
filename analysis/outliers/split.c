/* Finds a fleet's split into groups. A test of extremes cannot, since it takes the many for the
 * healthy. Here the best few are tried as the healthy ones, for every number of them. */
#include "analysis/baseline/scatter.h"
#include "analysis/outliers/ranking.h"

#include <math.h>

/* No fleet is so small that a larger p could count. */
static const double MAX_P = 0.005;
/* In deviations: a gap that parts two groups, and the distance of a card that is plainly apart. */
static const double CLEAR_GAP = 3, CLEAR_DISTANCE = 4;

double lead_needed(gsize best, gsize count)
{
    if (best >= 2 && best * 3 > count)
        return SMALL_LOSS;
    if (best >= 2 && best * 4 >= count)
        return LARGE_LOSS;
    return best * 64 >= count ? GROSS_LOSS : INFINITY;
}

double one_sided_chance(Moments best, const RankedCard *cards, gsize beyond, double loss)
{
    /* A few cards say little of how long the tail is, so usual ones make their number up. */
    static const double USUAL_TAIL = 0.01, ENOUGH_CARDS = 32;
    double edge = cards[0].loss, last = cards[(gsize)best.count - 1].loss;
    double total = best.count * (best.mean - edge) + (double)beyond * (last - edge);
    total = MAX(total, best.count * LEAST_NOISE);
    double own = pow(1 + (loss - edge) / total, 1 - best.count);
    double usual = MAX(ENOUGH_CARDS - best.count - (double)beyond, 0);
    double with_usual =
        pow(1 + (loss - edge) / (total + usual * USUAL_TAIL), 1 - best.count - usual);
    return MIN(own, with_usual);
}

/* The best cards, as the healthy ones. */
typedef struct {
    CardRanking *ranking;
    gsize count;
    Moments moments;
    double spread, gap; /* their deviation; the step from the last of them to the next card */
    double lead;        /* that they need */
} Leaders;

static void mark(RankedCard *card, double p, gboolean is_gross)
{
    if (p <= MAX_P || is_gross)
        card->p = MIN(card->p, p);
    card->is_gross |= is_gross;
}

/* Dixon's test: the chance that `count` cards crowd into `range`, beside such a gap. */
static double crowding_chance(double range, double gap, gsize count)
{
    range = MAX(range, 2 * LEAST_NOISE);
    return pow(range / (range + gap), (double)count - 1);
}

/* A t-test of the two groups, times the number of ways to part the cards so. */
static double parting_chance(const Leaders *leaders, Moments rest)
{
    Moments best = leaders->moments;
    double count = best.count + rest.count;
    double noise = MAX(sqrt((best.squares + rest.squares) / (count - 2)), LEAST_NOISE);
    double t = (rest.mean - best.mean) / (noise * sqrt(1 / best.count + 1 / rest.count));
    return exp(log(student_tail(t, count - 2)) +
               log_choices(leaders->ranking->count, leaders->count));
}

/* One group may be tight and the other not, as slow cards often differ among themselves. */
static double gap_chance(const Leaders *leaders)
{
    const RankedCard *cards = leaders->ranking->cards;
    gsize best = leaders->count, count = leaders->ranking->count;
    Moments rest = {0};
    for (gsize i = best; i < count; i++)
        rest = moments_with(rest, cards[i].loss);
    double best_range = cards[best - 1].loss - cards[0].loss;
    double rest_range = cards[count - 1].loss - cards[best].loss;
    double of_either = MIN(crowding_chance(best_range, leaders->gap, best),
                           crowding_chance(rest_range, leaders->gap, count - best));
    return MIN(2 * of_either, parting_chance(leaders, rest));
}

/* The more widely a fleet would have to scatter to have such a gap, the rarer it is, and the less
 * else it takes to believe in the gap: a chance of 1% for a 14% loss, and 25% for one of 35%. */
static gboolean is_gross_gap(double gap, double chance)
{
    static const double LEAST_GAP = 0.15, MOST_CHANCE = 0.25;
    return gap >= LEAST_GAP && chance <= MIN(3 * pow(gap, 3), MOST_CHANCE);
}

static void test_gap(const Leaders *leaders)
{
    CardRanking *ranking = leaders->ranking;
    RankedCard *next = &ranking->cards[leaders->count];
    if (leaders->gap < MAX(leaders->lead, CLEAR_GAP * next->min_noise))
        return;
    if (next->loss - leaders->moments.mean < CLEAR_DISTANCE * next->min_noise)
        return;
    double chance = gap_chance(leaders);
    gboolean is_gross = is_gross_gap(leaders->gap, chance);
    /* One-sided noise has wide gaps near its end. */
    gsize fewer = MIN(leaders->count, ranking->count - leaders->count);
    if (is_gross || fewer * 4 >= ranking->count)
        for (RankedCard *card = next; card < ranking->cards + ranking->count; card++)
            mark(card, chance, is_gross);
}

static gboolean has_known_gap(const Leaders *leaders)
{
    double known = leaders->ranking->known;
    return known > 0 &&
           leaders->gap >= MAX(CLEAR_GAP * MAX(known, leaders->spread), SMALL_LOSS / 2);
}

/* Of the card against the leaders; 1 unless it is plainly apart. */
static double distance_chance(const Leaders *leaders, const RankedCard *card)
{
    const CardRanking *ranking = leaders->ranking;
    double best = leaders->moments.count, spread = leaders->spread;
    /* Knowledge counts for less where the cards at hand belie it. */
    double agreement = ranking->known > 0 ? MIN(ranking->known / MAX(spread, LEAST_NOISE), 1) : 0;
    double freedom = best - 1 + KNOWN_SCATTER_FREEDOM * pow(agreement, 4);
    /* The best of a healthy fleet lie closer together than all of it does. */
    if (!has_known_gap(leaders))
        spread *= MAX(2, (double)ranking->count / best);
    double deviations = (card->loss - leaders->moments.mean) / MAX(spread, card->min_noise);
    if (freedom < 1 || deviations < CLEAR_DISTANCE)
        return 1;
    double p = student_tail(deviations / sqrt(1 + 1 / best), freedom);
    if (ranking->known > 0)
        return p;
    return MAX(p, one_sided_chance(leaders->moments, ranking->cards,
                                   ranking->count - leaders->count, card->loss));
}

/* Needs no gap, so it also finds cards that trail off from a tight group. */
static void test_distances(const Leaders *leaders)
{
    static const double HUGE_DISTANCE_CHANCE = 0.01;
    RankedCard *first = leaders->ranking->cards + leaders->count;
    RankedCard *worst = leaders->ranking->cards + leaders->ranking->count - 1;
    double centre = leaders->moments.mean;
    gboolean is_gross = worst->loss - centre >= HUGE_LOSS &&
                        distance_chance(leaders, worst) <= HUGE_DISTANCE_CHANCE;
    for (RankedCard *card = worst; card >= first && card->loss - centre >= leaders->lead; card--) {
        double p = distance_chance(leaders, card);
        if (p < 1)
            mark(card, p, is_gross && card->loss - centre >= LARGE_LOSS);
    }
}

/* Cards that reach just what healthy ones should are not too fast, however few they are. */
static double lead_of(const CardRanking *ranking, Moments best)
{
    gboolean is_usual = fabs(best.mean - ranking->usual) <= SMALL_LOSS / 2;
    return is_usual ? SMALL_LOSS : lead_needed((gsize)best.count, ranking->count);
}

gsize test_for_split(CardRanking *ranking)
{
    const RankedCard *cards = ranking->cards;
    gsize count = ranking->count, next_tried = 1;
    Moments moments = {0};
    for (gsize best = 1; best < count; best++) {
        moments = moments_with(moments, cards[best - 1].loss);
        double spread = sqrt(moments.squares / MAX(moments.count - 1, 1));
        Leaders leaders = {ranking,
                           best,
                           moments,
                           spread,
                           cards[best].loss - cards[best - 1].loss,
                           lead_of(ranking, moments)};
        if (!ranking->has_better_side && best * 2 <= count)
            continue;
        test_gap(&leaders);
        /* Among many cards, one leader more or less makes no difference. */
        if (best >= next_tried || has_known_gap(&leaders)) {
            test_distances(&leaders);
            next_tried = best + 1 + best / 8;
        }
    }
    gsize healthy = 0;
    while (healthy < count && cards[healthy].p > MAX_P && !cards[healthy].is_gross)
        healthy++;
    return healthy;
}
