/* gpufarm: the command line. */
#include "cli/command.h"
#include "common/error.h"
#include "common/program.h"
#include "common/text.h"

#include <stdio.h>
#include <string.h>

/* clang-format off */
#define COMMANDS(SECTION, X) \
    SECTION("This machine") X(up) X(down) X(env) X(run) X(doctor) \
    SECTION("Jobs") X(benchmarks) X(submit) X(jobs) X(job) X(cancel) X(retry) \
        X(schedule_list) X(schedule_add) X(schedule_remove) \
    SECTION("Figures") X(results) X(show) X(history) X(runs) X(exclude) X(restore) \
        X(export) X(import) \
    SECTION("Verdicts") X(report) X(compare) X(outliers) X(changes) X(dashboard) \
    SECTION("The fleet") X(devices) X(drain) X(resume) X(forget) X(agent_list) X(agent_revoke) \
    SECTION("Upkeep") X(token_list) X(token_create) X(token_revoke) X(prune) X(backup) X(recover)
/* clang-format on */
#define IGNORE(title)
#define DECLARE(name) extern const Command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(IGNORE, DECLARE)
static const Command *const TABLE[] = {COMMANDS(IGNORE, ADDRESS)};

#define PRINT_TITLE(title) fputs("\n" title "\n", stream);
#define PRINT_SUMMARY(one)                                                                         \
    fprintf(stream, "  %-17s%s\n", one##_command.name, one##_command.summary);

static void print_overview(FILE *stream)
{
    fputs("gpufarm measures how GPUs' memory systems behave, and keeps the figures.\n\n"
          "Usage: gpufarm COMMAND [OPTION...]\n",
          stream);
    COMMANDS(PRINT_TITLE, PRINT_SUMMARY)
    fputs("\nCommands use the farm at $GPUFARM_URL with $GPUFARM_TOKEN, or else the one that\n"
          "`gpufarm up` started. `gpufarm COMMAND --help` says more.\n\n"
          "Example:\n  gpufarm up --detach && gpufarm submit quick --wait && gpufarm results\n",
          stream);
}

/* Of the commands whose names begin with `start`, the one whose next word is `word`. Where several
 * share that word, the first. */
static const Command *find(const char *start, const char *word, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    const Command *commands[G_N_ELEMENTS(TABLE)];
    for (gsize i = 0; i < G_N_ELEMENTS(TABLE); i++) {
        if (!g_str_has_prefix(TABLE[i]->name, start))
            continue;
        const char *rest = TABLE[i]->name + strlen(start);
        commands[words->len] = TABLE[i];
        g_ptr_array_add(words, g_strndup(rest, strcspn(rest, " ")));
    }
    g_ptr_array_add(words, NULL);
    g_autofree char *what = g_strconcat(start, "command", NULL);
    int index = text_lookup(what, word, (const char *const *)words->pdata, error);
    return index < 0 ? NULL : commands[index];
}

/* With no second word, `token` is `token list`. */
static gboolean dispatch(char **args, GError **error)
{
    const Command *command = find("", args[0], error);
    const char *space = command ? strchr(command->name, ' ') : NULL;
    if (space && args[1] && args[1][0] != '-') {
        g_autofree char *start = g_strndup(command->name, space + 1 - command->name);
        command = find(start, *++args, error);
    }
    g_autoptr(Invocation) invocation = command ? invocation_parse(command, args, error) : NULL;
    return invocation && command->run(invocation, error);
}

int main(int argc, char **argv)
{
    program_init("gpufarm");
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    gboolean wants_help = g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1]);
    g_autoptr(GError) error = NULL;
    if (g_str_equal(argv[1], "--version"))
        puts("gpufarm " GPUFARM_VERSION);
    else if (wants_help && argc == 2)
        print_overview(stdout);
    else
        dispatch(wants_help ? (char *[]){argv[2], argc > 3 ? argv[3] : "--help", "--help", NULL}
                            : argv + 1,
                 &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        fail_errno(&error, "cannot write the output");
    return program_exit_status(error);
}
