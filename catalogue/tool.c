#include "catalogue/tool.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/sweep.h"
#include "catalogue/user_kernel.h"

static const char *const CARD_PLACEHOLDERS[] = {"cards", "uuids", NULL};
static const Metric TOOL_METRICS[] = {{TOOL_METRIC, "count", NEITHER}, {0}};

gboolean tool_check_name(const char *name, GError **error)
{
    return text_check_form(name, "^\\w[\\w-]{0,63}$", "a name of up to 64 letters, digits, _ and -",
                           error);
}

static Param param_of(Arena *arena, const Pb__Tool__Param *declared)
{
    Param param = {declared->name, .defaults = declared->defaults, .min = declared->min,
                   .max = declared->max, .unit = declared->bytes ? UNIT_BYTES : UNIT_COUNT};
    const char **choices = arena_alloc(arena, (declared->n_choices + 1) * sizeof *choices);
    for (gsize i = 0; i < declared->n_choices; i++)
        choices[i] = declared->choices[i];
    param.choices = *choices ? choices : NULL;
    return param;
}

/* No value starts with a minus sign, so none can pass for an option. */
gboolean tool_check_param(const Pb__Tool__Param *param, GError **error)
{
    if (!kernel_check_name(param->name, error))
        return FALSE;
    if (g_strv_contains(CARD_PLACEHOLDERS, param->name))
        return fail(error, ERROR_INPUT,
                    "{%s} stands for the cards; give the parameter another name", param->name);
    for (gsize i = 0; i < param->n_choices; i++)
        if (!text_check_form(param->choices[i], "^[\\w/][\\w./:=+-]{0,199}$",
                             "a word of letters, digits and _./:=+- that starts with a letter, a "
                             "digit, _ or /",
                             error))
            return FALSE;
    if (param->min < 0 || param->min > param->max || param->max > TOOL_LARGEST_VALUE)
        return fail(error, ERROR_INPUT, "%s: its range should run upwards, between 0 and 2^53",
                    param->name);
    g_autoptr(Arena) arena = arena_new();
    Param swept = param_of(arena, param);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
    return sweep_parse(&swept, swept.defaults, values, error);
}

/* Doubled braces stand for single ones. */
static GRegex *placeholder_pattern(void)
{
    return g_regex_new("\\{(\\{\\w+\\})\\}|\\{(\\w+)\\}", 0, 0, NULL);
}

enum { LITERAL_GROUP = 1, NAME_GROUP };

gboolean tool_check_argument(const Pb__Tool *tool, const char *argument, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (gsize i = 0; i < tool->n_params; i++)
        g_ptr_array_add(known, tool->params[i]->name);
    for (gsize i = 0; i < G_N_ELEMENTS(CARD_PLACEHOLDERS); i++)
        g_ptr_array_add(known, (gpointer)CARD_PLACEHOLDERS[i]);
    g_autoptr(GRegex) pattern = placeholder_pattern();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, argument, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, NAME_GROUP);
        if (name && *name && !g_strv_contains((const char *const *)known->pdata, name))
            return fail(error, ERROR_INPUT,
                        "{%.80s} names no parameter; for the braces themselves, write {{%.80s}}",
                        name, name);
    }
    return TRUE;
}

Pb__Tool *tool_interface(Arena *arena, const Pb__Tool *tool)
{
    Pb__Tool *interface = wire_new(arena, &pb__tool__descriptor);
    interface->name = tool->name;
    interface->all_cards = tool->all_cards;
    interface->params = tool->params;
    interface->n_params = tool->n_params;
    return interface;
}

Benchmark *tool_benchmark(Arena *arena, const Pb__Tool *tool, GError **error)
{
    if (!tool_check_name(tool->name, error))
        return NULL;
    Param *params = arena_alloc(arena, (tool->n_params + 1) * sizeof *params);
    for (gsize i = 0; i < tool->n_params; i++) {
        if (!tool_check_param(tool->params[i], error))
            return NULL;
        params[i] = param_of(arena, tool->params[i]);
    }
    g_autofree char *hash = wire_hash(&tool_interface(arena, tool)->base);
    Benchmark *benchmark = arena_alloc(arena, sizeof *benchmark);
    *benchmark = (Benchmark){
        .name = arena_adopt(arena, g_strconcat(TOOL_PREFIX, tool->name, NULL)),
        .version = arena_adopt(arena, g_strndup(hash, HASHED_VERSION_DIGITS)),
        .kind = tool->all_cards ? ON_HOST : ON_GPU,
        .exclusive = tool->all_cards,
        .params = params,
        .metrics = TOOL_METRICS,
        .tool = tool,
    };
    return benchmark;
}

static gboolean append_value(const GMatchInfo *match, GString *argument, gpointer values)
{
    g_autofree char *literal = g_match_info_fetch(match, LITERAL_GROUP);
    g_autofree char *name = g_match_info_fetch(match, NAME_GROUP);
    g_string_append(argument, *literal ? literal : g_hash_table_lookup(values, name));
    return FALSE;
}

GStrv tool_command_line(const Pb__Tool *tool, Fields params, const char *const *card_uuids)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (gsize i = 0; i < params.count; i++)
        g_hash_table_insert(values, params.items[i]->name, field_format(params.items[i]));
    g_hash_table_insert(values, "cards", g_strdup_printf("%u", g_strv_length((GStrv)card_uuids)));
    g_hash_table_insert(values, "uuids", g_strjoinv(",", (GStrv)card_uuids));
    g_autoptr(GRegex) pattern = placeholder_pattern();
    GStrv argv = g_new0(char *, tool->n_command + 1);
    argv[0] = g_strdup(tool->command[0]);
    for (gsize i = 1; i < tool->n_command; i++)
        argv[i] =
            g_regex_replace_eval(pattern, tool->command[i], -1, 0, 0, append_value, values, NULL);
    return argv;
}
