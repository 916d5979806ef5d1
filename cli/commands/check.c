#include "analysis/check/check.h"
#include "analysis/questions/questions.h"
#include "base/error.h"
#include "base/program.h"
#include "base/units.h"
#include "cli/baseline_operand.h"
#include "cli/courier.h"
#include "cli/inquiry.h"
#include "cli/local_job.h"
#include "cli/output/card_status.h"
#include "cli/output/rows.h"
#include "cli/output/textfile.h"
#include "cli/spec_operand.h"
#include "cli/watchdog.h"
#include "record/memory_source.h"

#include <string.h>
#include <unistd.h>

/* Under the 30 s that NHC gives all its checks, and the 60 s of Slurm's HealthCheckProgram. */
#define HEALTH_TIMEOUT "25s"

/* Where the answer goes. */
typedef struct {
    const Hook *hook; /* NULL for `format` */
    Format format;
    const char *textfile;
    gboolean is_of_some_cards; /* of the machine's */
    const char *timeout;       /* NULL for none */
    HookOutcome if_late;
} CheckOutput;

/* The verdict stands, whether or not the file can be written. */
static gboolean write_textfile(const CheckOutput *output, HookOutcome outcome, const json_t *reply)
{
    g_autoptr(GError) error = NULL;
    if (!output->textfile ||
        textfile_write(output->textfile, HOOK_OUTCOME_NAMES[outcome],
                       json_object_get(reply, "rows"), output->is_of_some_cards, &error))
        return TRUE;
    say(stderr, "gpufarm: --textfile: %s", error->message);
    return FALSE;
}

/* `absence` says why some of the machine's cards were not found, or is NULL. `reply` is NULL if
 * none was. */
static gboolean answer(const CheckOutput *output, const json_t *reply, const GError *absence,
                       GError **error)
{
    gboolean is_written =
        write_textfile(output, absence ? HOOK_FAIL : card_status_outcome(reply), reply);
    if (output->hook)
        return absence ? hook_answer(output->hook, HOOK_FAIL, absence->message, NULL, error)
                       : card_status_answer_hook(reply, output->hook, error);
    if (reply && !card_status_print(reply, output->format, error))
        return FALSE;
    if (absence)
        return fail(error, ERROR_FAILED, "%s", absence->message);
    return is_written || fail(error, ERROR_FAILED, "the cards pass, but the file was not written");
}

static void tell_of_timeout(gpointer data)
{
    const CheckOutput *output = data;
    g_autofree char *text =
        g_strdup_printf("no answer within %s%s", output->timeout,
                        output->if_late == HOOK_FAIL ? "; the driver or a card may hang" : "");
    if (output->hook)
        hook_answer(output->hook, output->if_late, text, NULL, NULL);
    else
        say(stderr, "gpufarm: %s", text);
    fflush(stdout);
    write_textfile(output, output->if_late, NULL);
}

/* Gives the time at which to stop measuring, which leaves some for judging what there is. */
static gboolean start_watchdog(CheckOutput *output, gint64 *until_us, GError **error)
{
    gint64 limit_s;
    *until_us = G_MAXINT64;
    if (!output->timeout)
        return TRUE;
    if (!duration_parse(output->timeout, &limit_s, error))
        return fail_in(error, "--timeout");
    gint64 limit_us = limit_s * G_USEC_PER_SEC, end_us = g_get_monotonic_time() + limit_us;
    *until_us = end_us - MIN(limit_us / 5, G_USEC_PER_SEC);
    watchdog_start(end_us, output->hook ? hook_status(output->hook, output->if_late) : EXIT_FAILURE,
                   tell_of_timeout, output);
    return TRUE;
}

static int exit_status(const GError *error)
{
    if (!error)
        return EXIT_SUCCESS;
    return error->domain == EXIT_STATUS ? error->code : error_exit_status(error);
}

