#include "analysis/baseline/baseline_file.h"
#include "analysis/questions/questions.h"
#include "base/error.h"
#include "base/files.h"
#include "base/message_json.h"
#include "base/text.h"
#include "cli/baseline_operand.h"
#include "cli/client.h"
#include "cli/file_source.h"
#include "cli/output/cells.h"
#include "cli/output/verdict.h"

#include <string.h>

#define PATH "/api/v1/baselines"
#define OUTPUT_OPTION OPTIONS({"output", "FILE", "Write it to this file", LOCAL, 'o'})

/* Posts the forwarded options. `name` and `body` may be NULL. */
static json_t *post(const Invocation *invocation, const char *path, const char *name, char *body,
                    GError **error)
{
    g_autoptr(Client) client = client_open(invocation, error);
    g_autoptr(Arguments) query = arguments_copy(invocation->forwarded);
    g_autoptr(FILE) stream = body ? fmemopen(body, strlen(body), "r") : NULL;
    if (name)
        arguments_set(query, "name", name);
    return client ? client_post(client, path, query, stream, error) : NULL;
}

/* To the file of `output`, or else to standard output. */
static gboolean write_text(const Invocation *invocation, const char *text, GError **error)
{
    const char *path = option_text(invocation, "output");
    if (path)
        return g_file_set_contents(path, text, -1, error);
    print_data(stdout, text, strlen(text));
    return TRUE;
}

static void print_stored(const json_t *reply)
{
    const char *name = json_text_at(reply, "name");
    if (json_true_at(reply, "in_use"))
        say(stdout, "The farm judges by the baseline %s.", name);
    else
        say(stdout, "Kept the baseline %s. `gpufarm baseline use %s` makes it the farm's.", name,
            name);
}

static void fill_baseline(Line *line, const json_t *row)
{
    line_copy(line, row, KEYS("name"));
    line_set(line, "in use", g_strdup(json_true_at(row, "in_use") ? "yes" : ""));
    line_set(line, "stored", cell_time(json_text_at(row, "stored")));
    line_copy(line, row, KEYS("cards"));
}

static gboolean list(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {"name in_use stored cards", .fill_line = fill_baseline};
    return listing_fetch(&LAYOUT, invocation, PATH, error);
}

static json_t *learn_from_files(const Invocation *invocation, GError **error)
{
    if (option_given(invocation, "use")) {
        fail(error, ERROR_INPUT,
             "--use needs a farm; `gpufarm baseline import FILE --use` gives it one that was "
             "learnt from files");
        return NULL;
    }
    g_autoptr(ObservationSource) files =
        file_source_new(invocation->operands + 1, FILES_TOGETHER, error);
    g_autoptr(Arguments) arguments = arguments_copy(invocation->forwarded);
    arguments_set(arguments, "name", invocation->operands[0]);
    return files ? answer_learn(files, arguments, error) : NULL;
}

static void print_learnt(const json_t *reply)
{
    g_autoptr(Baseline) baseline = baseline_from_text(json_text_at(reply, "file"), NULL);
    for (gsize i = 0; baseline && i < baseline->content->n_models; i++) {
        const Pb__BaselineModel *model = baseline->content->models[i];
        if (model->n_figures > 0)
            say(stderr, "%s: %zu figure%s, from %" G_GINT64_FORMAT " card%s.", model->model,
                model->n_figures, text_plural((gint64)model->n_figures), model->cards,
                text_plural(model->cards));
    }
    verdict_print_cards("Passed over, as unlike the others:",
                        json_object_get(reply, "passed_over"));
}

static gboolean create(const Invocation *invocation, GError **error)
{
    gboolean from_files = invocation->operands[1] != NULL;
    g_autoptr(json_t) reply = from_files
                                  ? learn_from_files(invocation, error)
                                  : post(invocation, PATH, invocation->operands[0], NULL, error);
    if (!reply)
        return FALSE;
    print_learnt(reply);
    if (!from_files)
        print_stored(reply);
    if (!from_files && !option_given(invocation, "output"))
        return TRUE;
    return write_text(invocation, json_text_at(reply, "file"), error);
}

/* That of the operand, or else of the farm's. */
static char *fetch_text(const Invocation *invocation, GError **error)
{
    const char *operand = invocation->operands[0];
    if (operand && baseline_operand_is_file(operand, FALSE))
        return baseline_operand_read(operand, error);
    if (g_strcmp0(operand, SHIPPED_BASELINE) == 0) {
        g_autoptr(Baseline) shipped = baseline_shipped();
        return baseline_to_text(shipped);
    }
    g_autoptr(Client) client = client_open(invocation, error);
    g_autoptr(Arguments) query = forwarded_with_operands(invocation, "name");
    g_autoptr(json_t) reply = client ? client_get(client, PATH "/export", query, error) : NULL;
    return g_strdup(json_text_at(reply, "file"));
}

