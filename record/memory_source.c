#include "record/memory_source.h"

#include "base/error.h"
#include "base/wire.h"
#include "record/repeat.h"

#include <math.h>
#include <string.h>

/* What tells an observation from all others. A figure's is the same in any run. */
typedef struct {
    gconstpointer owner; /* a figure's device, or else the run */
    const Point *point;
    const char *metric; /* NULL for a result without figures */
    gint64 time_us;
} Identity;

typedef struct {
    ObservationSource source;
    GArray *observations;
    const char *file;
    guint file_start; /* the index of its first observation */
    gint64 differing;
    GHashTable *runs;     /* by UUID */
    GArray *expected;     /* of FleetCards */
    GHashTable *readings; /* of each Run */
    GHashTable *kernels;  /* packed, by hash */
    GHashTable *known;    /* the index of the observation with each Identity */
    /* The Metric that each series began with, under an Identity of its point and name alone. */
    GHashTable *series;
} MemorySource;

static guint identity_hash(gconstpointer data)
{
    const Identity *identity = data;
    guint hash = g_direct_hash(identity->owner) * 31 + g_direct_hash(identity->point);
    return (hash * 31 + g_direct_hash(identity->metric)) * 31 + g_int64_hash(&identity->time_us);
}

static gboolean identity_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Identity)) == 0;
}

const GArray *memory_source_observations(const ObservationSource *source)
{
    return ((const MemorySource *)source)->observations;
}

gint64 memory_source_differing(const ObservationSource *source)
{
    return ((const MemorySource *)source)->differing;
}

void memory_source_begin_file(ObservationSource *source, const char *name, gboolean apart)
{
    MemorySource *memory = (MemorySource *)source;
    memory->file = pool_text(source->pool, name);
    memory->differing = 0;
    memory->file_start = memory->observations->len;
    g_ptr_array_add(source->files, (gpointer)memory->file);
    if (apart) {
        g_hash_table_remove_all(memory->runs);
        g_hash_table_remove_all(memory->known);
    }
}

void memory_source_append(ObservationSource *source, const Observation *observation)
{
    GArray *observations = ((MemorySource *)source)->observations;
    g_array_append_vals(observations, observation, 1);
    g_array_index(observations, Observation, observations->len - 1).id = observations->len;
}

static void keep_readings(MemorySource *memory, const Run *run, const Pb__Run *message)
{
    ObservationPool *pool = memory->source.pool;
    Readings *kept = g_hash_table_lookup(memory->readings, run);
    if (!kept) {
        kept = g_new(Readings, 1);
        *kept = (Readings){pool_text(pool, device_pci(message->device))};
        if (message->readings)
            kept->start = pool_fields(pool, FIELDS_OF(message->readings, start));
        g_hash_table_insert(memory->readings, (gpointer)run, kept);
    }
    if (message->readings && kept->end.count == 0)
        kept->end = pool_fields(pool, FIELDS_OF(message->readings, end));
}

void memory_source_add_readings(ObservationSource *source, const Pb__Run *message)
{
    MemorySource *memory = (MemorySource *)source;
    g_autofree char *uuid = g_ascii_strdown(message->id, -1);
    const Run *run = g_hash_table_lookup(memory->runs, uuid);
    if (run)
        keep_readings(memory, run, message);
}

