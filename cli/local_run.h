/* What `gpufarm run` keeps of its results: the rows to print, counts, and the result file. */
#pragma once

#include "base/fields.h"
#include "cli/output/listing.h"
#include "record/observation_source.h"

typedef struct LocalRun LocalRun;

/* `path` may be NULL. Each run gets the tags, which must outlast it. */
LocalRun *local_run_new(gint64 points, Fields tags, const char *path, GError **error);
/* More points are to come, in runs with these tags. */
void local_run_extend(LocalRun *local, gint64 points, Fields tags);
void local_run_free(LocalRun *local);

void local_run_add(LocalRun *local, const Pb__Run *run, const Pb__Result *result);
/* The same for a result that settles no point of the spec's, and so is not counted. */
void local_run_add_derived(LocalRun *local, const Pb__Run *run, const Pb__Result *result);

/* The run again, now with the readings from its end. */
void local_run_add_readings(LocalRun *local, const Pb__Run *run);

/* How many devices the spec expects, or 0, and how many answered. */
void local_run_note_answers(LocalRun *local, gint64 expect, gint64 answered);

/* Takes the names of those that no device matches. */
void local_run_print_skipped(const GPtrArray *benchmarks);

ObservationSource *local_run_figures(const LocalRun *local);

/* Fails if a point has no result, or if too few devices answered. */
gboolean local_run_check_whole(const LocalRun *local, GError **error);
/* Closes the file, if there is one. */
gboolean local_run_close(LocalRun *local, GError **error);
/* Closes the file and prints it all. Fails if the file could not be written, if a point failed or
 * is missing, or if too few devices answered. */
gboolean local_run_conclude(LocalRun *local, Format format, GError **error);
