/* A row of farm.blocks, as a verdict or a listing reads it. Migration 016 describes the table. */
#pragma once

#include "coordinator/db/rows.h"
#include "record/observation_pool.h"

enum {
    LAYOUT_SLOTS = 63,
    /* A block's ids lie closer together than this. The queries that look for an id rely on it. */
    BLOCK_ID_SPAN = 16384,
    NUMBERS_A_FIGURE = 3,
    TELEMETRY_A_RESULT = 4,
};

static inline guint64 slot_bit(int slot)
{
    return G_GUINT64_CONSTANT(1) << slot;
}

typedef struct {
    guint64 slots; /* those that have a series */
    Series series[LAYOUT_SLOTS];
} Layout;

typedef struct {
    double value, low, high;
    guint16 id_step, flags;
    guint8 result;
} BlockFigure;

typedef struct {
    gint64 time_us;
    Telemetry telemetry;
} BlockResult;

typedef struct {
    gint64 last_id, run_id, layout_id;
    guint64 slots;
    guint64 wanted; /* those of its slots that were asked for */
    BlockFigure *figures;
    BlockResult *results;
    /* For the reader to fill in. */
    const Run *run;
    const Layout *layout;
} Block;

/* Into an array that frees them with g_free(). */
void blocks_read(DbRows *rows, ObservationPool *pool, GPtrArray *blocks);
/* For a walk through one slot of many blocks, which would otherwise wait for memory at each. */
void blocks_prefetch(const GPtrArray *blocks, guint index, int slot);
/* The figure in one of its slots. */
Observation block_observation(const Block *block, int slot);
/* Adds those in its wanted slots to an array of Observations. */
void block_append_figures(const Block *block, GArray *figures);

/* From the row at hand, to those of its figures that are in a table of Observations by id. */
void block_give_facts(DbRows *rows, GHashTable *figures, ObservationPool *pool);
