#include "spec/options.h"

enum { LIST = FORWARDED | REPEATS };

const Option SELECTOR_OPTIONS[] = {
    {"kind", "KIND", "Only devices of this kind: gpu or host", LIST, .schema = "Kind"},
    {"model", "PATTERN", "Only these models; * and ? are wild", LIST},
    {"arch", "PATTERN", "Only these architectures, such as sm_90", LIST},
    {"host", "PATTERN", "Only these hosts, such as gpu[001-064]", LIST},
    {"device", "DEVICE", "Only these devices: HOST:INDEX, a serial, a UUID, its start or a pattern",
     LIST},
    {"slot", "HOST:PCI", "Only the cards in these slots", LIST},
    {"label", "NAME=VALUE", "Only agents with this label", LIST},
    {0},
};

/* clang-format off */
#define MEASURING \
    {"spread", "SPREAD", "On each device, per-model (the default) or any one", FORWARDED, \
     .schema = "Spread"}, \
    {"repeats", "COUNT", "Measure it all this many times, each in a run of its own", FORWARDED, \
     .schema = "Repeats"}, \
    {"expect", "COUNT", "Fail unless this many devices answer", FORWARDED}, \
    {"timeout", "TIME", "Stop a task that has run this long, such as 90s", FORWARDED, \
     .schema = "Duration"}, \
    {"deadline", "TIME", "Stop whatever is not done after this long, such as 2h", FORWARDED, \
     .schema = "Duration"}, \
    {"patience", "TIME", "Give up a task that no device can take for this long (10m)", FORWARDED, \
     .schema = "Duration"}, \
    {"budget", "TIME", "Drop kernels' slow variants early, and stop after this long", FORWARDED, \
     .schema = "Duration"}
/* clang-format on */

const Option SPEC_OPTIONS[] = {
    {"param", "NAME=VALUES", "Set a parameter, as in footprint=4KiB..1GiB*2", LIST},
    {"tag", "NAME=VALUE", "Give its runs this tag, as in commit=3f2a", LIST},
    {"size", "NAME", "For tune: this parameter of its kernels is a problem size", LIST},
    MEASURING,
    {0},
};

const Option MEASURING_OPTIONS[] = {MEASURING, {0}};

const Option QUEUE_OPTIONS[] = {
    {"name", "NAME", "The job's name", FORWARDED, .schema = "JobName"},
    {"priority", "NUMBER", "From -100 to 100; higher goes first (0)", FORWARDED,
     .schema = "Priority"},
    {0},
};
