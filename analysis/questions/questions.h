/* The questions that can be asked of the record. Each reads its arguments, calls the analysis, and
 * writes the reply that docs/openapi.yaml describes. The coordinator asks them of the database, and
 * the command line of files. A reply may have frozen rows; see json_freeze(). */
#pragma once

#include "analysis/baseline/baseline.h"
#include "base/json.h"
#include "record/observation_source.h"

typedef json_t *Question(ObservationSource *source, const Arguments *arguments, GError **error);

Question answer_check, answer_compare, answer_outliers, answer_changes, answer_report,
    answer_series, answer_history, answer_results, answer_tune;

/* The `health` in a card's file, or null if there is nothing to judge. It takes `device`. */
Question answer_device_health;
extern const Option DEVICE_FILE_OPTIONS[];

/* These give a baseline's name and file: one that is kept, and one that is learnt now. */
Question answer_baseline, answer_learn;
json_t *baseline_to_reply(const Baseline *baseline);

/* What each takes beside FILTER_OPTIONS. */
extern const Option BASELINE_NAME_OPTIONS[], BASELINE_USE_OPTIONS[], CHECK_OPTIONS[],
    COMPARE_OPTIONS[], OUTLIERS_OPTIONS[], CHANGES_OPTIONS[], REPORT_OPTIONS[], TUNE_OPTIONS[],
    SERIES_OPTIONS[], HISTORY_OPTIONS[];

/* As answer_results(), up to the figure with that id. */
json_t *answer_results_up_to(ObservationSource *source, const Arguments *arguments, gint64 last_id,
                             GError **error);
