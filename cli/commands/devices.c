#include "base/units.h"
#include "cli/output/cells.h"
#include "cli/output/listing.h"
#include "cli/output/rows.h"
#include "spec/options.h"

static void print_table(const json_t *devices)
{
    g_autoptr(Table) table = table_new();
    g_autoptr(GHashTable) notes_said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const json_t *device, *note;
    gsize i, j;
    json_array_foreach (devices, i, device) {
        double memory = json_number_at(json_object_get(device, "properties"), "memory_bytes");
        Line *line = table_add_line(table);
        line_copy(line, device, KEYS("host"));
        line_set(line, "GPU", cell_plain(json_object_get(device, "index")));
        line_copy(line, device, KEYS("kind", "model", "arch"));
        line_set(line, "memory",
                 memory > 0 ? g_strdup_printf("%.0f GiB", memory / GiB) : g_strdup(""));
        line_copy(line, device, KEYS("driver"));
        line_set(line, "state", cell_device_state(device));
        line_copy(line, device, KEYS("device", "labels", "reason"));
    }
    table_print(table);
    fflush(stdout);
    json_array_foreach (devices, i, device) {
        json_array_foreach (json_object_get(device, "notes"), j, note) {
            char *line =
                g_strdup_printf("%s: %s", json_text_at(device, "host"), json_string_value(note));
            if (g_hash_table_add(notes_said, line))
                say(stderr, "%s", line);
        }
    }
}

static gboolean run(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {"device host kind model arch driver state reason online "
                                  "connected labels properties gpufarm_version notes index serial "
                                  "underlying_state drained_alone",
                                  print_table, "No devices."};
    return listing_fetch(&LAYOUT, invocation, "/api/v1/devices", error);
}

const Command devices_command = {
    .name = "devices",
    .summary = "List the devices that agents have offered",
    .details = "A device is idle, busy, drained, occupied (by another process), quarantined (after "
               "faults),\n"
               "offline (its agent is silent) or missing (its agent no longer finds it).",
    .example = "gpufarm devices --kind gpu",
    .options = OPTION_GROUPS(SELECTOR_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
