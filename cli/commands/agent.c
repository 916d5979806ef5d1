#include "cli/action.h"
#include "cli/output/cells.h"
#include "cli/output/listing.h"
#include "cli/output/rows.h"

static const Collection AGENTS = {"/api/v1/agents", "agent", "host"};

static void fill_line(Line *line, const json_t *agent)
{
    line_copy(line, agent, KEYS("id", "host", "state", "devices", "gpufarm_version", "join_token"));
    line_set(line, "enrolled", cell_time(json_text_at(agent, "enrolled")));
}

static gboolean list(const Invocation *invocation, GError **error)
{
    static const Layout LAYOUT = {"id host state devices gpufarm_version join_token enrolled key",
                                  .fill_line = fill_line, .if_empty = "No agents."};
    return listing_fetch(&LAYOUT, invocation, AGENTS.path, error);
}

static gboolean revoke_one(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) agent = action_on_row(invocation, &AGENTS, "revoke", error);
    if (agent)
        say(stdout, "Revoked agent %" G_GINT64_FORMAT ".", json_integer_at(agent, "id"));
    return agent != NULL;
}

const Command agent_list_command = {
    .name = "agent list",
    .summary = "List the agents that have enrolled",
    .details = "See also `agent revoke`.",
    .example = "gpufarm agent list",
    .options = OPTION_GROUPS(FORMAT_OPTION, DIR_OPTION),
    .run = list,
};

const Command agent_revoke_command = {
    .name = "agent revoke",
    .operands = "HOST|ID",
    .summary = "Shut an agent out",
    .details =
        "Its key is refused from its next request on, and its devices leave the fleet. While its\n"
        "host has a valid join token, it could enrol a new key: revoke that token too.",
    .example = "gpufarm agent revoke gpu017",
    .options = OPTION_GROUPS(DIR_OPTION),
    .run = revoke_one,
};
