/* gpufarm: the command line. */
#include "cli/command.h"
#include "common/error.h"
#include "common/program.h"
#include "common/text.h"

#include <stdio.h>

/* clang-format off */
#define COMMANDS(X) \
    X(up) X(down) X(env) X(run) X(submit) X(jobs) X(job) X(devices) X(benchmarks) \
    X(results) X(report) X(compare) X(outliers) X(changes) X(export) X(import)
/* clang-format on */
#define DECLARE(name) extern const Command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(DECLARE)
static const Command *const TABLE[] = {COMMANDS(ADDRESS)};

static void print_overview(FILE *stream)
{
    fputs("gpufarm measures how GPUs' memory systems behave, and keeps the figures.\n\n"
          "Usage: gpufarm COMMAND [OPTION...]\n\n",
          stream);
    for (gsize i = 0; i < G_N_ELEMENTS(TABLE); i++)
        fprintf(stream, "  %-12s%s\n", TABLE[i]->name, TABLE[i]->summary);
    fputs("\nCommands use the farm at $GPUFARM_URL with $GPUFARM_TOKEN, or else the one that\n"
          "`gpufarm up` started. `gpufarm COMMAND --help` says more.\n\n"
          "Example:\n  gpufarm up --detach && gpufarm submit quick --wait && gpufarm results\n",
          stream);
}

static gboolean dispatch(char **args, GError **error)
{
    const char *names[G_N_ELEMENTS(TABLE) + 1] = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(TABLE); i++)
        names[i] = TABLE[i]->name;
    int index = text_lookup("command", args[0], names, error);
    g_autoptr(Invocation) invocation =
        index < 0 ? NULL : invocation_parse(TABLE[index], args, error);
    return invocation && TABLE[index]->run(invocation, error);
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
        dispatch(wants_help ? (char *[]){argv[2], "--help", NULL} : argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        fail_errno(&error, "cannot write the output");
    return program_exit_status(error);
}
