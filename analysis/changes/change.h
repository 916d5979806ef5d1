/* What happened to one series on one card. */
#pragma once

#include "analysis/changes/moves.h"
#include "analysis/role.h"
#include "analysis/verdict.h"

/* After `from_us`, and at `to_us` at the latest. */
typedef struct {
    gint64 from_us, to_us;
} TimeRange;

static inline gboolean ranges_meet(TimeRange a, TimeRange b)
{
    return a.from_us < b.to_us && b.from_us < a.to_us;
}

typedef enum {
    STANDS_ALONE,
    SUSPECT,       /* too large to pass, but it may be a spike; the next result will tell */
    NEEDS_COMPANY, /* a spike, unless much else on the card moved with it */
} Standing;

typedef struct {
    Series series;
    SeriesRole role;
    MoveKind kind;
    Verdict verdict;
    Standing standing;
    const Run *run;  /* one that is surely after it began */
    gint64 time_us;  /* of the first figure after it began, */
    Flags flags;     /* and that figure's */
    gint64 until_us; /* of the figure at which a drift ends */
    TimeRange when;  /* it began, or for a drift, went on */
    gsize results;   /* from its beginning to the newest */
    gsize points;    /* of the shorter of its levels, with a burst of runs as one */
    double before, after;
    double latest;    /* where the series is now */
    double newest;    /* its newest figure, */
    gint64 newest_us; /* and that one's time */
    double size;      /* on the series' scale */
    double p;         /* for this series alone */

    gboolean healed;
    gint64 healed_us; /* of the first figure that is back */
    TimeRange healing;

    gboolean blurred;    /* so small beside the noise that a step and a drift look alike */
    gboolean persists;   /* the series is now nearer to `after` than to `before` */
    gboolean may_be_end; /* of another event: it is a gain, or it gives one up */
    gboolean scatter_is_known;

    const char *cause;   /* what else changed at that moment */
    const char *rollout; /* the main cause, if people change that on many cards; or NULL */
} Change;
