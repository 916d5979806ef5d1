#include "analysis/check/demonstration.h"

/* Each is followed by the card's UUID. */
static const struct {
    Cause cause;
    const char *command;
} QUERIES[] = {
    {CAUSE_MEMORY, "nvidia-smi -q -d ECC,ROW_REMAPPER,PAGE_RETIREMENT -i"},
    {CAUSE_PCIE, "nvidia-smi --format=csv --query-gpu=pcie.link.width.current,pcie.link.width.max,"
                 "pcie.link.gen.current,pcie.link.gen.max -i"},
    {CAUSE_NVLINK, "nvidia-smi nvlink --status -i"},
    {CAUSE_HEAT, "nvidia-smi -q -d PERFORMANCE,TEMPERATURE -i"},
    {CAUSE_POWER, "nvidia-smi -q -d PERFORMANCE,POWER -i"},
    {CAUSE_SLOW, "nvidia-smi -q -d CLOCK,PERFORMANCE -i"},
    {CAUSE_RECOVERY, "nvidia-smi -q -i"},
    {CAUSE_ABSENT, "nvidia-smi -i"},
};

static gboolean any_reason_has(const GArray *reasons, const char *start)
{
    for (guint i = 0; i < reasons->len; i++)
        if (g_str_has_prefix(g_array_index(reasons, Reason, i).text, start))
            return TRUE;
    return FALSE;
}

/* `health` is too short to heat a card, and has no load's figures or failures. */
static gboolean takes_a_load(const GArray *reasons)
{
    for (const Benchmark *const *benchmark = catalogue_benchmarks(); *benchmark; benchmark++)
        if ((*benchmark)->is_load && any_reason_has(reasons, (*benchmark)->name))
            return TRUE;
    return reasons_have_cause(reasons, CAUSE_HEAT) || reasons_have_cause(reasons, CAUSE_POWER);
}

static void add_command(GStrvBuilder *commands, const char *start, const char *device)
{
    gboolean is_plain = g_regex_match_simple("^[\\w-]+\\z", device, 0, 0);
    g_autofree char *quoted = g_shell_quote(device);
    g_autofree char *command = g_strjoin(" ", start, is_plain ? device : quoted, NULL);
    g_strv_builder_add(commands, command);
}

GStrv demonstrate_faults(const CardVerdict *verdict)
{
    g_autoptr(GStrvBuilder) commands = g_strv_builder_new();
    add_command(commands,
                takes_a_load(verdict->reasons) ? "gpufarm check --run accept --detail --device"
                                               : "gpufarm check --run health --detail --device",
                verdict->card.device);
    for (gsize i = 0; i < G_N_ELEMENTS(QUERIES); i++)
        if (reasons_have_cause(verdict->reasons, QUERIES[i].cause))
            add_command(commands, QUERIES[i].command, verdict->card.device);
    if (any_reason_has(verdict->reasons, "Xid "))
        g_strv_builder_add(commands, "dmesg | grep 'NVRM: Xid'");
    return g_strv_builder_end(commands);
}
