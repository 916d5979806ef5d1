/* One series' cards from the best to the worst, and what the tests have found against each. */
#pragma once

#include "base/statistics.h"

/* Distances on a Scale: losses of about 5%, 10%, 25% and 40%. */
#define SMALL_LOSS 0.05
#define LARGE_LOSS 0.1
#define GROSS_LOSS 0.28
#define HUGE_LOSS 0.5

/* Keeps distances finite among figures that are all the same. */
#define LEAST_NOISE 0.001

typedef struct {
    gsize index;       /* in the caller's order */
    double loss;       /* its place on the scale, turned so that more is worse */
    double min_noise;  /* the deviation that it is allowed, however close together the rest are */
    double p;          /* that a healthy card lies so far out; 1 until a test says otherwise */
    gboolean is_gross; /* too far out to need a p */
} RankedCard;

typedef struct {
    RankedCard *cards;
    gsize count;
    double known; /* the deviation between healthy cards' figures, or 0 */
    double usual; /* the loss that healthy cards are known to have, or NAN */
    gboolean has_better_side;
} CardRanking;

static inline Moments moments_with(Moments moments, double value)
{
    Moments more = {moments.count + 1, moments.mean + (value - moments.mean) / (moments.count + 1)};
    more.squares = moments.squares + (value - moments.mean) * (value - more.mean);
    return more;
}

/* Marks the cards that lie apart from a group of better ones, whichever group is the larger.
 * Returns how many are in that group, which is all of them if there is no such split. */
gsize test_for_split(CardRanking *ranking);

/* How far `best` cards of `count` must lead the others, for the others to be at fault. */
double lead_needed(gsize best, gsize count);

/* Timings are never too short, but now and then too long. This is the chance of a `loss` if the
 * `best` cards are the near end of such one-sided noise, and `beyond` more are farther out. */
double one_sided_chance(Moments best, const RankedCard *cards, gsize beyond, double loss);