/* On each GPU that the filters name. */
static Spec *read_spec(const Invocation *invocation, GError **error)
{
    g_auto(SpecText) given = {0};
    if (!spec_operand_read(option_text(invocation, "run"), &given, error))
        return NULL;
    g_autoptr(Arguments) overrides = arguments_new();
    arguments_set(overrides, "kind", "gpu");
    arguments_set(overrides, "spread", "each");
    if (option_given(invocation, "shared-host"))
        arguments_set(overrides, "tag", SHARED_HOST_TAG "=true");
    for (const char *const *name = KEYS("model", "arch", "device", "slot"); *name; name++)
        for (const char *const *value = argument_values(invocation->forwarded, *name); *value;
             value++)
            arguments_add(overrides, *name, *value);
    Spec *spec = local_spec_read(&given, invocation, overrides, error);
    if (spec)
        spec->policy.patience_s = 0; /* a hook cannot wait for a busy card */
    return spec;
}

static gboolean judge(LocalJob *job, const Invocation *invocation, const char *baseline,
                      const CheckOutput *output, GError **error)
{
    g_autoptr(Arguments) arguments = arguments_copy(invocation->forwarded);
    if (!local_job_expect_cards(job, arguments, error))
        return FALSE;
    ObservationSource *figures = local_run_figures(local_job_results(job));
    figures->given_baseline = baseline;
    g_autoptr(json_t) reply = answer_check(figures, arguments, error);
    if (!reply)
        return FALSE;
    g_autoptr(GError) absence = NULL;
    local_job_check_devices(job, &absence);
    return answer(output, reply, absence, error);
}

static gboolean measure_and_check(const Invocation *invocation, const CheckOutput *output,
                                  gint64 until_us, GError **error)
{
    const char *named = option_text(invocation, "baseline");
    gboolean has_file = named && baseline_operand_is_file(named, TRUE);
    g_autofree char *baseline = has_file ? baseline_operand_read(named, error) : NULL;
    g_autoptr(Spec) spec = baseline || !has_file ? read_spec(invocation, error) : NULL;
    if (!spec)
        return FALSE;
    g_autoptr(Courier) courier =
        option_given(invocation, "no-send") ? NULL : courier_open(invocation);
    g_autoptr(Arguments) options = arguments_copy(invocation->options);
    if (courier)
        arguments_set(options, "output", courier_path(courier));
    g_autoptr(GError) trouble = NULL;
    g_autoptr(LocalJob) job = local_job_run_until(spec, &(Invocation){options}, until_us, &trouble);
    if (!job && error_code(trouble) == ERROR_NOT_FOUND) {
        fail_in(&trouble, "no card was measured");
        return answer(output, NULL, trouble, error);
    }
    if (!job) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return FALSE;
    }

    /* A full disk must not hide a bad card. */
    gboolean is_kept = local_run_close(local_job_results(job), &trouble);
    gboolean passed = judge(job, invocation, baseline, output, error);
    if (!is_kept && passed && !output->hook)
        passed = fail(error, ERROR_FAILED, "%s", trouble->message);
    else if (!is_kept)
        say(stderr, "gpufarm: %s", trouble->message);
    watchdog_settle(exit_status(*error));
    if (courier && is_kept &&
        memory_source_observations(local_run_figures(local_job_results(job)))->len > 0)
        courier_deliver(courier);
    if (local_job_has_ended(job))
        return passed;
    /* A runner may be stuck in the driver. Those that are not die with this process. */
    if (*error && (*error)->domain != EXIT_STATUS)
        program_exit_status(*error);
    _exit(exit_status(*error));
}

