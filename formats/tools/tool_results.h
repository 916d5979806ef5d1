/* What a reader has found in another tool's file. Such a file has no device UUID and seldom a time,
 * so those come from its Source. Runs and results are given as the JSON of proto/record.proto, and
 * a run's id is a hash of that JSON: a change to it makes a known file look new. */
#pragma once

#include "base/arena.h"
#include "base/json.h"
#include "formats/reader.h"

struct ToolResults {
    const Source *source;
    gsize line; /* where the reader is; 0 in a file that is not read by lines */
    Arena *arena;
    GArray *entries;
    GPtrArray *unidentified; /* the runs on devices with a made-up name */
    gint64 time_us;          /* the Source's, unless the reader finds one */
    GArray *gathered;        /* the points that more may be added to */
    GHashTable *places;      /* of those, by their run and point */
    GHashTable *cards;       /* for a run on a host, an array of the runs on its cards */
};

ToolResults *tool_results_new(const Source *source);
void tool_results_free(ToolResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ToolResults, tool_results_free)

/* Fails if --device is given, but not once for each of the file's `count` GPUs. */
gboolean tool_results_check_gpu_count(const ToolResults *results, gsize count, GError **error);

/* The run on the file's device number `position`. `host`, and the device's model and UUID,
 * may be absent. */
Pb__Run *tool_results_add_run(ToolResults *results, gsize position, const char *host,
                              json_t *stolen_device, GError **error);
/* The run on the host's own device. `made_of` is its cards' model, or NULL for the Source's. */
Pb__Run *tool_results_add_host(ToolResults *results, const char *host, const char *made_of,
                               GError **error);
/* Says that the card of a run took part in all the figures of a run on its host. */
void tool_results_name_card(ToolResults *results, const Pb__Run *on_host, Pb__Run *on_card);
/* Adds the time, and the status "measured" if there is none. */
gboolean tool_results_add(ToolResults *results, Pb__Run *run, json_t *stolen_result,
                          GError **error);
/* The same for a file in which a point may come in parts, or several times. A figure is the median
 * of what comes for it, and a point that fails once has failed. Errors come when it is visited. */
void tool_results_gather(ToolResults *results, Pb__Run *run, json_t *stolen_result);
void tool_results_gather_between(ToolResults *results, Pb__Run *run, const Pb__Run *peer,
                                 json_t *stolen_result);
/* Says that the figure added last is between its own card and that of `peer`. */
void tool_results_name_peer(ToolResults *results, const Pb__Run *peer);

gboolean tool_results_visit(ToolResults *results, ResultVisitor visit, gpointer data,
                            GError **error);

/* Of the benchmark TOOL.TEST. `version` and `stolen_params` may be NULL. */
json_t *result_json(const char *tool, const char *test, const char *version, json_t *stolen_params);
void result_add_figure(json_t *result, const char *metric, const char *unit, const char *better,
                       double value);
/* "failed" or "unsupported". It takes the figures away. */
void result_set_status(json_t *result, const char *status, const char *reason);

json_t *figure_json(const char *metric, const char *unit, const char *better, double value);
/* A finite number from JSON text or a JSON number. NULL for anything else. */
json_t *number_json(const json_t *value);
