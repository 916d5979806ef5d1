#include "base/api_options.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/action.h"
#include "cli/output/cells.h"
#include "cli/output/listing.h"
#include "cli/output/rows.h"

#include <unistd.h>

static const Collection TOKENS = {"/api/v1/tokens", "token", "name"};

static void fill_line(Line *line, const json_t *token)
{
    line_copy(line, token, KEYS("id", "name", "role", "state", "agents"));
    gboolean kernels = json_true_at(token, "kernels");
    gboolean programs = json_true_at(token, "programs");
    if (kernels || programs)
        line_set(line, "role",
                 g_strconcat(json_text_at(token, "role"), ", with ", kernels ? "kernels" : "",
                             kernels && programs ? " and " : "", programs ? "programs" : "", NULL));
    line_set(line, "created", cell_time(json_text_at(token, "created")));
    line_set(line, "expires", cell_time(json_text_at(token, "expires")));
}

static gboolean list(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {"id name role state agents created expires kernels programs",
                                  .fill_line = fill_line};
    return listing_fetch(&LAYOUT, invocation, TOKENS.path, error);
}

static gboolean create(const Invocation *invocation, GError **error)
{
    const char *path = option_text(invocation, "output");
    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, ERROR_INPUT, "%s exists, and may hold the only copy of a token", path);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    if (folder && access(folder, W_OK) != 0)
        return fail_errno(error, "cannot write %s", path);
    g_autoptr(Arguments) query = forwarded_with_operands(invocation, "name");
    g_autoptr(Client) client = client_open(invocation, error);
    g_autoptr(json_t) token = client ? client_post(client, TOKENS.path, query, NULL, error) : NULL;
    if (!token)
        return FALSE;
    gint64 id = json_integer_at(token, "id");
    g_autofree char *line = g_strconcat(json_text_at(token, "token"), "\n", NULL);
    if (path && !write_private_file(path, line, -1, error))
        return fail_in(error, "token %" G_GINT64_FORMAT " was made, but nobody has it", id);
    if (!path)
        fputs(line, stdout);
    g_autofree char *end = cell_time(json_text_at(token, "expires"));
    fflush(stdout);
    say(stderr, "Token %" G_GINT64_FORMAT " has the role %s%s%s. It cannot be shown again.", id,
        json_text_at(token, "role"), *end ? ", until " : "", end);
    return TRUE;
}

static gboolean revoke_one(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) token = action_on_row(invocation, &TOKENS, "revoke", error);
    if (!token)
        return FALSE;
    gint64 agents = json_integer_at(token, "agents_revoked");
    say(stdout, "Revoked token %" G_GINT64_FORMAT " (%s).", json_integer_at(token, "id"),
        json_text_at(token, "name"));
    if (option_given(invocation, "with-agents"))
        say(stdout, "Revoked %" G_GINT64_FORMAT " agent%s.", agents, text_plural(agents));
    else if (g_str_equal(json_text_at(token, "role"), "join"))
        say(stdout, "Agents that have joined with it go on; --with-agents revokes them too.");
    return TRUE;
}

const Command token_list_command = {
    .name = "token list",
    .summary = "List API tokens and join tokens",
    .details = "See also `token create` and `token revoke`.",
    .example = "gpufarm token list",
    .options = OPTION_GROUPS(FORMAT_OPTION, DIR_OPTION),
    .run = list,
};

const Command token_create_command = {
    .name = "token create",
    .operands = "NAME",
    .summary = "Make a token for a person, a script or new agents",
    .details =
        "A viewer reads. A submitter also imports, and runs jobs and schedules of its own. An\n"
        "admin does everything. A join token lets agents enrol.",
    .example = "gpufarm token create ci --role submitter --expires 90d\n"
               "  gpufarm token create rack-7 --role join -o join-token",
    .options = OPTION_GROUPS(
        TOKEN_CREATE_OPTIONS,
        OPTIONS({"output", "FILE", "Write it to a new private file, not to standard output", LOCAL,
                 'o'}),
        DIR_OPTION),
    .run = create,
};

const Command token_revoke_command = {
    .name = "token revoke",
    .operands = "NAME|ID",
    .summary = "End a token at once",
    .example = "gpufarm token revoke rack-7 --with-agents",
    .options = OPTION_GROUPS(TOKEN_REVOKE_OPTIONS, DIR_OPTION),
    .run = revoke_one,
};
