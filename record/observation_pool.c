#include "record/observation_pool.h"

struct ObservationPool {
    Arena *arena;
    GStringChunk *texts;
    GHashTable *setups;  /* a set of the first Run with each */
    GHashTable *marks;   /* a set of the Fields that runs have as tags or labels */
    GHashTable *points;  /* a set */
    GHashTable *metrics; /* an array of them for each benchmark */
};

/* The hashes and tests below go by the addresses of text, which is the pool's by then. */

static guint setup_hash(gconstpointer data)
{
    const Run *run = data;
    return fields_hash(run->properties) ^ g_direct_hash(run->driver) ^
           g_direct_hash(run->kernel_hash);
}

static gboolean setup_equal(gconstpointer left, gconstpointer right)
{
    const Run *a = left, *b = right;
    gboolean same_software = a->driver == b->driver && a->toolkit == b->toolkit &&
                             a->kernel_hash == b->kernel_hash &&
                             a->gpufarm_version == b->gpufarm_version;
    return same_software && a->model == b->model &&
           fields_compare(a->properties, b->properties) == 0;
}

static guint marks_hash(gconstpointer marks)
{
    return fields_hash(*(const Fields *)marks);
}

static gboolean marks_equal(gconstpointer a, gconstpointer b)
{
    return fields_compare(*(const Fields *)a, *(const Fields *)b) == 0;
}

static guint point_hash(gconstpointer data)
{
    const Point *point = data;
    return fields_hash(point->params) ^ g_direct_hash(point->benchmark) ^
           g_direct_hash(point->version);
}

static gboolean point_equal(gconstpointer left, gconstpointer right)
{
    const Point *a = left, *b = right;
    return a->benchmark == b->benchmark && a->version == b->version &&
           fields_compare(a->params, b->params) == 0;
}

ObservationPool *pool_new(void)
{
    ObservationPool *pool = g_new(ObservationPool, 1);
    *pool = (ObservationPool){
        .arena = arena_new(),
        .texts = g_string_chunk_new(4096),
        .setups = g_hash_table_new(setup_hash, setup_equal),
        .marks = g_hash_table_new_full(marks_hash, marks_equal, g_free, NULL),
        .points = g_hash_table_new(point_hash, point_equal),
        .metrics = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    return pool;
}

void pool_free(ObservationPool *pool)
{
    g_hash_table_unref(pool->setups);
    g_hash_table_unref(pool->marks);
    g_hash_table_unref(pool->points);
    g_hash_table_unref(pool->metrics);
    g_string_chunk_free(pool->texts);
    arena_free(pool->arena);
    g_free(pool);
}

const char *pool_text(ObservationPool *pool, const char *text)
{
    return text ? g_string_chunk_insert_const(pool->texts, text) : NULL;
}

const char *pool_take_text(ObservationPool *pool, char *text)
{
    g_autofree char *taken = text;
    return pool_text(pool, taken);
}

Fields pool_fields(ObservationPool *pool, Fields fields)
{
    return fields.count ? fields_copy_sorted(pool->arena, fields, NULL) : fields;
}

/* Most runs have the same as many others. */
static Fields pool_marks(ObservationPool *pool, Fields marks)
{
    const Fields *known = g_hash_table_lookup(pool->marks, &marks);
    if (known)
        return *known;
    Fields own = pool_fields(pool, marks);
    g_hash_table_add(pool->marks, g_memdup2(&own, sizeof own));
    return own;
}

const Run *pool_add_run(ObservationPool *pool, const Run *run)
{
    Run *own = arena_alloc(pool->arena, sizeof *own);
    *own = *run;
    const char **texts[] = {&own->uuid, &own->device,   &own->model,       &own->arch,
                            &own->host, &own->driver,   &own->toolkit,     &own->job,
                            &own->file, &own->excluded, &own->kernel_hash, &own->gpufarm_version,
                            &own->slot, &own->index};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = pool_text(pool, *texts[i]);
    own->tags = pool_marks(pool, run->tags);
    own->labels = pool_marks(pool, run->labels);

    Fields sorted = own->properties = fields_sorted(run->properties, "pci");
    const Run *alike = g_hash_table_lookup(pool->setups, own);
    own->properties = alike ? alike->properties : pool_fields(pool, own->properties);
    own->setup = alike ? alike->setup : g_hash_table_size(pool->setups);
    if (!alike)
        g_hash_table_add(pool->setups, own);
    g_free(sorted.items);
    return own;
}

static GPtrArray *metrics_of(ObservationPool *pool, const char *benchmark)
{
    gpointer key = (gpointer)pool_text(pool, benchmark);
    if (!g_hash_table_contains(pool->metrics, key))
        g_hash_table_insert(pool->metrics, key, g_ptr_array_new());
    return g_hash_table_lookup(pool->metrics, key);
}

const Point *pool_point(ObservationPool *pool, const Point *point, const char *except)
{
    Point wanted = {pool_text(pool, point->benchmark), pool_text(pool, point->version),
                    fields_sorted(point->params, except), metrics_of(pool, point->benchmark)};
    Point *own = g_hash_table_lookup(pool->points, &wanted);
    if (!own) {
        own = arena_alloc(pool->arena, sizeof *own);
        *own = wanted;
        own->params = fields_copy_sorted(pool->arena, wanted.params, NULL);
        g_hash_table_add(pool->points, own);
    }
    g_free(wanted.params.items);
    return own;
}

const Metric *pool_metric(ObservationPool *pool, const char *benchmark, const Metric *metric)
{
    Metric wanted = {pool_text(pool, metric->name), pool_text(pool, metric->unit), metric->better};
    GPtrArray *known = metrics_of(pool, benchmark);
    for (guint i = 0; i < known->len; i++) {
        const Metric *own = known->pdata[i];
        if (own->name == wanted.name && own->unit == wanted.unit && own->better == wanted.better)
            return own;
    }
    Metric *own = arena_alloc(pool->arena, sizeof *own);
    *own = wanted;
    g_ptr_array_add(known, own);
    return own;
}
