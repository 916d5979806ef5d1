/* How a job, or a local run, stands. */
#pragma once

#include "base/json.h"

#include <stdio.h>

#define JOB_COLUMNS                                                                                \
    "id name state submitted ended owner spread priority deadline expect answered task_count "     \
    "points measured unsupported failed missing tags"

/* "42 points measured, 3 unsupported", from an object with those counts. */
char *job_counts(const json_t *job);

/* Fails, and says how the job stands, unless it is done. */
gboolean job_check_done(const json_t *job, GError **error);
/* The same, but points that failed do not matter: only those without any result. */
gboolean job_check_whole(const json_t *job, GError **error);

/* From submitting to the end, or to now. */
char *job_duration(const json_t *job);

/* A line for each entry of `unmeasured`: status, benchmark, model, points, reason, example. */
void job_print_reasons(FILE *stream, const json_t *reasons);

/* Names the benchmarks that were left out for want of a device. */
void job_print_skipped(const json_t *benchmarks);
/* Those of a plan, and its notes. */
void job_print_omissions(const json_t *plan);
