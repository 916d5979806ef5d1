/* The commands that say where alerts go. */
#include "base/api_options.h"
#include "base/error.h"
#include "base/files.h"
#include "cli/action.h"
#include "cli/output/cells.h"
#include "cli/output/listing.h"
#include "cli/output/rows.h"

#include <string.h>

static const Collection RECEIVERS = {"/api/v1/receivers", "receiver", "name", "notify"};

static void fill_line(Line *line, const json_t *receiver)
{
    line_copy(line, receiver, KEYS("id", "name", "kind", "origin", "state", "waiting"));
    line_set(line, "last delivered", cell_time(json_text_at(receiver, "last_delivered")));
    line_copy(line, receiver, KEYS("error"));
}

static gboolean list(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {"id name kind origin state waiting last_delivered error",
                                  .fill_line = fill_line,
                                  .if_empty = "No receivers. `gpufarm notify add` makes one."};
    return listing_fetch(&LAYOUT, invocation, RECEIVERS.path, error);
}

static char *read_url(const Invocation *invocation, GError **error)
{
    const char *url = option_text(invocation, "url"), *path = option_text(invocation, "url-file");
    if (!url != !path)
        return path ? read_secret_file(path, error) : g_strdup(url);
    fail(error, ERROR_INPUT, "give either --url or --url-file");
    return NULL;
}

static gboolean add(const Invocation *invocation, GError **error)
{
    g_autofree char *url = read_url(invocation, error);
    g_autoptr(Client) client = url ? client_open(invocation, error) : NULL;
    if (!client)
        return FALSE;
    g_autoptr(Arguments) query = forwarded_with_operands(invocation, "name");
    g_autoptr(FILE) body = *url ? fmemopen(url, strlen(url), "r") : NULL;
    g_autoptr(json_t) added = client_post(client, RECEIVERS.path, query, body, error);
    if (!added)
        return FALSE;
    const char *secret = json_text_at(added, "secret");
    if (secret)
        puts(secret);
    fflush(stdout);
    say(stderr, "Alerts now go to %s, at %s.%s", json_text_at(added, "name"),
        json_text_at(added, "origin"),
        secret ? " Keep the secret that signs them; it is not shown again." : "");
    return TRUE;
}

static gboolean test(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) tested = action_on_row(invocation, &RECEIVERS, "test", error);
    if (!tested)
        return FALSE;
    const char *origin = json_text_at(tested, "origin"), *failure = json_text_at(tested, "error");
    if (failure)
        return fail(error, ERROR_FAILED, "%s did not take the test: %s", origin, failure);
    say(stdout, "%s took the test.", origin);
    return TRUE;
}

static gboolean remove_one(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) removed = action_on_row(invocation, &RECEIVERS, "remove", error);
    if (removed)
        say(stdout, "Removed the receiver %s.", json_text_at(removed, "name"));
    return removed != NULL;
}

const Command notify_list_command = {
    .name = "notify list",
    .summary = "List where alerts go",
    .details = "See also `notify add`, `notify test` and `notify remove`.",
    .example = "gpufarm notify list",
    .options = OPTION_GROUPS(FORMAT_OPTION, DIR_OPTION),
    .run = list,
};

const Command notify_add_command = {
    .name = "notify add",
    .operands = "NAME",
    .summary = "Send alerts to a webhook, Slack or Alertmanager",
    .details = "For a webhook it prints the secret that signs each request. Neither that nor the\n"
               "URL is shown again.",
    .example = "gpufarm notify add pager --kind alertmanager --url http://localhost:9093\n"
               "  gpufarm notify add ops --kind slack --url-file slack-url",
    .options = OPTION_GROUPS(
        RECEIVER_OPTIONS,
        OPTIONS({"url", "URL", "Where to post"},
                {"url-file", "FILE", "The same, from a file, which other users cannot see"}),
        DIR_OPTION),
    .run = add,
};

const Command notify_test_command = {
    .name = "notify test",
    .operands = "NAME",
    .summary = "Send a receiver a test, and say whether it took it",
    .example = "gpufarm notify test pager",
    .options = OPTION_GROUPS(DIR_OPTION),
    .run = test,
};

const Command notify_remove_command = {
    .name = "notify remove",
    .operands = "NAME",
    .summary = "Stop sending alerts to a receiver",
    .details = "What still waits for it is dropped.",
    .example = "gpufarm notify remove pager",
    .options = OPTION_GROUPS(DIR_OPTION),
    .run = remove_one,
};