static void fill_figure(Line *line, const json_t *row)
{
    static const char *const NUMBERS[] = {"value", "warn", "fail", "run_scatter", "card_scatter"};
    line_copy(line, row, KEYS("model"));
    verdict_set_series(line, row);
    line_copy(line, row, KEYS("version", "unit"));
    for (gsize n = 0; n < G_N_ELEMENTS(NUMBERS); n++)
        line_set(line, NUMBERS[n], row_figure(row, NUMBERS[n]));
    line_copy(line, row, KEYS("cards", "runs"));
}

static gboolean show(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {"model benchmark version params metric unit library value warn "
                                  "fail run_scatter card_scatter cards runs",
                                  .fill_line = fill_figure,
                                  .if_empty = "It has no figures, and only tells scatter."};
    Format format;
    g_autofree char *text =
        format_read(invocation, &format, error) ? fetch_text(invocation, error) : NULL;
    g_autoptr(Baseline) baseline = text ? baseline_from_text(text, error) : NULL;
    if (!baseline)
        return FALSE;
    g_autoptr(json_t) rows = json_array();
    for (gsize m = 0; m < baseline->content->n_models; m++) {
        const Pb__BaselineModel *model = baseline->content->models[m];
        for (gsize i = 0; i < model->n_figures; i++) {
            json_t *row = json_pack("{s:s, s:{}}", "model", model->model, "params");
            json_object_update_new(row, message_to_json(&model->figures[i]->base));
            json_array_append_new(rows, row);
        }
    }
    listing_print(&LAYOUT, format, rows);
    return TRUE;
}

static gboolean export(const Invocation *invocation, GError **error)
{
    g_autofree char *text = fetch_text(invocation, error);
    return text && write_text(invocation, text, error);
}

static gboolean import(const Invocation *invocation, GError **error)
{
    gboolean has_name = invocation->operands[1] != NULL;
    g_autofree char *text = baseline_operand_read(invocation->operands[has_name], error);
    g_autoptr(json_t) reply = text ? post(invocation, PATH "/import",
                                          has_name ? invocation->operands[0] : NULL, text, error)
                                   : NULL;
    if (reply)
        print_stored(reply);
    return reply != NULL;
}

static gboolean use(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) reply = post(invocation, PATH "/use", invocation->operands[0], NULL, error);
    if (reply)
        print_stored(reply);
    return reply != NULL;
}

static gboolean remove_one(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) reply =
        post(invocation, PATH "/remove", invocation->operands[0], NULL, error);
    if (reply)
        say(stdout, "Removed the baseline %s.", json_text_at(reply, "name"));
    return reply != NULL;
}

const Command baseline_list_command = {
    .name = "baseline list",
    .summary = "List the baselines, and which one the farm judges by",
    .example = "gpufarm baseline list",
    .options = OPTION_GROUPS(FORMAT_OPTION, DIR_OPTION),
    .run = list,
};

const Command baseline_create_command = {
    .name = "baseline create",
    .operands = "NAME [FILE...]",
    .summary = "Learn from healthy cards what each model should reach",
    .details = "From each card's latest 20 runs; a card that is unlike the others is passed over.\n"
               "With result files, it needs no farm and writes the baseline as a file.",
    .example = "gpufarm baseline create spring --label rack=7 --since 7d --use\n"
               "  gpufarm baseline create lab runs/*.jsonl -o lab.json",
    .options = OPTION_GROUPS(BASELINE_USE_OPTIONS, OUTPUT_OPTION, FILTER_OPTIONS, DIR_OPTION),
    .run = create,
};

const Command baseline_show_command = {
    .name = "baseline show",
    .operands = "[NAME|FILE]",
    .summary = "Show a baseline's figures and limits",
    .details = "By default, the one that the farm judges by. Scatter is in percent.",
    .example = "gpufarm baseline show shipped",
    .options = OPTION_GROUPS(FORMAT_OPTION, DIR_OPTION),
    .run = show,
};

const Command baseline_use_command = {
    .name = "baseline use",
    .operands = "NAME",
    .summary = "Make a baseline the one that the farm judges by",
    .example = "gpufarm baseline use spring",
    .options = OPTION_GROUPS(DIR_OPTION),
    .run = use,
};

const Command baseline_export_command = {
    .name = "baseline export",
    .operands = "[NAME]",
    .summary = "Write a baseline as a file, to edit or to take along",
    .example = "gpufarm baseline export spring -o spring.json",
    .options = OPTION_GROUPS(OUTPUT_OPTION, DIR_OPTION),
    .run = export,
};

const Command baseline_import_command = {
    .name = "baseline import",
    .operands = "[NAME] FILE",
    .summary = "Keep a baseline's file in the farm",
    .details = "It replaces one of the same name. By default the name is the one in the file.",
    .example = "gpufarm baseline import spring.json --use",
    .options = OPTION_GROUPS(BASELINE_USE_OPTIONS, DIR_OPTION),
    .run = import,
};

const Command baseline_remove_command = {
    .name = "baseline remove",
    .operands = "NAME",
    .summary = "Remove a baseline that is not in use",
    .example = "gpufarm baseline remove spring",
    .options = OPTION_GROUPS(DIR_OPTION),
    .run = remove_one,
};
