/* The agent does the checking, since a GPU node may have no other program of ours. This finds its
 * settings. */
#include "base/error.h"
#include "base/files.h"
#include "base/program.h"
#include "cli/command.h"
#include "cli/output/terminal.h"
#include "cli/private/farm_dir.h"

#include <unistd.h>

static const char INSTALLED_CONFIG[] = "/etc/gpufarm/agent.conf";

static const Option AGENT_OPTIONS[] = {
    {"config", "FILE", "The agent's configuration file"},
    {"coordinator", "HOST:PORT,...", "A coordinator's address for agents"},
    {"join-token-file", "FILE", "The farm's join token"},
    {"state-dir", "DIR", "Where the agent keeps its key and its spool"},
    {0},
};

static void add_flag(GPtrArray *argv, const char *name, const char *value)
{
    g_ptr_array_add(argv, g_strdup_printf("--%s=%s", name, value));
}

static gboolean add_private_farm(GPtrArray *argv, const char *dir, GError **error)
{
    g_autoptr(FarmDir) farm = farm_dir_open(dir, error);
    if (!farm)
        return FALSE;
    say(stderr, "Checking the agent of the farm in %s.", farm->path);
    farm_dir_add_agent_flags(farm, argv);
    return TRUE;
}

static gboolean add_settings(GPtrArray *argv, const Invocation *invocation, GError **error)
{
    guint before = argv->len;
    for (const Option *option = AGENT_OPTIONS; option->name; option++)
        if (option_given(invocation, option->name))
            add_flag(argv, option->name, option_text(invocation, option->name));
    const char *dir = option_text(invocation, "dir");
    if (argv->len > before)
        return !dir || fail(error, ERROR_INPUT, "--dir goes with no other option");
    if (dir)
        return add_private_farm(argv, dir, error);
    if (!nonempty_variable("GPUFARM_COORDINATOR") && add_private_farm(argv, NULL, NULL))
        return TRUE;
    if (g_file_test(INSTALLED_CONFIG, G_FILE_TEST_EXISTS)) {
        say(stderr, "Checking the agent of %s.", INSTALLED_CONFIG);
        add_flag(argv, "config", INSTALLED_CONFIG);
    }
    return TRUE;
}

static gboolean run(const Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(argv, sibling_program("gpufarm-agent"));
    g_ptr_array_add(argv, g_strdup("--check"));
    if (!add_settings(argv, invocation, error))
        return FALSE;
    g_ptr_array_add(argv, NULL);
    execv(argv->pdata[0], (char **)argv->pdata);
    return fail_errno(error, "the checks are the agent's; cannot run %s", (char *)argv->pdata[0]);
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "Check that an agent can work on this machine, and say what to mend",
    .details =
        "It checks the driver, the toolkit, the devices, NVML, the coordinator, the token and the\n"
        "spool, and changes nothing. With no option it takes the settings of the private farm, or\n"
        "else /etc/gpufarm/agent.conf. `gpufarm-agent --check` does the same with any settings.",
    .example = "gpufarm doctor --coordinator farm.example:7421 --join-token-file join-token "
               "--state-dir ~/.gpufarm-agent",
    .options = OPTION_GROUPS(AGENT_OPTIONS, DIR_OPTION),
    .run = run,
};
