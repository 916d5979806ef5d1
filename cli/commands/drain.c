/* The commands that take devices out of work, and put them back. */
#include "base/api_options.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/action.h"
#include "cli/output/terminal.h"
#include "cli/output/verdict.h"
#include "spec/options.h"

/* The shell hands over gpu101 GPU 3 as three words. */
static GStrv join_card_names(GStrv words)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    while (*words) {
        gboolean is_card = words[1] && g_ascii_strcasecmp(words[1], "GPU") == 0 && words[2] &&
                           g_ascii_isdigit(*words[2]);
        g_autofree char *name = g_strjoin(":", words[0], is_card ? words[2] : NULL, NULL);
        g_autofree char *text = g_utf8_make_valid(name, -1);
        g_strv_builder_add(names, text);
        words += is_card ? 3 : 1;
    }
    return g_strv_builder_end(names);
}

static gsize count_devices(Client *client, const char *key, const char *name, GError **error)
{
    g_autoptr(Arguments) query = arguments_new();
    arguments_add(query, key, name);
    g_autoptr(json_t) reply = client_get(client, "/api/v1/devices", query, error);
    return json_array_size(json_object_get(reply, "rows"));
}

/* The filter that takes an operand, or NULL on an error. */
static const char *classify(Client *client, const char *name, GError **error)
{
    if (count_devices(client, "host", name, NULL) > 0)
        return "host";
    g_autoptr(GError) refusal = NULL;
    gsize devices = count_devices(client, "device", name, &refusal);
    if (refusal) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    gboolean is_no_host = g_regex_match_simple("^(GPU|MIG)-|[: ]|^\\d{4,}$", name, 0, 0);
    return devices > 0 || is_no_host ? "device" : "host";
}

static gboolean add_operands(Client *client, GStrv operands, Arguments *query, GError **error)
{
    g_auto(GStrv) names = join_card_names(operands);
    const char *first = NULL;
    for (GStrv name = names; *name; name++) {
        const char *key = classify(client, *name, error);
        if (!key)
            return FALSE;
        first = first ? first : key;
        /* A host and a card would become two filters, and a device would have to match both. */
        if (!g_str_equal(key, first))
            return fail(error, ERROR_INPUT,
                        "'%s' is taken for a %s and '%s' for a %s; name one kind at a time", *names,
                        first, *name, key);
        arguments_add(query, key, *name);
    }
    return TRUE;
}

/* Those that `resume` has not put back to work. */
static void print_held(const json_t *held)
{
    enum { MOST_NAMED = 10 };
    gsize count = json_array_size(held);
    for (gsize i = 0; i < MIN(count, MOST_NAMED); i++) {
        const json_t *device = json_array_get(held, i);
        g_autofree char *name = verdict_card(device);
        say(stderr, "%s stays %s (%s), until %s.", name, json_text_at(device, "state"),
            json_text_at(device, "reason"),
            row_text_is(device, "state", "drained") ? "it is resumed by name"
                                                    : "its agent finds that it works");
    }
    if (count > MOST_NAMED)
        say(stderr, "So do %zu more; see `gpufarm devices`.", count - MOST_NAMED);
}

static gboolean change(const Invocation *invocation, const char *path, const char *done,
                       GError **error)
{
    g_autoptr(Arguments) query = arguments_copy(invocation->forwarded);
    g_autoptr(Client) client = client_open(invocation, error);
    if (!client || !add_operands(client, invocation->operands, query, error))
        return FALSE;
    warn_of_unknown_hosts(client, argument_values(query, "host"));
    g_autoptr(json_t) reply = client_post(client, path, query, NULL, error);
    if (!reply)
        return FALSE;
    gint64 devices = json_integer_at(reply, "devices");
    say(stdout, "%s %" G_GINT64_FORMAT " device%s.", done, devices, text_plural(devices));
    fflush(stdout);
    print_held(json_object_get(reply, "held"));
    return TRUE;
}

static gboolean drain(const Invocation *invocation, GError **error)
{
    return change(invocation, "/api/v1/devices/drain", "Drained", error);
}

static gboolean resume(const Invocation *invocation, GError **error)
{
    return change(invocation, "/api/v1/devices/resume", "Resumed", error);
}

static gboolean forget(const Invocation *invocation, GError **error)
{
    return change(invocation, "/api/v1/devices/forget", "Forgot", error);
}

const Command drain_command = {
    .name = "drain",
    .operands = "[HOST|DEVICE...]",
    .summary = "Give devices no new work",
    .details = "Tasks that are running finish. It lasts until `gpufarm resume`.",
    .example = "gpufarm drain 'gpu[001-008]' --reason 'new driver'\n"
               "  gpufarm drain gpu101:3 --reason 'loud fan'",
    .options = OPTION_GROUPS(DRAIN_OPTIONS, SELECTOR_OPTIONS, DIR_OPTION),
    .run = drain,
};

const Command resume_command = {
    .name = "resume",
    .operands = "[HOST|DEVICE...]",
    .summary = "Let drained devices work again",
    .details =
        "What was drained by name stays so when something wider is resumed: a device with its\n"
        "host, or a host with a label, a pattern or a range. --device '*' ends every drain.",
    .example = "gpufarm resume 'gpu[001-008]'",
    .options = OPTION_GROUPS(SELECTOR_OPTIONS, DIR_OPTION),
    .run = resume,
};

const Command forget_command = {
    .name = "forget",
    .operands = "[HOST|DEVICE...]",
    .summary = "Stop waiting for devices that are gone for good",
    .details =
        "Only offline and missing devices are forgotten, and those that no agent has. Their\n"
        "alerts resolve and their results stay. One that is offered or measured again comes back.",
    .example = "gpufarm forget gpu017\n"
               "  gpufarm forget GPU-920e",
    .options = OPTION_GROUPS(SELECTOR_OPTIONS, DIR_OPTION),
    .run = forget,
};
