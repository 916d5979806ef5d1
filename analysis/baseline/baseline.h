/* What healthy cards reach, and how they scatter. proto/baseline.proto has the parts. */
#pragma once

#include "proto/baseline.pb-c.h"
#include "record/observation_source.h"

#define SHIPPED_BASELINE "shipped"
#define BASELINE_FORMAT "gpufarm-baseline"
enum { BASELINE_VERSION = 1, BASELINE_MAX_BYTES = 16 * MiB };

typedef struct Baseline Baseline;
struct Baseline {
    Arena *arena;
    Pb__Baseline *content;
    GHashTable *lines; /* an array of ModelLines for each benchmark */
    Baseline *behind;  /* answers for what this one lacks; may be NULL */
};

typedef struct {
    const Pb__BaselineModel *model; /* NULL for a line that is about any */
    const Pb__BaselineLine *line;
} ModelLine;

/* Takes over the arena, which holds the content. */
Baseline *baseline_new(Arena *arena, Pb__Baseline *content);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* Of the recorded cards. */
Baseline *baseline_shipped(void);
/* The one that came with the question, or else the one of that name. With no name it is the farm's,
 * with the shipped one behind it, or else the shipped one. */
Baseline *baseline_open(ObservationSource *source, const char *name, GError **error);

/* The ModelLines that may be about the series. */
const ModelLine *baseline_lines(const Baseline *baseline, Series series, gsize *count);
/* By its metric, unit and parameters, and whatever its version. */
gboolean line_fits(const Pb__BaselineLine *line, Series series);
gboolean line_fits_version(const Pb__BaselineLine *line, Series series);
/* Both of those, and it is that model's own line. */
gboolean model_line_fits(const ModelLine *entry, Series series, const char *model);
