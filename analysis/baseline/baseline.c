#include "analysis/baseline/baseline.h"

#include "analysis/baseline/baseline_file.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"

extern const EmbeddedFile baseline_files[];

static void index_lines(Baseline *baseline, const Pb__BaselineModel *model,
                        Pb__BaselineLine *const *lines, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        GArray *together = g_hash_table_lookup(baseline->lines, lines[i]->benchmark);
        if (!together) {
            together = g_array_new(FALSE, FALSE, sizeof(ModelLine));
            g_hash_table_insert(baseline->lines, lines[i]->benchmark, together);
        }
        g_array_append_vals(together, &(ModelLine){model, lines[i]}, 1);
    }
}

Baseline *baseline_new(Arena *arena, Pb__Baseline *content)
{
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){
        arena, content,
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref)};
    for (gsize i = 0; i < content->n_models; i++) {
        const Pb__BaselineModel *model = content->models[i];
        index_lines(baseline, model, model->figures, model->n_figures);
        index_lines(baseline, model, model->scatter, model->n_scatter);
    }
    index_lines(baseline, NULL, content->scatter, content->n_scatter);
    return baseline;
}

void baseline_free(Baseline *baseline)
{
    g_clear_pointer(&baseline->behind, baseline_free);
    g_hash_table_unref(baseline->lines);
    arena_free(baseline->arena);
    g_free(baseline);
}

Baseline *baseline_shipped(void)
{
    return baseline_from_text(embedded_find(baseline_files, SHIPPED_BASELINE)->data, NULL);
}

Baseline *baseline_open(ObservationSource *source, const char *name, GError **error)
{
    if (source->given_baseline)
        return baseline_from_text(source->given_baseline, error);
    if (g_strcmp0(name, SHIPPED_BASELINE) == 0)
        return baseline_shipped();

    g_autofree char *text = NULL;
    if (source->methods->read_baseline &&
        !source->methods->read_baseline(source, name, &text, error))
        return NULL;
    if (name && !text) {
        fail(error, ERROR_INPUT, "there is no baseline '%.200s'; `gpufarm baseline list` has them",
             name);
        return NULL;
    }
    if (!text)
        return baseline_shipped();
    Baseline *baseline = baseline_from_text(text, error);
    if (baseline && !name)
        baseline->behind = baseline_shipped();
    return baseline;
}

const ModelLine *baseline_lines(const Baseline *baseline, Series series, gsize *count)
{
    const GArray *lines = g_hash_table_lookup(baseline->lines, series.point->benchmark);
    *count = lines ? lines->len : 0;
    return lines ? &g_array_index(lines, ModelLine, 0) : NULL;
}

gboolean line_fits(const Pb__BaselineLine *line, Series series)
{
    if (!g_str_equal(line->metric, series.metric->name))
        return FALSE;
    if (line->unit && !g_str_equal(line->unit, series.metric->unit))
        return FALSE;
    for (gsize i = 0; i < line->n_params; i++) {
        const Pb__Field *own = fields_find(series.point->params, line->params[i]->name);
        if (!own || field_compare_values(own, line->params[i]) != 0)
            return FALSE;
    }
    return TRUE;
}

gboolean line_fits_version(const Pb__BaselineLine *line, Series series)
{
    return !line->version || g_str_equal(line->version, series.point->version);
}

gboolean model_line_fits(const ModelLine *entry, Series series, const char *model)
{
    return entry->model && line_fits(entry->line, series) &&
           line_fits_version(entry->line, series) && text_matches(entry->model->model, model);
}
