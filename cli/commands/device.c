#include "analysis/questions/questions.h"
#include "cli/client.h"
#include "cli/output/device_file.h"
#include "cli/output/document.h"
#include "cli/output/listing.h"

static json_t *fetch_file(Client *client, const Invocation *invocation, GError **error)
{
    /* The shell hands over gpu101 GPU 3 as three words. */
    g_autofree char *words = g_strjoinv(" ", invocation->operands);
    g_autofree char *name = g_utf8_make_valid(words, -1);
    g_autoptr(Arguments) query = arguments_copy(invocation->forwarded);
    arguments_set(query, "device", name);
    g_autoptr(json_t) file = client_get(client, "/api/v1/device", query, error);
    if (!file)
        return NULL;
    g_autoptr(Arguments) own = arguments_new();
    arguments_set(own, "device", json_text_at(json_object_get(file, "card"), "device"));
    arguments_set(own, "all", "true");
    g_autoptr(json_t) alerts = client_get(client, "/api/v1/alerts", own, error);
    if (!alerts)
        return NULL;
    json_object_set(file, "alerts", json_object_get(alerts, "rows"));
    return g_steal_pointer(&file);
}

static gboolean run(const Invocation *invocation, GError **error)
{
    DocumentFormat format;
    if (!document_format_read(invocation, &format, error))
        return FALSE;
    g_autoptr(Client) client = client_open(invocation, error);
    g_autoptr(json_t) file = client ? fetch_file(client, invocation, error) : NULL;
    if (!file)
        return FALSE;
    if (format == AS_JSON)
        print_json(file);
    else if (format == AS_HTML)
        device_file_print_html(file);
    else
        device_file_print(file, format == AS_TEXT ? &TERMINAL : &MARKDOWN);
    return TRUE;
}

const Command device_command = {
    .name = "device",
    .operands = "ID...",
    .summary = "Show one card's whole file, fit to send to its vendor",
    .details = "ID is HOST:INDEX, the words HOST GPU INDEX, a serial, or a UUID or its start.",
    .example = "gpufarm device gpu101:3\n"
               "  gpufarm device 1654323001234 --format html >card.html",
    .options = OPTION_GROUPS(DEVICE_FILE_OPTIONS, DOCUMENT_FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
