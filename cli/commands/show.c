#include "base/error.h"
#include "base/files.h"
#include "base/message_json.h"
#include "catalogue/code.h"
#include "cli/action.h"
#include "cli/client.h"
#include "cli/output/cells.h"
#include "cli/output/listing.h"
#include "cli/output/machine_code.h"
#include "cli/output/rows.h"
#include "cli/output/terminal.h"
#include "cli/variants.h"

/* Prints the title before the first member that has a value, and then sets it to NULL. */
static void print_member(const char **title, const char *name, const json_t *value)
{
    g_autofree char *text = cell_plain(value);
    if (!*text)
        return;
    if (*title)
        printf("\n%s\n", g_steal_pointer(title));
    say(stdout, "  %-20s %s", name, text);
}

static void print_members(const char *title, json_t *object)
{
    const char *name;
    const json_t *value;
    json_object_foreach (object, name, value)
        print_member(&title, name, value);
}

static void print_section(const char *title, const json_t *row, const char *names)
{
    g_auto(GStrv) keys = g_strsplit(names, " ", -1);
    for (GStrv key = keys; *key; key++)
        print_member(&title, *key, json_object_get(row, *key));
}

/* One value where the start and the end agree. */
static void print_reading(const char **title, const char *name, const json_t *start,
                          const json_t *end)
{
    g_autofree char *first = cell_plain(start), *last = cell_plain(end);
    g_autoptr(json_t) text = NULL;
    if (!start || !end)
        text = json_sprintf("%s at the %s", start ? first : last, start ? "start" : "end");
    else if (g_str_equal(first, last))
        text = json_string(first);
    else
        text = json_sprintf("%s at the start, %s at the end", first, last);
    print_member(title, name, text);
}

static void print_readings(const json_t *readings)
{
    json_t *start = json_object_get(readings, "start"), *end = json_object_get(readings, "end");
    const char *title = "Readings", *name;
    const json_t *value;
    json_object_foreach (start, name, value)
        print_reading(&title, name, value, json_object_get(end, name));
    json_object_foreach (end, name, value)
        if (!json_object_get(start, name))
            print_reading(&title, name, NULL, value);
}

static void print_heading(const json_t *row)
{
    g_autofree char *params = row_params(row);
    say(stdout, "Result %" G_GINT64_FORMAT ": %s (version %s)%s%s", json_integer_at(row, "id"),
        json_text_at(row, "benchmark"), json_text_at(row, "version"), *params ? " " : "", params);
}

static void print_samples(const json_t *samples)
{
    g_autofree char *text = cell_plain(samples);
    if (*text)
        printf("\nSamples (%zu)\n", json_array_size(samples));
    else
        puts("\nSamples");
    say_wrapped(stdout, "  ", *text ? text : "None: they were pruned, or an import had none.");
}

static void print_sources(const json_t *files)
{
    const json_t *file, *line;
    gsize f, i;
    json_array_foreach (files, f, file) {
        putchar('\n');
        say(stdout, "Source: %s", json_text_at(file, "name"));
        json_array_foreach (json_object_get(file, "lines"), i, line) {
            g_autoptr(GString) text = g_string_new(json_string_value(line));
            g_string_replace(text, "\t", "    ", 0);
            say(stdout, "%5zu  %s", i + 1, text->str);
        }
    }
}

static void print_attachments(const char *title, const json_t *files)
{
    const json_t *file;
    gsize i;
    json_array_foreach (files, i, file)
        print_member(&title, json_text_at(file, "name"), json_object_get(file, "sha256"));
}

static void print_result(const json_t *row, const Pb__Code *code)
{
    const json_t *kernel = json_object_get(row, "kernel");
    print_heading(row);
    print_section("Figure", row, "metric value low high unit better flags warning excluded");
    print_section("Provenance", row,
                  "time job run host device model arch driver toolkit kernel_hash gpufarm_version");
    print_members("Tags", json_object_get(row, "tags"));
    print_members("Labels", json_object_get(row, "labels"));
    print_members("Device", json_object_get(row, "properties"));
    print_readings(json_object_get(row, "readings"));
    print_section("Telemetry", row,
                  "sm_clock_mhz memory_clock_mhz temperature_c power_w throttle_reasons");
    print_members("Facts", json_object_get(row, "facts"));
    print_samples(json_object_get(row, "samples"));
    print_attachments("Include folders", json_object_get(kernel, "includes"));
    print_attachments("PTX and cubins", json_object_get(kernel, "binaries"));
    print_sources(json_object_get(kernel, "files"));
    if (code)
        print_machine_code(code);
    puts("\nTo repeat it");
    if (json_text_at(row, "command"))
        say(stdout, "  %s", json_text_at(row, "command"));
    if (json_text_at(row, "command_remark"))
        say_wrapped(stdout, "  ", json_text_at(row, "command_remark"));
}

static gboolean write_cubin(const char *path, const Pb__Code *code, GError **error)
{
    return write_file(path, code->cubin.data, code->cubin.len, error);
}

