/* What compare, outliers and changes share: the answer, what was left out of it, and the gate. */
#pragma once

#include "cli/output/listing.h"
#include "cli/output/rows.h"

#define DETAIL_OPTION                                                                              \
    OPTIONS({"detail", NULL, "List each series, and not only a line for each card"})

typedef struct {
    const char *path;
    Layout layout;
    /* What else the reader should know, on standard error. */
    void (*print_notes)(const json_t *reply, Format format);
    /* Comes before a table. It may be NULL. */
    void (*print_lead)(const json_t *reply);
    /* Of the reply's count of what was judged, without which no rows are no good news; or NULL. */
    const char *judged_key;
} VerdictView;

/* Fails with ERROR_GATE if a gate tripped, and ERROR_FAILED if it lacked the data to pass. */
gboolean verdict_fetch(const VerdictView *view, const Invocation *invocation, GError **error);

/* The same errors, for a reply's `gate`. */
gboolean verdict_check_gate(const json_t *gate, GError **error);

/* For a document: what matched nothing or was left out, and why the gate ended as it did. */
void verdict_add_notes(GPtrArray *notes, const json_t *reply);
void verdict_add_caveats(GPtrArray *notes, const json_t *reply);
void verdict_print_caveats(const json_t *reply);
void verdict_print_unmatched(const json_t *reply);

/* "gpu017 GPU 3", or with no index the host and the UUID. */
char *verdict_card(const json_t *row);
/* Adds a row's benchmark, parameters and metric to a line of a table. */
void verdict_set_series(Line *line, const json_t *row);
/* "1410 GB/s" */
char *verdict_figure(const json_t *row, const char *key);
/* "+6.2% worse", from `ratio` and `verdict`. */
char *verdict_size(const json_t *row);

/* A sentence that names the first few with verdict_card(), if there are any. */
void verdict_print_cards(const char *opening, const json_t *cards);
