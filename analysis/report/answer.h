/* What a question works with: one subject's figures, and what it has made of them. Whatever is
 * looked up is cited, and whatever is computed keeps its formula. A figure that was not measured is
 * NAN, and so is all that follows from it. */
#pragma once

#include "analysis/report/levels.h"
#include "analysis/report/subject.h"

#include <math.h>

/* A derived figure's benchmark, and its one parameter. */
typedef struct {
    const char *benchmark, *key, *value;
} Topic;
#define TOPIC(benchmark, key, value) ((Topic){benchmark, key, value})

typedef struct {
    Topic topic;
    Metric metric;
    double value;
} DerivedFigure;

/* The range that an amount may really have, such as between two steps of a sweep. */
typedef struct {
    double below, above;
} Bracket;

/* A conclusion, or a row of evidence, which alone has a value. */
typedef struct {
    const char *label, *text;
    double value;
    const char *noun; /* of a row that subjects are compared on, as a sentence names it */
    Bracket bracket;  /* zeros if the value is exact */
} Statement;

/* NULL if none has the label. */
const Statement *statement_find(const GArray *statements, const char *label);

typedef struct {
    const char *text, *formula; /* no text where a sentence only says that two are tied */
    gboolean quoted;            /* by the answer, the advice, or a comparison of subjects */
} Working;

typedef struct {
    const Subject *subject;
    GString *text, *advice, *method;
    GArray *conclusions, *evidence; /* of Statements */
    GPtrArray *cites;               /* Observations */
    GArray *workings;
    GArray *derived;    /* of DerivedFigures */
    GPtrArray *missing; /* the names of the benchmarks that would complete it */
    GStringChunk *kept; /* the text of all those */
    /* While it is being written. */
    Arena *arena;
    GHashTable *cite_names;
    guint workings_used;
    gboolean has_gap;
} Answer;

/* In the formula, `c0` is the first figure cited and `c0.warps` a parameter of it. */
typedef struct {
    double value;
    const char *formula;
} Amount;
#define NO_AMOUNT ((Amount){NAN, ""})

typedef void (*AskFunction)(Answer *answer);

Answer *answer_new(const Subject *subject, AskFunction ask);
void answer_free(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_free)

/* For each figure cited, whether a quoted working uses it. */
gboolean *answer_quoted_cites(const Answer *answer);

/* Looking up. `where` reads "loads=1 width=4", in base units, or "*" for all. */

typedef struct {
    const char *benchmark, *metric;
} SeriesName;

#define SERIES(benchmark, metric) ((SeriesName){benchmark, metric})

/* The figures that match, uncited. Lasts while the answer is written. NULL-terminated. */
const Observation **figures_where(Answer *answer, SeriesName series, const char *where, ...)
    G_GNUC_PRINTF(3, 4);
/* The highest that matches, uncited; NULL if none does. */
const Observation *highest_figure(Answer *answer, SeriesName series, const char *where, ...)
    G_GNUC_PRINTF(3, 4);
/* These two give NAN for NULL. */
Amount cite(Answer *answer, const Observation *figure);
Amount cite_param(Answer *answer, const Observation *figure, const char *name);
/* The highest that matches, cited. */
Amount measured(Answer *answer, SeriesName series, const char *where, ...) G_GNUC_PRINTF(3, 4);
/* The same, for a point of the suite `full`: without it, the reader is told to run that. */
Amount required(Answer *answer, SeriesName series, const char *where, ...) G_GNUC_PRINTF(3, 4);
/* Of a subject that another method has measured as a list by `level`. */
Amount measured_at_level(Answer *answer, const char *level, const char *metric);
void answer_needs(Answer *answer, const char *benchmark);

/* The largest value of a parameter among the figures that match; 0 if none does. */
double largest_param(Answer *answer, SeriesName series, const char *param, const char *where);

typedef struct {
    Amount x, y;
} Step;

/* Steps along one parameter, in rising order, with the highest value at each. Free it. */
GArray *sweep_along(Answer *answer, SeriesName series, const char *param, const char *where, ...)
    G_GNUC_PRINTF(4, 5);
/* Adds a step to a sweep, or raises the one that is there. */
void sweep_add(GArray *sweep, Step step);
/* The x at which a sweep first reaches `y`, between its steps in a straight line. */
Amount sweep_reaches(Answer *answer, const GArray *sweep, Amount y);
/* The last x that is no more than this one, and the next; 0 for one that there is not. */
Bracket sweep_bracket(const GArray *sweep, double x);
/* The step with the highest y; NAN if there is none. */
Step sweep_peak(const GArray *sweep);
/* Of the steps from x = `first` to `last`. */
Amount sweep_median(Answer *answer, const GArray *sweep, double first, double last);

Amount constant(Answer *answer, double value);
Amount quotient(Answer *answer, Amount a, Amount b);
Amount product(Answer *answer, Amount a, Amount b);
Amount sum(Answer *answer, Amount a, Amount b);
Amount difference(Answer *answer, Amount a, Amount b);
Amount rounded_up(Answer *answer, Amount a);
/* These two pass over one that is NAN. */
Amount higher(Amount a, Amount b);
Amount lower(Amount a, Amount b);

/* 0 if it has none of that name. */
double figure_param(const Observation *figure, const char *name);
/* NAN if it is unknown. */
double device_property(const Answer *answer, const char *name);
/* 90 for sm_90. */
int device_arch(const Answer *answer);

/* Lasts while the answer is written. */
const char *phrase(Answer *answer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Declares `text`, and sets it to the function's formatted arguments. */
#define FORMAT_ARGUMENTS(text, format)                                                             \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    g_autofree char *(text) = g_strdup_vprintf(format, args);                                      \
    va_end(args)

/* A figure that is worth keeping beside the sentences. */
void derive(Answer *answer, Topic topic, const char *metric, const char *unit, Better better,
            double value);
