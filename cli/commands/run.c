#include "cli/local_job.h"
#include "cli/spec_operand.h"
#include "spec/options.h"

static Spec *read_spec(const Invocation *invocation, GError **error)
{
    g_auto(SpecText) given = {0};
    if (!spec_operand_read(invocation->operands[0], &given, error))
        return NULL;
    return local_spec_read(&given, invocation, invocation->forwarded, error);
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    g_autoptr(Spec) spec =
        format_read(invocation, &format, error) ? read_spec(invocation, error) : NULL;
    g_autoptr(LocalJob) job = spec ? local_job_run(spec, invocation, error) : NULL;
    if (!job || !local_run_conclude(local_job_results(job), format, error))
        return FALSE;
    return local_job_check_devices(job, error);
}

const Command run_command = {
    .name = "run",
    .operands = "SPEC",
    .summary = "Measure on this machine, with no server",
    .details = SPEC_OPERAND_HELP,
    .example = "gpufarm run latency.global --param 'footprint=4KiB..1GiB*4' -o latency.jsonl",
    .options = OPTION_GROUPS(
        OPTIONS({"output", "FILE", "Also keep the results, for `gpufarm import`", LOCAL, 'o'},
                {"as-host", "NAME", "This machine's name in the results (its host name)"},
                {"share-gpus", NULL,
                 "Also measure on GPUs that other processes use, and flag the results"},
                {"tool", "NAME|FILE", "Declare this tool: a shipped one, or your own", REPEATS}),
        SPEC_OPTIONS, SELECTOR_OPTIONS, FORMAT_OPTION),
    .run = run,
};
