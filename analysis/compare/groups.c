#include "analysis/compare/groups.h"

#include "analysis/role.h"
#include "analysis/select/nearest.h"
#include "analysis/verdict.h"
#include "base/compare.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_set.h"

#include <string.h>

enum { MAX_NAMES_LISTED = 12 };

typedef struct {
    const Grouping *grouping;
    GArray *groups;
    GHashTable *places; /* of the groups in that array, by name */
    /* Whether there are several models of one kind of device: in one group, and in all. */
    gboolean group_mixes_models, models_differ;
    const char *last_model[DEVICE_KINDS];
    gsize rows; /* that the comparison will have, at least */
} Census;

static const char *scope_of(const Grouping *grouping, const GroupSeries *series)
{
    return grouping->traits & OWN_BENCHMARKS ? series->series.point->benchmark
                                             : device_kind_name(series->kind);
}

gboolean group_should_have(const Group *group, const Grouping *grouping, const GroupSeries *series)
{
    /* A job that has lost all its GPUs must not pass on the figures of its hosts. */
    return grouping->traits & COMPLETE ||
           g_hash_table_contains(group->scopes, scope_of(grouping, series));
}

/* Jobs, tags and files may each hold another source of a user's kernel, and are compared for that
 * very reason. But of several sources in one group, none stands for it. */
static gboolean crosses_versions(const GroupSeries *family, gsize count, const Grouping *grouping)
{
    if (!grouping->dimension || !(grouping->traits & COMPLETE) ||
        !is_users_kernel(family->series.point->benchmark))
        return FALSE;
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < count; i++)
        g_hash_table_add(groups, (gpointer)family[i].group);
    return g_hash_table_size(groups) == count;
}

gsize family_count_comparable(const GroupSeries *family, gsize count, gsize start,
                              const Grouping *grouping)
{
    if (grouping->dimension == DIMENSION(version) || crosses_versions(family, count, grouping))
        return count;
    gsize end = start + 1;
    while (end < count && family[end].series.point->version == family[start].series.point->version)
        end++;
    return end - start;
}

static void group_clear(gpointer group)
{
    g_hash_table_unref(((Group *)group)->scopes);
}

static Group *group_named(Census *census, const char *name)
{
    gpointer place;
    if (!g_hash_table_lookup_extended(census->places, name, NULL, &place)) {
        place = GUINT_TO_POINTER(census->groups->len);
        g_hash_table_insert(census->places, (gpointer)name, place);
        g_array_append_vals(census->groups, &(Group){name, 0, G_MAXINT64, text_set_new()}, 1);
    }
    return &g_array_index(census->groups, Group, GPOINTER_TO_UINT(place));
}

static gboolean has_figures(const GroupSeries *series)
{
    for (gsize i = 0; i < series->devices->len; i++)
        if (device_at(series->devices, i)->runs > 0)
            return TRUE;
    return FALSE;
}

/* Returns whether it is another than before. */
static gboolean replace_model(const char **last, const char *model)
{
    gboolean differs = *last && *last != model;
    *last = model;
    return differs;
}

static void note_model(Census *census, Group *group, const GroupSeries *series)
{
    int kind = series->kind == ON_GPU;
    census->group_mixes_models |= replace_model(&group->last_model[kind], series->model);
    census->models_differ |= replace_model(&census->last_model[kind], series->model);
}

static void count_comparable(Census *census, const GroupSeries *comparable, gsize count)
{
    gsize measured = 0;
    for (gsize i = 0; i < count; i++)
        measured += has_figures(&comparable[i]);
    census->rows += measured;
    for (const GroupSeries *series = comparable; series < comparable + count; series++) {
        Group *group = group_named(census, series->group);
        group->shared_series += measured > 1 && has_figures(series);
        group->first_us = MIN(group->first_us, series->first_us);
        g_hash_table_add(group->scopes, (gpointer)scope_of(census->grouping, series));
        note_model(census, group, series);
    }
}

static gboolean count_family(const GroupSeries *family, gsize count, gpointer data, GError **error)
{
    Census *census = data;
    for (gsize done = 0, more; done < count; done += more) {
        more = family_count_comparable(family, count, done, census->grouping);
        count_comparable(census, family + done, more);
    }
    return check_row_count(census->rows, error);
}

static gboolean is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static int numbers_first(gconstpointer left, gconstpointer right)
{
    const char *a = ((const Group *)left)->name, *b = ((const Group *)right)->name;
    int order = COMPARE(is_number(b), is_number(a));
    if (!order && is_number(a))
        order = COMPARE(g_ascii_strtod(a, NULL), g_ascii_strtod(b, NULL));
    return order ? order : strcmp(a, b);
}

static gboolean fail_for_key(ObservationSource *source, const Grouping *grouping, GError **error)
{
    g_autofree char *pattern = g_strconcat(grouping->key, "=", NULL);
    const char *nearest;
    if (!find_nearest_value(source, grouping->dimension, (const char *[]){pattern, NULL}, &nearest,
                            error))
        return FALSE;
    g_autofree char *hint = nearest ? g_strdup_printf("; the nearest known is '%.*s'",
                                                      (int)strcspn(nearest, "="), nearest)
                                    : g_strdup("");
    return fail(error, ERROR_INPUT, "none of these figures has a %s '%.80s'%s",
                grouping->param ? "parameter" : grouping_name(grouping), grouping->key, hint);
}

