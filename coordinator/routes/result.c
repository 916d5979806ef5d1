/* The routes under /api/v1/results/: one figure, with all that is known of it and the command to
 * repeat it; its code; and the figures that are settled. */
#include "analysis/role.h"
#include "base/error.h"
#include "base/message_json.h"
#include "base/units.h"
#include "catalogue/code.h"
#include "catalogue/user_kernel.h"
#include "coordinator/db/code.h"
#include "coordinator/db/farm_source.h"
#include "coordinator/routes/replies.h"

static void append_word(GString *command, const char *word)
{
    gboolean is_plain = g_regex_match_simple("^[A-Za-z0-9_.,:=/+-]+\\z", word, 0, 0);
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", is_plain ? word : quoted);
}

static void append_param(GString *command, const Param *param, const Pb__Field *value)
{
    g_autoptr(GString) pair = g_string_new(NULL);
    g_string_printf(pair, "%s=", param->name);
    if (value->value_case == PB__FIELD__VALUE_INTEGER) {
        g_autofree char *quantity = quantity_format(value->integer, param->unit);
        g_string_append(pair, quantity);
    } else if (value->value_case == PB__FIELD__VALUE_REAL) {
        json_append_real(pair, value->real);
    } else {
        g_string_append(pair, value->text);
    }
    append_word(g_string_append(command, " --param"), pair->str);
}

/* NULL if the figure's parameters are not the benchmark's, as can be in an import. */
static char *command_for(DbRows *origin, const Benchmark *benchmark)
{
    g_autoptr(Arena) arena = arena_new();
    Fields params = db_fields(origin, "params", arena);
    gboolean in_fleet = db_boolean(origin, "in_fleet");
    g_autoptr(GString) command = g_string_new(in_fleet ? "gpufarm submit" : "gpufarm run");
    append_word(command, benchmark->name);
    gsize count = 0;
    for (const Param *param = benchmark->params; param->name; param++, count++) {
        const Pb__Field *value = fields_find(params, param->name);
        if (!value)
            return NULL;
        append_param(command, param, value);
    }
    append_word(g_string_append(command, " --device"), db_text(origin, "device"));
    if (in_fleet)
        g_string_append(command, " --wait");
    return count == params.count ? g_strdup(command->str) : NULL;
}

static char *remark_on(DbRows *origin, const Benchmark *benchmark, const char *command)
{
    if (is_derived(db_text(origin, "benchmark")))
        return g_strdup("It is derived from the other figures of its task.");
    if (db_boolean(origin, "has_kernel") && !db_is_null(origin, "job"))
        return g_strdup_printf("`gpufarm retry %" G_GINT64_FORMAT
                               "` runs its job again, with this very source.",
                               db_integer(origin, "job"));
    if (is_users_kernel(db_text(origin, "benchmark")))
        return g_strdup("It is of a user's own kernel; run the spec that names it.");
    if (!command)
        return g_strdup("This gpufarm has no benchmark with that name and those parameters.");
    if (!g_str_equal(benchmark->version, db_text(origin, "version")))
        return g_strdup_printf("This gpufarm measures with version %s of the method, so the figure "
                               "would be of another series.",
                               benchmark->version);
    if (!db_boolean(origin, "in_fleet"))
        return g_strdup("No agent offers the device, so run this on the machine that has it.");
    return NULL;
}

json_t *handle_result(const Call *call, GError **error)
{
    g_autoptr(DbRows) origin = select_path_row(call, "result", "find_result_origin", error);
    if (!origin)
        return NULL;
    const Benchmark *benchmark = catalogue_find(db_text(origin, "benchmark"), NULL);
    g_autofree char *command = benchmark ? command_for(origin, benchmark) : NULL;
    g_autofree char *remark = remark_on(origin, benchmark, command);

    json_t *reply = reply_row(call, "result", "find_result", PATH_ID(call), error);
    if (!reply)
        return NULL;
    json_put(reply, "in_fleet", json_boolean(db_boolean(origin, "in_fleet")));
    json_put_text(reply, "command", command);
    json_put_text(reply, "command_remark", remark);
    return reply;
}

json_t *handle_result_code(const Call *call, GError **error)
{
    g_autoptr(json_t) result = reply_row(call, "result", "find_result", PATH_ID(call), error);
    const char *id = json_text_at(json_object_get(result, "facts"), CODE_FACT);
    g_autoptr(Arena) arena = arena_new();
    Pb__Code *code = NULL;
    if (!result || !code_load(call->db, id, arena, &code, error))
        return NULL;
    if (code)
        return message_to_json(&code->base);
    fail(error, ERROR_NOT_FOUND, "the farm has no cubin of that result");
    return NULL;
}

/* For a client that follows the record by its last id. It holds back figures that a transaction
 * still under way could come before. */
json_t *handle_settled_results(const Call *call, GError **error)
{
    g_autoptr(DbRows) settled = db_select_one(call->db, "settled_id", DB_NO_ARGS, error);
    if (!settled)
        return NULL;
    g_autoptr(ObservationSource) farm = farm_source_new(call->db);
    return answer_results_up_to(farm, call->arguments, db_integer(settled, "id"), error);
}
