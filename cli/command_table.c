#include "cli/command_table.h"

/* clang-format off */
#define TABLE(SECTION, X) \
    SECTION("This machine") X(up) X(down) X(env) X(run) X(doctor) \
    SECTION("Jobs") X(benchmarks) X(submit) X(jobs) X(job) X(cancel) X(retry) \
        X(schedule_list) X(schedule_add) X(schedule_remove) \
    SECTION("Figures") X(results) X(show) X(history) X(runs) X(exclude) X(restore) \
        X(label) X(export) X(import) \
    SECTION("Verdicts") X(check) X(report) X(compare) X(outliers) X(changes) X(tune) \
        X(gate) X(dashboard) \
    SECTION("Baselines") X(baseline_list) X(baseline_create) X(baseline_show) X(baseline_use) \
        X(baseline_export) X(baseline_import) X(baseline_remove) \
    SECTION("Alerts") X(alerts) X(ack) X(notify_list) X(notify_add) X(notify_test) \
        X(notify_remove) \
    SECTION("The fleet") X(devices) X(device) X(drain) X(resume) X(forget) X(agent_list) \
        X(agent_revoke) \
    SECTION("Upkeep") X(token_list) X(token_create) X(token_revoke) X(prune) X(backup) X(recover) \
        X(reinstate)
/* clang-format on */

#define IGNORE(text)
#define DECLARE(name) extern const Command name##_command;
#define ADDRESS(name) &name##_command,
#define TITLE_ROW(text) {.title = (text)},
#define COMMAND_ROW(name) {.command = &name##_command},

TABLE(IGNORE, DECLARE)
const Command *const COMMANDS[] = {TABLE(IGNORE, ADDRESS) NULL};
const OverviewRow OVERVIEW_ROWS[] = {TABLE(TITLE_ROW, COMMAND_ROW){0}};

const Command OVERVIEW = {
    .operands = "COMMAND [OPTION...]",
    .summary = "measures how GPUs' memory systems behave, and keeps the figures",
    .details = "Commands use the farm at $GPUFARM_URL with $GPUFARM_TOKEN, or else the one that\n"
               "`gpufarm up` started. `gpufarm COMMAND --help` says more.",
    .example = "gpufarm up --detach && gpufarm submit quick --wait && gpufarm results",
};
