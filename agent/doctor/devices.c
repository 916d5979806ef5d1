/* The driver, the toolkit, the devices and NVML, as the runners find them. */
#include "agent/doctor/checks.h"

#include "agent/state_dir.h"
#include "base/wire.h"
#include "executor/executor.h"
#include "executor/runner.h"

#include <string.h>

/* By a pattern for what a runner says, which ends in CUDA's number for an error. The first that
 * matches counts. */
static const struct {
    const char *pattern;
    CheckTopic topic;
    const char *remedy;
} REMEDIES[] = {
    {"^the tool .* cannot run", TOPIC_DEVICES,
     "install it on the agent's PATH, or give its whole path in a declaration of your own"},
    {"without the CUDA Toolkit", TOPIC_TOOLKIT,
     "install a release of gpufarm, or build it where nvcc is on the PATH"},
    {"there is no NVIDIA driver", TOPIC_DRIVER,
     "install the driver, or give a container its GPUs; until then only the host is measured"},
    {"driver is too old|runs CUDA up to|, 222\\)", TOPIC_TOOLKIT,
     "update the driver, or build gpufarm with an older Toolkit: CUDA 12 needs driver 525, and "
     "CUDA 13 needs 580"},
    {", 209\\)", TOPIC_TOOLKIT,
     "build gpufarm with this card's architecture in GPUFARM_CUDA_ARCHITECTURES; sm_70 needs "
     "CUDA 12"},
    {", 34\\)", TOPIC_DRIVER, "take the Toolkit's folder `stubs` out of LD_LIBRARY_PATH"},
    {", 802\\)", TOPIC_DRIVER, "start nvidia-fabricmanager, of the same version as the driver"},
    {", 80[34]\\)", TOPIC_DRIVER,
     "reboot if the driver was updated; otherwise take any other libcuda out of LD_LIBRARY_PATH"},
    {"with CUDA_VISIBLE_DEVICES", TOPIC_DEVICES,
     "unset CUDA_VISIBLE_DEVICES, or ask the scheduler for GPUs"},
    {", 100\\)", TOPIC_DEVICES,
     "see that `nvidia-smi -L` lists the cards, and that this user may open /dev/nvidia*"},
    {"cuInit", TOPIC_DRIVER,
     "run `nvidia-modprobe -u -c 0` if /dev/nvidia-uvm is missing; otherwise see `dmesg`"},
    {"gpufarm-runner-", TOPIC_DEVICES,
     "see that the runners beside gpufarm-agent are whole and of its version, and that "
     "`nvidia-smi` answers"},
    {"", TOPIC_DEVICES, "look for an Xid in `dmesg`; the card may need a reset"},
};

static void diagnose(Diagnosis *diagnosis, const char *complaint)
{
    gsize i = 0;
    while (!g_regex_match_simple(REMEDIES[i].pattern, complaint, G_REGEX_RAW, 0))
        i++;
    diagnosis_add(diagnosis, REMEDIES[i].topic, GRADE_FAULT, REMEDIES[i].remedy, "%s", complaint);
}

typedef struct {
    Arena *arena;
    const char *toolkit, *complaint;
    gboolean occupied, ended;
} Probe;

static gboolean on_event(const Pb__RunnerEvent *event, gpointer data, GError **error G_GNUC_UNUSED)
{
    Probe *probe = data;
    if (event->event_case == PB__RUNNER_EVENT__EVENT_RUN) {
        probe->toolkit = arena_strdup(probe->arena, event->run->toolkit);
    } else if (event->event_case == PB__RUNNER_EVENT__EVENT_TROUBLE) {
        probe->complaint = arena_strdup(probe->arena, event->trouble->reason);
        probe->occupied = event->trouble->cause == PB__TROUBLE__CAUSE__OCCUPIED;
    }
    return TRUE;
}

static void on_end(const GError *error, gpointer data)
{
    Probe *probe = data;
    if (error && !probe->complaint)
        probe->complaint = arena_strdup(probe->arena, error->message);
    probe->ended = TRUE;
}

/* Never with `share`, so a runner leaves before it touches a card that is in use. */
static Probe run_probe(Arena *arena, const AgentOptions *options, const Discovery *discovery,
                       char *uuid)
{
    static const RunnerHandlers HANDLERS = {on_event, on_end};
    Pb__RunnerRequest request = PB__RUNNER_REQUEST__INIT;
    request.protocol = RUNNER_PROTOCOL;
    request.host = options->host;
    request.device = uuid;
    request.has_probe = request.probe = TRUE;
    Probe probe = {arena};
    g_autoptr(GError) error = NULL;
    if (!runner_start(discovery_runner_for(discovery, uuid), &request, options->silence_timeout_s,
                      &HANDLERS, &probe, &error))
        on_end(error, &probe);
    while (!probe.ended)
        g_main_context_iteration(NULL, TRUE);
    return probe;
}

