/* One variant for all models, for code that cannot choose by the card. */
#pragma once

#include "analysis/tune/ranking.h"

typedef struct {
    GPtrArray *rankings; /* of one metric and size: one for each model that ranks any variant */
    const Point *point;  /* NULL if no variant is ranked in all of them */
    GPtrArray *variants; /* that point in each of them */
} SingleChoice;

/* The variant whose largest loss against a model's winner is the least. Takes over the array. */
SingleChoice *single_choice_new(GPtrArray *rankings);
void single_choice_free(SingleChoice *choice);
