/* Writing an answer: the answer itself, what to do, the evidence, and how it was measured.
 *
 * Whatever would show a figure that is NAN is dropped, and its function returns FALSE. So a
 * question can be written as if all the data were there. */
#pragma once

#include "analysis/report/answer.h"

typedef enum {
    AS_COUNT,
    AS_NUMBER,
    AS_CYCLES,
    AS_NS,
    AS_US,
    AS_GBPS,
    AS_UPDATES,
    AS_BYTES,
    AS_SHARE,
    AS_SPEED, /* "1.13x faster", "3.1x slower" or "a tie" */
    AS_RATIO, /* the same for a table, where a tie reads "1.02x, a tie" */
} Notation;

/* Whether a ratio of speeds is more than a tie. Neither holds for NAN. */
gboolean is_faster(Amount ratio);
gboolean is_slower(Amount ratio);

const char *show(Answer *answer, Amount amount, Notation notation);
/* "1 stage", "4 stages". */
const char *show_count(Answer *answer, Amount count, const char *noun);
/* "1.13x faster than", "3.1x slower than" or "tied with". */
const char *speed(Answer *answer, Amount ratio);
/* One of the three, by a ratio of speeds. */
const char *by_speed(Answer *answer, Amount ratio, const char *faster, const char *tied,
                     const char *slower);
/* `yes` if a is less than b. */
const char *if_below(Answer *answer, double a, double b, const char *yes, const char *no);

gboolean add_sentence(Answer *answer, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean add_advice(Answer *answer, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean add_method(Answer *answer, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean add_row(Answer *answer, Amount amount, Notation notation, const char *label, ...)
    G_GNUC_PRINTF(4, 5);
/* A row that matters to portable code. `noun` fits "... is 1 on this card and 2 on that". */
void add_key_row(Answer *answer, Amount amount, Notation notation, const char *label,
                 const char *noun);
/* The same for an amount that is only known to lie in a bracket. */
void add_rough_row(Answer *answer, Amount amount, Notation notation, Bracket bracket,
                   const char *label, const char *noun);
/* The topic fits "They differ on ...". A verdict has no figure in it that varies between healthy
 * cards of one model. */
void conclude(Answer *answer, const char *topic, const char *verdict);
/* The verdict is "faster", "a tie" or "slower". */
void conclude_speed(Answer *answer, const char *topic, Amount ratio);