static gboolean take_census(Census *census, ObservationSource *source, Selection selection,
                            GError **error)
{
    selection.is_census = TRUE;
    selection.with_oldest = (selection.grouping.traits & SUCCESSIVE) != 0;
    g_autoptr(Coverage) coverage = coverage_new(selection.filter, source->pool);
    if (!select_series(source, &selection, coverage, count_family, census, error))
        return FALSE;
    g_autoptr(GArray) left_out = coverage_left_out(coverage);
    gboolean some_ungrouped =
        left_out->len > 0 && g_array_index(left_out, LeftOut, 0).cause == LEFT_OUT_UNGROUPED;
    if (selection.grouping.key && census->groups->len == 0 && some_ungrouped)
        return fail_for_key(source, &selection.grouping, error);
    return TRUE;
}

/* Every file is a group, so that one with nothing in it does not pass a gate unseen. */
static gboolean find_file_groups(Census *census, ObservationSource *source, Selection *selection,
                                 GError **error)
{
    if (!source->files)
        return fail(error, ERROR_INPUT, "the grouping 'file' takes result files, and not a farm");
    for (guint i = 0; i < source->files->len; i++)
        group_named(census, source->files->pdata[i]);
    if (!take_census(census, source, *selection, error))
        return FALSE;
    if (census->models_differ && !census->group_mixes_models)
        selection->grouping.traits |= ACROSS_MODELS;
    return TRUE;
}

static gboolean find_groups(Census *census, ObservationSource *source, Selection *selection,
                            GError **error)
{
    if (selection->grouping.dimension == DIMENSION(file))
        return find_file_groups(census, source, selection, error);
    if (!selection->grouping.dimension) {
        group_named(census, pool_text(source->pool, BASELINE_PERIOD));
        group_named(census, pool_text(source->pool, CURRENT_PERIOD));
        return TRUE;
    }
    if (!take_census(census, source, *selection, error))
        return FALSE;
    g_array_sort(census->groups, numbers_first);
    return TRUE;
}

GArray *groups_find(ObservationSource *source, Selection *selection, GError **error)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    Census census = {&selection->grouping, groups, places};
    return find_groups(&census, source, selection, error) ? g_steal_pointer(&groups) : NULL;
}

/* Where groups follow each other in time, the oldest that can be compared with another. Elsewhere,
 * the one that has the most to compare. */
static gboolean suits_better(const Grouping *grouping, const Group *group, const Group *other)
{
    gboolean both_comparable = group->shared_series > 0 && other->shared_series > 0;
    if (grouping->traits & SUCCESSIVE && both_comparable && group->first_us != other->first_us)
        return group->first_us < other->first_us;
    if (group->shared_series != other->shared_series)
        return group->shared_series > other->shared_series;
    return strverscmp(group->name, other->name) < 0;
}

static const Group *default_baseline(const GArray *groups, const Grouping *grouping)
{
    const Group *best = &g_array_index(groups, Group, 0);
    if (!grouping->dimension || grouping->dimension == DIMENSION(file))
        return best;
    for (guint i = 1; i < groups->len; i++)
        if (suits_better(grouping, &g_array_index(groups, Group, i), best))
            best = &g_array_index(groups, Group, i);
    return best;
}

/* A parameter's groups are named in base units. */
static char *as_group_name(const Grouping *grouping, const char *text)
{
    gint64 bytes;
    if (grouping->param && quantity_parse(text, UNIT_BYTES, &bytes, NULL))
        return g_strdup_printf("%" G_GINT64_FORMAT, bytes);
    return g_strdup(text);
}

static char *list_names(const GArray *groups)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(groups->len, MAX_NAMES_LISTED); i++)
        g_string_append_printf(text, "%s'%s'", i ? ", " : "", g_array_index(groups, Group, i).name);
    if (groups->len > MAX_NAMES_LISTED)
        g_string_append_printf(text, " and %u more", groups->len - MAX_NAMES_LISTED);
    return g_string_free(text, FALSE);
}

const Group *groups_find_baseline(const GArray *groups, const Grouping *grouping,
                                  const char *wanted, GError **error)
{
    g_autofree char *pattern = as_group_name(grouping, wanted);
    const Group *found = NULL;
    gsize matches = 0;
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        if (g_str_equal(group->name, wanted))
            return group;
        if (text_matches(pattern, group->name)) {
            found = group;
            matches++;
        }
    }
    if (matches == 1)
        return found;
    g_autofree char *names = list_names(groups);
    fail(error, ERROR_INPUT, "the baseline '%.80s' should match one of %s, and matches %zu", wanted,
         names, matches);
    return NULL;
}

/* The user has put files and periods in order. A driver, a toolkit or a VBIOS came first if its
 * number says so too. The order of anything else is only that in which it was measured. */
static gboolean is_surely_first(const GArray *groups, const Grouping *grouping, const Group *first)
{
    const Dimension *by = grouping->dimension;
    if (groups->len == 1 || !by || by == DIMENSION(file))
        return TRUE;
    if (by != DIMENSION(driver) && by != DIMENSION(toolkit) && by != DIMENSION(vbios))
        return FALSE;
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        if (group->shared_series > 0 && g_ascii_isdigit(*group->name) &&
            strverscmp(group->name, first->name) < 0)
            return FALSE;
    }
    return TRUE;
}

const Group *groups_choose_baseline(const GArray *groups, const Grouping *grouping,
                                    gboolean for_gate, GError **error)
{
    const Group *chosen = default_baseline(groups, grouping);
    if (!for_gate || is_surely_first(groups, grouping, chosen))
        return chosen;
    g_autofree char *names = list_names(groups);
    fail(error, ERROR_INPUT, "a gate does not guess its baseline; give --baseline one of %s",
         names);
    return NULL;
}
