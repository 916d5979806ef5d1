#include "analysis/select/device_sample.h"

#include "analysis/select/rules.h"
#include "base/compare.h"
#include "base/text_set.h"

#include <string.h>

/* A figure that does not count stands for its device only if it has no other. */
static gboolean supersedes(const Observation *figure, const Observation *other)
{
    int order = COMPARE(figure_counts(figure), figure_counts(other));
    return order ? order > 0 : figure->time_us > other->time_us;
}

static gboolean keep_latest(const Observation *figure, gpointer by_device,
                            GError **error G_GNUC_UNUSED)
{
    const Observation *known = g_hash_table_lookup(by_device, figure->run->device);
    if (figure->status == MEASURED && (!known || supersedes(figure, known)))
        g_hash_table_insert(by_device, (gpointer)figure->run->device,
                            g_memdup2(figure, sizeof *figure));
    return TRUE;
}

static int by_model_and_value(gconstpointer left, gconstpointer right)
{
    const Observation *a = left, *b = right;
    int order = strcmp(a->run->model, b->run->model);
    return order ? order : COMPARE(a->value, b->value);
}

GArray *devices_rank(ObservationSource *source, const Filter *filter, GError **error)
{
    g_autoptr(GHashTable) by_device = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    PointQuery query = {filter, DIMENSION(device), .newest = 1};
    if (!source->methods->read_points(source, &query, keep_latest, by_device, error))
        return NULL;
    g_autoptr(GPtrArray) latest = text_table_values(by_device);
    GArray *ranked = g_array_sized_new(FALSE, FALSE, sizeof(Observation), latest->len);
    for (guint i = 0; i < latest->len; i++)
        g_array_append_vals(ranked, latest->pdata[i], 1);
    g_array_sort(ranked, by_model_and_value);
    return ranked;
}

static const Run *run_at(const GArray *ranked, gsize place)
{
    return g_array_index(ranked, Observation, place).run;
}

/* Of the model whose devices begin at `start`. */
static gsize count_devices(const GArray *ranked, gsize start)
{
    gsize end = start + 1;
    while (end < ranked->len && run_at(ranked, end)->model == run_at(ranked, start)->model)
        end++;
    return end - start;
}

GStrv devices_sample(const GArray *ranked, gsize count)
{
    gsize models = 0;
    for (gsize start = 0; start < ranked->len; start += count_devices(ranked, start))
        models++;
    g_autoptr(GStrvBuilder) sample = g_strv_builder_new();
    for (gsize start = 0, devices; start < ranked->len; start += devices) {
        devices = count_devices(ranked, start);
        gsize share = MIN(MAX(count / MAX(models, 1), 2), devices);
        for (gsize i = 0; i < share; i++) {
            gsize place = i == 0 ? 0 : i * (devices - 1) / (share - 1);
            g_strv_builder_add(sample, run_at(ranked, start + place)->device);
        }
    }
    return g_strv_builder_end(sample);
}