static gboolean read_output(const Invocation *invocation, CheckOutput *output, GError **error)
{
    const char *style = option_text(invocation, "style"), *suite = option_text(invocation, "run");
    const char *timeout = option_text(invocation, "timeout");
    *output = (CheckOutput){
        .hook = style ? hook_find(style, error) : NULL,
        .textfile = option_text(invocation, "textfile"),
        .is_of_some_cards = option_given(invocation, "device") ||
                            option_given(invocation, "slot") ||
                            (suite && g_getenv("CUDA_VISIBLE_DEVICES")),
        .timeout = !timeout && (suite ? g_str_equal(suite, "health") : style != NULL)
                       ? HEALTH_TIMEOUT
                       : timeout,
        .if_late = suite ? HOOK_FAIL : HOOK_UNKNOWN,
    };
    if (style && !output->hook)
        return FALSE;
    if (style && option_given(invocation, "format"))
        return fail(error, ERROR_INPUT, "--style gives one line, and takes no --format");
    return format_read(invocation, &output->format, error);
}

static gboolean check(const Invocation *invocation, CheckOutput *output, GError **error)
{
    gboolean measures = option_given(invocation, "run");
    if (measures && *invocation->operands)
        return fail(error, ERROR_INPUT, "give files or --run, and not both");
    for (const char *const *name = KEYS("output", "as-host", "no-send"); *name; name++)
        if (!measures && option_given(invocation, *name))
            return fail(error, ERROR_INPUT, "--%s is for the results of --run", *name);
    /* No result would pass these, and a hook would take that for absent cards. */
    for (const char *const *name = KEYS("job", "tag", "label", "until"); *name; name++)
        if (measures && option_given(invocation, *name))
            return fail(error, ERROR_INPUT, "--%s chooses stored results, and not those of --run",
                        *name);
    gint64 until_us;
    if (!start_watchdog(output, &until_us, error))
        return FALSE;
    if (measures)
        return measure_and_check(invocation, output, until_us, error);
    g_autoptr(json_t) reply = inquire(invocation, CHECK_PATH, error);
    if (!reply)
        write_textfile(output, HOOK_UNKNOWN, NULL);
    return reply && answer(output, reply, NULL, error);
}

static gboolean run(const Invocation *invocation, GError **error)
{
    CheckOutput output;
    gboolean passed = read_output(invocation, &output, error) && check(invocation, &output, error);
    watchdog_settle(exit_status(*error));
    return passed;
}

/* The arguments may be what failed, so it looks for the style itself. */
static void restate_error(char **args, GError **error)
{
    const Hook *hook = NULL;
    for (char **arg = args; *arg && !hook; arg++) {
        if (g_str_has_prefix(*arg, "--style="))
            hook = hook_find(*arg + strlen("--style="), NULL);
        else if (g_str_equal(*arg, "--style") && arg[1])
            hook = hook_find(arg[1], NULL);
    }
    if (hook)
        hook_restate_error(hook, error);
}

const Command check_command = {
    .name = "check",
    .operands = "[FILE...]",
    .summary = "Judge each card's health on its own",
    .details =
        "By its latest figures and readings. It exits 3 if a card fails, and else 1 if one is\n"
        "unknown or absent. BASELINE is a name or a file. With result files or --run, it\n"
        "needs no farm. Where one is set up, the results of --run are sent to it.",
    .example = "gpufarm check --run health\n"
               "  gpufarm check --label rack=7 --since 1d --expect 64\n"
               "  gpufarm check --run health --expect 8 --style slurm",
    .options = OPTION_GROUPS(
        OPTIONS(
            {"run", "SUITE", "First measure this machine's cards with health, accept or a spec"},
            {"output", "FILE", "Keep the results of --run", LOCAL, 'o'},
            {"no-send", NULL, "Do not send them to the farm"},
            {"as-host", "NAME", "This machine's name in them (its host name)"},
            {"tool", "NAME|FILE", "Let --run use this tool", REPEATS},
            {"style", "HOOK", "One line, and the exit status of nagios, slurm or npd"},
            {"textfile", "FILE", "Also write the statuses there, for Prometheus's node exporter"},
            {"timeout", "TIME", "End after this long (" HEALTH_TIMEOUT " with --run health)"}),
        CHECK_OPTIONS, FILTER_OPTIONS, FORMAT_OPTION, DIR_OPTION),
    .run = run,
    .restate_error = restate_error,
};
