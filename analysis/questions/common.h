/* The arguments and the parts of replies that several questions share. */
#pragma once

#include "analysis/baseline/baseline.h"
#include "analysis/gate.h"
#include "analysis/questions/questions.h"

#define STRICT_OPTION                                                                              \
    {                                                                                              \
        "strict", NULL, "Under a gate, exit 1 if anything is inconclusive", FORWARDED              \
    }

#define FAIL_ON_WORSE_OPTION                                                                       \
    {                                                                                              \
        "fail-on-worse", NULL, "The same, but only for a move for the worse", FORWARDED            \
    }
#define SCATTER_OPTION                                                                             \
    {                                                                                              \
        "scatter", "BASELINE", "Take each series' known scatter from this baseline", FORWARDED     \
    }

/* `wanted` tells whether the gate's own argument, `name`, asks for one. */
gboolean read_gate_mode(const Arguments *arguments, const char *name, gboolean wanted,
                        GateMode *mode, GError **error);
/* For the gates `fail_on_any` and `fail_on_worse`. */
gboolean read_fail_on(const Arguments *arguments, GateMode *mode, gboolean *only_worse,
                      GError **error);
/* The baseline that tells a verdict how each series scatters. */
Baseline *read_scatter(ObservationSource *source, const Arguments *arguments, GError **error);
/* The argument `runs`. Without it `usual`, or 0 for all if the question is about a period. */
gboolean read_runs(const Arguments *arguments, gboolean has_period, gint64 usual, gint64 *runs,
                   GError **error);

/* Rounded, or null if it is not finite. */
json_t *rounded_to_json(double value);
json_t *count_to_json(gsize count);
json_t *time_to_json(gint64 time_us);
json_t *params_to_json(Fields params);
json_t *flags_to_json(Flags flags);
json_t *verdict_to_json(Verdict verdict);
json_t *text_set_to_json(GHashTable *set);
json_t *cards_to_json(const GArray *cards);

/* Each adds members to a row or a reply. */
/* benchmark, version, params, metric, unit and better. */
void add_series(json_t *row, Series series);
/* device, host, index, pci, serial and model. */
void add_card(json_t *row, const Card *card);
/* left_out, tenants_unknown, and no_match if there is one. `grouping` may be NULL if nothing can be
 * ungrouped. */
void add_caveats(json_t *reply, const Caveats *caveats, const Grouping *grouping);
/* Those, and unmatched and gate. */
void add_caveats_and_gate(json_t *reply, const Caveats *caveats, const Grouping *grouping,
                          const Gate *gate);