static void report_device(Diagnosis *diagnosis, const Pb__Device *device, const Probe *probe)
{
    g_autofree char *name = g_strdup_printf("%s (%s)", device->model, device->uuid);
    g_autofree char *complaint = g_strconcat(name, ": ", probe->complaint, NULL);
    if (probe->occupied && strstr(probe->complaint, "compute mode"))
        diagnosis_add(diagnosis, TOPIC_DEVICES, GRADE_WARNING,
                      "`nvidia-smi -c` sets the compute mode; an agent never does", "%s",
                      complaint);
    else if (probe->occupied)
        diagnosis_add(diagnosis, TOPIC_DEVICES, GRADE_WARNING,
                      "an agent waits until the card is free, unless it has --share-gpus", "%s",
                      complaint);
    else if (probe->complaint)
        diagnose(diagnosis, complaint);
    else
        diagnosis_add(diagnosis, TOPIC_DEVICES, GRADE_OK, NULL, "%s", name);
}

static void report_driver(Diagnosis *diagnosis, const Pb__Device *gpu)
{
    diagnosis_add(diagnosis, TOPIC_DRIVER, GRADE_OK, NULL, "%s",
                  gpu->driver ? gpu->driver : "it starts");
    if (gpu->driver)
        diagnosis_add(diagnosis, TOPIC_NVML, GRADE_OK, NULL, "it answers");
    else
        diagnosis_add(diagnosis, TOPIC_NVML, GRADE_WARNING,
                      "install the driver's libnvidia-ml.so.1; a container needs `utility` in "
                      "NVIDIA_DRIVER_CAPABILITIES",
                      "it does not answer, so other processes and throttling go unseen");
}

/* A context of ours would be a tenant to a running agent, and cost it a point. */
static const char *reason_not_to_probe(const char *folder)
{
    if (!folder || state_dir_is_closed(folder))
        return "only its --state-dir shows whether an agent is running";
    return state_dir_is_claimed(folder) ? "an agent is running" : NULL;
}

static void keep_discovery(Discovery *discovery, gpointer place)
{
    *(Discovery **)place = discovery;
}

void check_devices(Diagnosis *diagnosis, const AgentOptions *options, const char *folder)
{
    Discovery *discovery = NULL;
    ExecutorOptions settings = options_for_executor(options);
    discovery_start(&settings, keep_discovery, &discovery);
    while (!discovery)
        g_main_context_iteration(NULL, TRUE);
    const Pb__Inventory *inventory = discovery_inventory(discovery);
    for (gsize i = 0; i < inventory->n_notes; i++) {
        if (g_strcmp0(inventory->notes[i], discovery_tool_fault(discovery)) == 0)
            diagnosis_add(diagnosis, TOPIC_DEVICES, GRADE_FAULT, "mend the tool's declaration",
                          "%s", inventory->notes[i]);
        else
            diagnose(diagnosis, inventory->notes[i]);
    }

    g_autoptr(Arena) arena = arena_new();
    const char *why_not_probed = reason_not_to_probe(folder), *toolkit = NULL;
    guint gpus = 0;
    for (gsize i = 0; i < inventory->n_devices; i++) {
        const Pb__Device *device = inventory->devices[i];
        Probe probe = {0};
        if (device->kind == PB__DEVICE__KIND__GPU && gpus++ == 0)
            report_driver(diagnosis, device);
        if (device->kind == PB__DEVICE__KIND__GPU && !why_not_probed)
            probe = run_probe(arena, options, discovery, device->uuid);
        report_device(diagnosis, device, &probe);
        toolkit = probe.toolkit ? probe.toolkit : toolkit;
    }
    if (toolkit)
        diagnosis_add(diagnosis, TOPIC_TOOLKIT, GRADE_OK, NULL, "a kernel built with CUDA %s ran",
                      toolkit);
    else if (gpus > 0 && why_not_probed)
        diagnosis_add(diagnosis, TOPIC_TOOLKIT, GRADE_SKIPPED, NULL,
                      "the driver is new enough; no kernel was tried, since %s", why_not_probed);
    discovery_free(discovery);
}