/* A run that is known stays as it first came. */
static const Run *find_run(MemorySource *memory, const Pb__Run *message, GError **error)
{
    const Pb__Device *device = message->device;
    g_autofree char *uuid = g_ascii_strdown(message->id, -1);
    const Run *run = g_hash_table_lookup(memory->runs, uuid);
    if (run && !g_str_equal(run->device, device->uuid)) {
        fail(error, ERROR_INPUT, "the run %s has come before, for another device", uuid);
        return NULL;
    }
    if (run)
        return run;
    g_autofree char *slot = slot_name(message->host, device_pci(device));
    g_autofree char *index =
        message->readings ? field_format(fields_find(FIELDS_OF(message->readings, start), "index"))
                          : NULL;
    run = pool_add_run(memory->source.pool, &(Run){
                                                .uuid = uuid,
                                                .device = device->uuid,
                                                .kind = device->kind,
                                                .model = device->model,
                                                .arch = device->arch,
                                                .host = message->host,
                                                .driver = device->driver,
                                                .toolkit = message->toolkit,
                                                .kernel_hash = message->kernel_hash,
                                                .gpufarm_version = message->gpufarm_version,
                                                .slot = slot,
                                                .index = index,
                                                .file = memory->file,
                                                .properties = FIELDS_OF(device, properties),
                                                .tags = FIELDS_OF(message, tags),
                                                .labels = FIELDS_OF(message, labels),
                                                .recorded = message->recorded,
                                                .excluded = message->excluded,
                                            });
    g_hash_table_insert(memory->runs, (gpointer)run->uuid, (gpointer)run);
    keep_readings(memory, run, message);
    if (message->kernel && run->kernel_hash)
        g_hash_table_insert(memory->kernels, (gpointer)run->kernel_hash,
                            wire_pack(&message->kernel->base));
    return run;
}

static const Metric *find_metric(MemorySource *memory, const Point *point, const Pb__Figure *figure,
                                 GError **error)
{
    ObservationPool *pool = memory->source.pool;
    Identity series = {.point = point, .metric = pool_text(pool, figure->metric)};
    const Metric *metric = g_hash_table_lookup(memory->series, &series);
    if (!metric) {
        metric = pool_metric(pool, point->benchmark,
                             &(Metric){figure->metric, figure->unit, (Better)figure->better});
        g_hash_table_insert(memory->series, g_memdup2(&series, sizeof series), (gpointer)metric);
    }
    if (g_str_equal(metric->unit, figure->unit))
        return metric;
    fail(error, ERROR_INPUT, "%s of %s came in '%s' before, and now in '%s'", metric->name,
         point->benchmark, metric->unit, figure->unit);
    return NULL;
}

static gboolean check_repeat(MemorySource *memory, const Observation *again, guint index,
                             GError **error)
{
    const Observation *first = &g_array_index(memory->observations, Observation, index);
    Repeat repeat = {again->point->benchmark,
                     again->metric->name,
                     again->value,
                     first->value,
                     .first_place = first->run->file,
                     .is_later_copy = first->run == again->run && index < memory->file_start};
    return repeat_check(&repeat, &memory->differing, error);
}

static gboolean add_once(MemorySource *memory, const Observation *observation, GError **error)
{
    Identity identity = {observation->run, observation->point, NULL, observation->time_us};
    if (observation->metric) {
        identity.owner = observation->run->device;
        identity.metric = observation->metric->name;
    }
    gpointer index;
    if (g_hash_table_lookup_extended(memory->known, &identity, NULL, &index))
        return !observation->metric ||
               check_repeat(memory, observation, GPOINTER_TO_UINT(index), error);
    g_hash_table_insert(memory->known, g_memdup2(&identity, sizeof identity),
                        GUINT_TO_POINTER(memory->observations->len));
    memory_source_append(&memory->source, observation);
    return TRUE;
}

static Telemetry telemetry_of(ObservationPool *pool, const Pb__Telemetry *message)
{
    if (!message)
        return (Telemetry){NAN, NAN, NAN};
    return (Telemetry){message->has_sm_clock_mhz ? (float)message->sm_clock_mhz : NAN,
                       message->has_memory_clock_mhz ? (float)message->memory_clock_mhz : NAN,
                       message->has_temperature_c ? (float)message->temperature_c : NAN,
                       pool_text(pool, message->throttle_reasons)};
}

