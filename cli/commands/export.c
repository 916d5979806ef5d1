#include "cli/client.h"
#include "common/error.h"
#include "common/files.h"

#include <glib/gstdio.h>

static const char ROUTE[] = "/api/v1/export";

static gboolean download_to(Client *client, json_t *filters, const char *path, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "we");
    if (!file)
        return fail_errno(error, "cannot write %s", path);
    return client_download(client, ROUTE, filters, file, error) && sync_file(file, path, error);
}

static gboolean run(const Invocation *invocation, GError **error)
{
    const char *path = option_text(invocation, "output");
    g_autoptr(Client) client = client_open(invocation, error);
    if (!client)
        return FALSE;
    if (!path)
        return client_download(client, ROUTE, invocation->forwarded, stdout, error);
    GStatBuf existing;
    if (g_lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return download_to(client, invocation->forwarded, path, error);

    /* An export that breaks off must neither look whole nor replace an earlier one. */
    g_autofree char *partial = g_strconcat(path, ".partial", NULL);
    gboolean ok = download_to(client, invocation->forwarded, partial, error) &&
                  (g_rename(partial, path) == 0 || fail_errno(error, "cannot write %s", path));
    if (!ok)
        g_unlink(partial);
    return ok;
}

const Command export_command = {
    .name = "export",
    .summary = "Write results, with samples and provenance, to a result file",
    .example = "gpufarm export --model '*H100*' -o h100.jsonl",
    .options =
        OPTION_GROUPS(OPTIONS({"output", "FILE", "Write here, not to standard output", LOCAL, 'o'}),
                      FILTER_OPTIONS, DIR_OPTION),
    .run = run,
};
