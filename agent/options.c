#include "agent/options.h"

#include "base/error.h"
#include "base/marks.h"
#include "base/settings.h"
#include "base/units.h"
#include "executor/executor.h"
#include "transport/socket.h"

#include <string.h>

enum { MIN_DISK_BYTES = 16 * KiB };

static void append(GStrv *list, const char *text)
{
    guint count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = g_strdup(text);
    (*list)[count + 1] = NULL;
}

static gboolean read_coordinators(const Setting *setting, const char *text, GError **error)
{
    g_auto(GStrv) addresses = g_strsplit(text, ",", -1);
    for (GStrv address = addresses; *address; address++) {
        if (!socket_check_address(g_strstrip(*address), error))
            return FALSE;
        append(setting->target, *address);
    }
    return TRUE;
}

static gboolean read_labels(const Setting *setting, const char *text, GError **error)
{
    /* A comma that no NAME= follows is part of a value. */
    g_auto(GStrv) pairs = g_regex_split_simple(",\\s*(?=[^,=]+=)", text, 0, 0);
    g_autoptr(Arena) arena = arena_new();
    GStrv *labels = setting->target;
    for (GStrv pair = pairs; *pair; pair++) {
        Pb__Field *label = mark_split(arena, *pair, error);
        if (!label || !marks_check(MARK_LABEL, (Fields){&label, 1}, error))
            return FALSE;
        append(labels, *pair);
        if (g_strv_length(*labels) > MAX_MARKS)
            return fail(error, ERROR_INPUT, "an agent may have %d labels at most", MAX_MARKS);
    }
    return TRUE;
}

static gboolean read_tools(const Setting *setting, const char *text, GError **error G_GNUC_UNUSED)
{
    g_auto(GStrv) sources = g_strsplit(text, ",", -1);
    for (GStrv source = sources; *source; source++)
        append(setting->target, g_strstrip(*source));
    return TRUE;
}

static gboolean read_hidden(const Setting *setting, const char *text, GError **error G_GNUC_UNUSED)
{
    append(setting->target, text);
    return TRUE;
}

static gboolean read_host(const Setting *setting, const char *text, GError **error)
{
    /* Targets read these as lists, ranges and patterns, so no job could name such a host. */
    if (strpbrk(text, ",[]*?"))
        return fail(error, ERROR_INPUT, "it takes one name, without any of ,[]*?");
    return setting_read_text(setting, text, error);
}

static gboolean read_disk_limit(const Setting *setting, const char *text, GError **error)
{
    gint64 *bytes = setting->target;
    if (!quantity_parse(text, UNIT_BYTES, bytes, error))
        return FALSE;
    return *bytes >= MIN_DISK_BYTES || fail(error, ERROR_INPUT, "it takes 16KiB or more");
}

gboolean options_load(AgentOptions *options, char **argv, GError **error)
{
    g_autofree char *silence_timeout = g_strdup_printf("%d", DEFAULT_SILENCE_TIMEOUT_S);
    /* clang-format off */
    const Setting table[] = {
        {{"coordinator", "HOST:PORT,...",
          "A coordinator's address for agents; with several, any one will do", REPEATS},
         read_coordinators, &options->coordinators},
        {{"join-token-file", "FILE", "The farm's join token; needed for the first start"},
         setting_read_text, &options->join_token_file, .traits = SETTING_IS_PATH},
        {{"state-dir", "DIR", "Where this agent keeps its key and its spool"},
         setting_read_text, &options->state_dir, .traits = SETTING_IS_PATH},
        {{"share-state-dir", NULL,
          "Other agents use that folder too: take a free HOST/NUMBER in it"},
         setting_read_switch, &options->share_state_dir},
        {{"host", "NAME", "This machine's name in the farm (its host name)"},
         read_host, &options->host},
        {{"label", "NAME=VALUE,...", "A label for targets and filters; may be repeated", REPEATS},
         read_labels, &options->labels},
        {{"point-timeout", "SECONDS", "Stop a runner that finishes no point for this long"},
         setting_read_count, &options->silence_timeout_s, silence_timeout, MAX_SILENCE_TIMEOUT_S},
        {{"spool-limit", "SIZE", "The most disk space for results that wait for the farm"},
         read_disk_limit, &options->spool_bytes, "1GiB"},
        {{"idle-limit", "TIME", "Leave after this long without a task, such as 10m"},
         setting_read_duration, &options->idle_limit_s},
        {{"time-limit", "TIME", "Leave after this long in all, and hand back what is running"},
         setting_read_duration, &options->time_limit_s},
        {{"share-gpus", NULL,
          "Also measure on GPUs that other processes use, and flag the results"},
         setting_read_switch, &options->share_gpus},
        {{"allow-kernels", NULL, "Let jobs run their own CUDA source on this machine's GPUs"},
         setting_read_switch, &options->allow_kernels},
        {{"allow-programs", NULL, "Let jobs run their own programs on this machine"},
         setting_read_switch, &options->allow_programs},
        {{"cache-limit", "SIZE", "The most disk space for the files that kernels and programs bring"},
         read_disk_limit, &options->cache_bytes, "4GiB"},
        {{"hide", "PATH", "Keep jobs' kernels and programs from this, too; may be repeated", REPEATS},
         read_hidden, &options->hidden, .traits = SETTING_IS_PATH},
        {{"tool", "NAME|FILE,...", "Let jobs run this tool: a shipped one, or your declaration", REPEATS},
         read_tools, &options->tools},
        {{"check", NULL,
          "Do not join: check the GPUs, the farm and the spool, and say what to mend"},
         setting_read_switch, &options->check, .traits = SETTING_FLAG_ONLY},
        {{0}},
    };
    /* clang-format on */
    options->host = g_strdup(g_get_host_name());
    gboolean loaded = settings_load(
        table, "Offers this machine, and the GPUs in CUDA_VISIBLE_DEVICES, to a farm.",
        "gpufarm-agent --coordinator farm.example:7421 \\\n"
        "    --join-token-file join-token --state-dir ~/.gpufarm-agent",
        argv, error);
    if (options->state_dir)
        append(&options->hidden, options->state_dir);
    if (options->join_token_file)
        append(&options->hidden, options->join_token_file);
    return loaded;
}

ExecutorOptions options_for_executor(const AgentOptions *options)
{
    return (ExecutorOptions){options->host,
                             options->silence_timeout_s,
                             options->share_gpus,
                             options->allow_kernels,
                             options->allow_programs,
                             (const char *const *)options->tools,
                             (const char *const *)options->hidden};
}