gboolean memory_source_add(ObservationSource *source, const Pb__Run *run, const Pb__Result *result,
                           GError **error)
{
    MemorySource *memory = (MemorySource *)source;
    Point point = {result->benchmark, result->version, FIELDS_OF(result, params)};
    Observation observation = {
        .run = find_run(memory, run, error),
        .point = pool_point(source->pool, &point, NULL),
        .time_us = result->time_us,
        .status = (ResultStatus)result->status,
        .reason = result->n_figures ? NULL : pool_text(source->pool, result->reason),
        .telemetry = telemetry_of(source->pool, result->telemetry),
        .facts = pool_fields(source->pool, FIELDS_OF(result, facts)),
    };
    if (!observation.run)
        return FALSE;
    if (observation.status != MEASURED)
        return add_once(memory, &observation, error);
    for (gsize i = 0; i < result->n_figures; i++) {
        const Pb__Figure *figure = result->figures[i];
        observation.metric = find_metric(memory, observation.point, figure, error);
        observation.value = figure->value;
        observation.low = figure->has_low ? figure->low : NAN;
        observation.high = figure->has_high ? figure->high : NAN;
        observation.flags = flags_of_figure(figure);
        if (!observation.metric || !add_once(memory, &observation, error))
            return FALSE;
    }
    return TRUE;
}

static int points_compare(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    const Point *left = a, *right = b;
    int order = strcmp(left->benchmark, right->benchmark);
    return order ? order : fields_compare(left->params, right->params);
}

static gboolean read_points(ObservationSource *source, const PointQuery *query,
                            ObservationVisitor visit, gpointer data, GError **error)
{
    const GArray *all = memory_source_observations(source);
    g_autoptr(GTree) by_point =
        g_tree_new_full(points_compare, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < all->len; i++) {
        Observation *observation = &g_array_index(all, Observation, i);
        const Point *point = observation->point;
        if (!filter_passes(query->filter, observation, source->pool))
            continue;
        if (query->param)
            point = pool_point(source->pool, point, query->param);
        GPtrArray *together = g_tree_lookup(by_point, point);
        if (!together)
            g_tree_insert(by_point, (gpointer)point, together = g_ptr_array_new());
        g_ptr_array_add(together, observation);
    }
    for (GTreeNode *node = g_tree_node_first(by_point); node; node = g_tree_node_next(node)) {
        const GPtrArray *together = g_tree_node_value(node);
        for (guint i = 0; i < together->len; i++)
            if (!visit(together->pdata[i], data, error))
                return FALSE;
    }
    return TRUE;
}