static Pb__Code *fetch_code(Arena *arena, Client *client, const char *result_path, GError **error)
{
    g_autofree char *path = g_strconcat(result_path, "/code", NULL);
    g_autoptr(json_t) code = client_get(client, path, NULL, error);
    return code ? message_from_json(arena, &pb__code__descriptor, code, error) : NULL;
}

static gboolean show_result(const Invocation *invocation, Format format, GError **error)
{
    static const Layout LAYOUT = {
        "id time job run host device kind model arch driver toolkit kernel_hash gpufarm_version "
        "properties benchmark version params metric unit better value low high flags excluded "
        "sm_clock_mhz memory_clock_mhz temperature_c power_w throttle_reasons facts samples "
        "command tags labels"};
    if (*arguments_names(invocation->forwarded))
        return fail(error, ERROR_INPUT,
                    "filters pick among the variants of a file; an id needs none");
    g_autofree char *path = g_strdup_printf("/api/v1/results/%s", invocation->operands[0]);
    g_autoptr(Client) client = client_open(invocation, error);
    g_autoptr(json_t) row = client ? client_get(client, path, NULL, error) : NULL;
    if (!row)
        return FALSE;
    g_autoptr(Arena) arena = arena_new();
    if (option_given(invocation, "cubin")) {
        const Pb__Code *code = fetch_code(arena, client, path, error);
        return code && write_cubin(option_text(invocation, "cubin"), code, error);
    }
    gboolean has_code = json_text_at(json_object_get(row, "facts"), CODE_FACT) != NULL;
    g_autoptr(json_t) rows = json_pack("[O]", row);
    if (format == FORMAT_TABLE)
        print_result(row, has_code ? fetch_code(arena, client, path, NULL) : NULL);
    else if (format == FORMAT_JSON)
        print_json(row);
    else
        listing_print(&LAYOUT, format, rows);
    return TRUE;
}

static void print_variant(const json_t *row, const Pb__Code *code)
{
    const char *benchmark = json_text_at(row, "benchmark");
    g_autofree char *params = row_params(row);
    say(stdout, "%s (version %s)%s%s on %s", benchmark, json_text_at(row, "version"),
        *params ? " " : "", params, json_text_at(row, "model"));
    print_members("Facts", json_object_get(row, "facts"));
    print_machine_code(code);
}

static json_t *variant_to_json(const KeptVariant *variant)
{
    const Pb__Result *result = variant->result;
    return json_pack("{s:s, s:s, s:s, s:o, s:o}", "benchmark", result->benchmark, "version",
                     result->version, "model", variant->model, "params",
                     fields_to_json(result->params, result->n_params), "facts",
                     fields_to_json(result->facts, result->n_facts));
}

static gboolean show_file(const Invocation *invocation, Format format, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Filter) filter = filter_parse(invocation->forwarded, error);
    g_autoptr(GArray) found =
        filter ? variants_in_file(arena, invocation->operands[0], filter, error) : NULL;
    if (!found)
        return FALSE;
    const KeptVariant *variants = &g_array_index(found, KeptVariant, 0);
    const char *cubin = option_text(invocation, "cubin");
    if (cubin && found->len > 1)
        return fail(error, ERROR_INPUT,
                    "there are %u cubins; pick one with --param, --benchmark or --model",
                    found->len);
    if (cubin)
        return write_cubin(cubin, variants->code, error);
    g_autoptr(json_t) rows = json_array();
    for (guint i = 0; i < found->len; i++)
        json_array_append_new(rows, variant_to_json(&variants[i]));
    if (format != FORMAT_TABLE)
        listing_print(&(Layout){"benchmark version model params facts"}, format, rows);
    for (guint i = 0; format == FORMAT_TABLE && i < found->len; i++) {
        fputs(i > 0 ? "\n" : "", stdout);
        print_variant(json_array_get(rows, i), variants[i].code);
    }
    return TRUE;
}

static gboolean run(const Invocation *invocation, GError **error)
{
    const char *operand = invocation->operands[0];
    Format format;
    if (!format_read(invocation, &format, error))
        return FALSE;
    if (operand_is_id(operand))
        return show_result(invocation, format, error);
    if (g_str_equal(operand, "-") || g_file_test(operand, G_FILE_TEST_EXISTS))
        return show_file(invocation, format, error);
    return fail(
        error, ERROR_INPUT,
        "'%s' is not a result's id, nor a file; `history` and `results --format csv` list the ids",
        operand);
}

const Command show_command = {
    .name = "show",
    .operands = "ID|FILE",
    .summary = "Show one result, with its provenance, samples and the command to repeat it",
    .details =
        "`history`, and `results` as CSV or JSON, give the ids. For your own kernel it adds\n"
        "what ptxas said, and the SASS if nvdisasm is at hand. With a result file it needs no\n"
        "farm, and shows the code of each variant that passes the filters.",
    .example = "gpufarm show 42",
    .options = OPTION_GROUPS(
        OPTIONS({"cubin", "FILE", "Only write the kernel's cubin to this file", LOCAL}),
        FORMAT_OPTION, FILTER_OPTIONS, DIR_OPTION),
    .run = run,
};
