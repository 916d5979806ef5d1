/* From an entry's sweeps and constraints to its points. */
#pragma once

#include "spec/spec.h"

/* For all of one spec's entries. */
typedef struct PointReader PointReader;

/* `overrides` are the NAME=VALUES of --param. */
PointReader *point_reader_new(Arena *arena, const char *const *overrides, GError **error);
void point_reader_free(PointReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PointReader, point_reader_free)

/* Adds those that the experiment does not have yet. `params` is NULL for the defaults. */
gboolean points_read(PointReader *reader, Experiment *experiment, const Benchmark *benchmark,
                     const Node *entry, const Node *params, GError **error);

/* After the last entry: fails if --param named a parameter that none of them has. */
gboolean point_reader_finish(const PointReader *reader, GError **error);