static gboolean read_figures(ObservationSource *source, const FigureQuery *query,
                             ObservationVisitor visit, gpointer data, GError **error)
{
    const GArray *all = memory_source_observations(source);
    gint64 room = query->limit;
    for (gint64 i = query->after_id; i < MIN(all->len, query->last_id) && room > 0; i++) {
        const Observation *observation = &g_array_index(all, Observation, i);
        if (!observation->metric || !filter_passes(query->filter, observation, source->pool))
            continue;
        room--;
        if (!visit(observation, data, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_variety(ObservationSource *source, ObservationVisitor visit, gpointer data,
                             GError **error)
{
    FigureQuery everything = {&(Filter){.period = ALL_TIME}, 0, G_MAXINT64, G_MAXINT64};
    return read_figures(source, &everything, visit, data, error);
}

static Readings readings_of(const MemorySource *memory, const Run *run)
{
    const Readings *kept = g_hash_table_lookup(memory->readings, run);
    return kept ? *kept : (Readings){0};
}

static gboolean read_readings(ObservationSource *source, const GPtrArray *runs, Readings *readings,
                              GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < runs->len; i++)
        readings[i] = readings_of((MemorySource *)source, runs->pdata[i]);
    return TRUE;
}

void memory_source_expect(ObservationSource *source, FleetCard card)
{
    const char **texts[] = {&card.device,   &card.model,  &card.host,  &card.pci,
                            &card.obstacle, &card.reason, &card.serial};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = pool_text(source->pool, *texts[i]);
    g_array_append_val(((MemorySource *)source)->expected, card);
}

static gboolean read_fleet(ObservationSource *source, const Filter *filter G_GNUC_UNUSED,
                           GArray *cards, GError **error G_GNUC_UNUSED)
{
    const GArray *expected = ((MemorySource *)source)->expected;
    g_array_append_vals(cards, expected->data, expected->len);
    return TRUE;
}

static gboolean read_kernel(ObservationSource *source, const char *hash, Arena *arena,
                            const Pb__Kernel **kernel, GError **error)
{
    GBytes *packed = g_hash_table_lookup(((MemorySource *)source)->kernels, hash);
    *kernel = packed ? wire_decode(arena, &pb__kernel__descriptor, g_bytes_get_data(packed, NULL),
                                   g_bytes_get_size(packed), error)
                     : NULL;
    return *kernel || !packed;
}

static gboolean read_slot_cards(ObservationSource *source, const Run *run, GPtrArray *devices,
                                GError **error G_GNUC_UNUSED)
{
    GHashTableIter iter;
    gpointer value;
    g_hash_table_iter_init(&iter, ((MemorySource *)source)->runs);
    while (g_hash_table_iter_next(&iter, NULL, &value)) {
        const Run *other = value;
        if (other->slot == run->slot && other->device != run->device &&
            !g_ptr_array_find(devices, other->device, NULL))
            g_ptr_array_add(devices, (gpointer)other->device);
    }
    return TRUE;
}

static gboolean list_cards(const char *name G_GNUC_UNUSED, GArray *cards, gpointer source,
                           GError **error G_GNUC_UNUSED)
{
    const MemorySource *memory = source;
    g_autoptr(GHashTable) newest = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < memory->observations->len; i++) {
        Observation *one = &g_array_index(memory->observations, Observation, i);
        const Observation *known = g_hash_table_lookup(newest, one->run->device);
        if (!known || one->time_us > known->time_us)
            g_hash_table_insert(newest, (gpointer)one->run->device, one);
    }
    g_autoptr(GList) results = g_hash_table_get_values(newest);
    for (const GList *link = results; link; link = link->next) {
        const Observation *last = link->data;
        Readings readings = readings_of(memory, last->run);
        KnownCard card = {last->run->device,    last->run->host,
                          readings.pci,         field_string(fields_find(readings.start, "serial")),
                          run_index(last->run), last->time_us};
        g_array_append_val(cards, card);
    }
    return TRUE;
}

CardDirectory memory_source_directory(ObservationSource *source)
{
    return (CardDirectory){list_cards, source};
}

static void memory_source_free(ObservationSource *source)
{
    MemorySource *memory = (MemorySource *)source;
    g_array_unref(memory->observations);
    g_hash_table_unref(memory->runs);
    g_array_unref(memory->expected);
    g_hash_table_unref(memory->readings);
    g_hash_table_unref(memory->kernels);
    g_hash_table_unref(memory->known);
    g_hash_table_unref(memory->series);
    g_ptr_array_unref(source->files);
    pool_free(source->pool);
    g_free(memory);
}

ObservationSource *memory_source_new(void)
{
    static const SourceMethods METHODS = {read_points,
                                          read_figures,
                                          read_variety,
                                          .read_readings = read_readings,
                                          .read_fleet = read_fleet,
                                          .read_kernel = read_kernel,
                                          .read_slot_cards = read_slot_cards,
                                          .free = memory_source_free};
    MemorySource *memory = g_new(MemorySource, 1);
    *memory = (MemorySource){
        .source = {&METHODS, pool_new(), g_ptr_array_new()},
        .observations = g_array_new(FALSE, FALSE, sizeof(Observation)),
        .runs = g_hash_table_new(g_str_hash, g_str_equal),
        .expected = g_array_new(FALSE, FALSE, sizeof(FleetCard)),
        .readings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .kernels =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref),
        .known = g_hash_table_new_full(identity_hash, identity_equal, g_free, NULL),
        .series = g_hash_table_new_full(identity_hash, identity_equal, g_free, NULL),
    };
    return &memory->source;
}
