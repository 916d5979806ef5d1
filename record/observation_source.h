/* Where observations come from: a farm's database, or files in memory. A source narrows them down
 * and decides nothing. Which ones count is for analysis/select/. */
#pragma once

#include "record/filter.h"

typedef struct ObservationSource ObservationSource;

/* The observation lasts only for the call; what it points to lasts as long as the source. */
typedef gboolean (*ObservationVisitor)(const Observation *observation, gpointer data,
                                       GError **error);

/* A visitor that gathers them in a GArray. */
static inline gboolean append_observation(const Observation *observation, gpointer array,
                                          GError **error G_GNUC_UNUSED)
{
    g_array_append_vals(array, observation, 1);
    return TRUE;
}

typedef struct {
    const Filter *filter;
    const Dimension *by; /* what the reader groups by; NULL for periods */
    const char *param;   /* with DIMENSION(param) */
    const char *key;     /* what dimension_value() takes with `by` */
    /* How many figures the reader will use of each series, device and group; 0 for all. A source
     * may then skip older ones that count. */
    gint64 newest;
    /* A census comes before the same query in full, and asks only which series each group has on
     * each model. So a source may skip devices too, but not a group's oldest figures if it wants
     * those. */
    gboolean is_census, with_oldest;
} PointQuery;

typedef struct {
    const Filter *filter;
    gint64 after_id, last_id;
    gint64 limit;
    gboolean in_order; /* of their ids; without it, any `limit` of them will do */
} FigureQuery;

/* What a run has that few questions need. */
typedef struct {
    const char *pci; /* NULL if unknown */
    Fields start, end;
} Readings;

/* A GPU that one of the farm's agents has, or had. */
typedef struct {
    const char *device, *model, *host, *pci;
    /* "drained", "offline", "missing", "occupied", "quarantined", "replaced" or NULL. Of a card
     * that was just measured here: "measured", "busy", "unusable", "hung" or "unfinished". */
    const char *obstacle;
    const char *reason; /* may be NULL; for a card that was replaced, its successor */
    const char *serial; /* NULL if unknown */
    gint64 index;       /* negative if unknown */
} FleetCard;

typedef struct {
    /* Figures, and results that have none. They come by benchmark and then by parameters, apart
     * from the query's `param`. */
    gboolean (*read_points)(ObservationSource *source, const PointQuery *query,
                            ObservationVisitor visit, gpointer data, GError **error);
    gboolean (*read_figures)(ObservationSource *source, const FigureQuery *query,
                             ObservationVisitor visit, gpointer data, GError **error);
    /* Enough runs and series to have every value of every dimension among them. A farm pairs them
     * at will. */
    gboolean (*read_variety)(ObservationSource *source, ObservationVisitor visit, gpointer data,
                             GError **error);
    /* For an array of figures. NULL if they come with them. */
    gboolean (*add_facts)(ObservationSource *source, GPtrArray *figures, GError **error);
    /* Fills in one for each of an array of Runs. */
    gboolean (*read_readings)(ObservationSource *source, const GPtrArray *runs, Readings *readings,
                              GError **error);
    /* Appends the FleetCards that the filter's conditions on devices and jobs let pass. */
    gboolean (*read_fleet)(ObservationSource *source, const Filter *filter, GArray *cards,
                           GError **error);
    /* Appends the UUID of each other card that has had a run in this run's slot. */
    gboolean (*read_slot_cards)(ObservationSource *source, const Run *run, GPtrArray *devices,
                                GError **error);

    /* These two are NULL for files. */
    /* Gives each of a table's jobs, by its number, its state; NULL if there is no such job. */
    gboolean (*read_job_states)(ObservationSource *source, GHashTable *jobs, GError **error);
    /* That of the name or, for NULL, the one in use. *text is NULL if there is none. */
    gboolean (*read_baseline)(ObservationSource *source, const char *name, char **text,
                              GError **error);

    /* A user's kernel by a Run's `kernel_hash`, in the arena. *kernel is NULL if it is not one. */
    gboolean (*read_kernel)(ObservationSource *source, const char *hash, Arena *arena,
                            const Pb__Kernel **kernel, GError **error);

    void (*free)(ObservationSource *source);
} SourceMethods;

struct ObservationSource {
    const SourceMethods *methods;
    /* Verdicts point into it too, so they last no longer than their source. */
    ObservationPool *pool;
    GPtrArray *files;           /* their names, in the order given; NULL for a farm */
    const char *given_baseline; /* the text of a file that came with the question, or NULL */
};

static inline gboolean source_add_facts(ObservationSource *source, GPtrArray *figures,
                                        GError **error)
{
    if (!source->methods->add_facts || figures->len == 0)
        return TRUE;
    return source->methods->add_facts(source, figures, error);
}

static inline void source_free(ObservationSource *source)
{
    source->methods->free(source);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ObservationSource, source_free)
