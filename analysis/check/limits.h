/* Judges one figure: by a baseline's limits, and by what the card's hardware allows. */
#pragma once

#include "analysis/baseline/baseline.h"
#include "analysis/check/reasons.h"
#include "analysis/role.h"

typedef enum { NO_LIMITS, LIMITS_OF_BASELINE, LIMITS_OF_PINS, LIMITS_OF_PCIE } LimitSource;

/* A number that does not apply is NAN. */
typedef struct {
    LimitSource source;
    double expected, warn, fail;
} Limits;

/* Moves on to the first baseline that has figures for the model, and gives its entry; or NULL. */
const Pb__BaselineModel *baseline_model(const Baseline **baseline, const char *model);

/* FALSE if limits_for() has none for any card, which is so of most series. */
gboolean series_may_have_limits(const Baseline *baseline, Series series);
/* The strictest that apply. `library` is as figure_library() gives it. */
Limits limits_for(const Baseline *baseline, const Observation *figure, SeriesRole role,
                  gint64 library);

CardStatus limits_status(Limits limits, const Observation *figure);
/* Adds what is wrong with the figure, with its likely cause. `usual` is a baseline's. */
void judge_figure(const Observation *figure, Limits limits, Fields usual, GArray *reasons);
/* Other jobs may slow the host link, so that only warns, unless the link has trained down. */
Limits limits_on_shared_host(Limits limits, const Observation *figure);
