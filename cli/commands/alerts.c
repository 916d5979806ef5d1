/* The commands that list alerts, and acknowledge one. */
#include "cli/output/alerts.h"
#include "base/api_options.h"
#include "base/error.h"
#include "cli/action.h"
#include "cli/output/cells.h"
#include "cli/output/listing.h"
#include "cli/output/terminal.h"

enum { USUAL_ALERTS = 10000 };

static gboolean list(const Invocation *invocation, GError **error)
{
    Layout layout = {"id device host index severity state cause summary action first_seen "
                     "last_seen resolved ack_by ack_reason ack_until",
                     option_given(invocation, "detail") ? alerts_print_detail : alerts_print_table,
                     option_given(invocation, "all") ? "No alerts." : "No alert is open."};
    return listing_fetch_pages(&layout, invocation, "/api/v1/alerts", USUAL_ALERTS, error);
}

static gboolean ack(const Invocation *invocation, GError **error)
{
    const char *id = invocation->operands[0];
    if (!operand_is_id(id))
        return fail(error, ERROR_INPUT, "'%s' is not an alert's id; `gpufarm alerts` lists them",
                    id);
    g_autofree char *path = g_strconcat("/api/v1/alerts/", id, "/ack", NULL);
    g_autoptr(json_t) alert = action_post(invocation, path, error);
    if (!alert)
        return FALSE;
    g_autofree char *until = cell_time(json_text_at(alert, "ack_until"));
    say(stdout, "Alert %s is acknowledged until %s.", id,
        *until ? until : "it resolves or gets worse");
    return TRUE;
}

const Command alerts_command = {
    .name = "alerts",
    .summary = "List what is wrong now",
    .details = "The coordinator opens an alert for each fault, and resolves it when the fault is\n"
               "gone. `gpufarm notify add` says where to send them.",
    .example = "gpufarm alerts\n"
               "  gpufarm alerts --all --device gpu101:3 --detail",
    .options = OPTION_GROUPS(ALERT_LIST_OPTIONS,
                             OPTIONS({"detail", NULL, "Show all the evidence of each"},
                                     {"limit", "COUNT", "Show at most this many (10000)"}),
                             FORMAT_OPTION, DIR_OPTION),
    .run = list,
};

const Command ack_command = {
    .name = "ack",
    .operands = "ID",
    .summary = "Say that an alert is being dealt with",
    .details = "It stays in `gpufarm alerts`, and stops firing in Alertmanager. It opens again if\n"
               "it gets worse.",
    .example = "gpufarm ack 12 --reason 'RMA 4711' --until 2w",
    .options = OPTION_GROUPS(ACK_OPTIONS, DIR_OPTION),
    .run = ack,
};
