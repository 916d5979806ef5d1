/* Where a gate measures: on this machine, or on a farm. */
#pragma once

#include "cli/command.h"
#include "record/observation_source.h"
#include "spec/spec.h"

/* One run of a spec on each of the gate's cards. */
typedef struct {
    const SpecText *spec;
    const Arguments *options; /* as `run` and `submit` forward them */
    gboolean checks_outputs;  /* against the spec of the very first turn */
} Turn;

typedef struct Site Site;

typedef struct {
    /* Finds the mistakes in a spec, and measures nothing. */
    gboolean (*validate)(Site *site, const Turn *turn, GError **error);
    /* Each card takes them in their order. Returns when all have ended. */
    gboolean (*measure)(Site *site, const Turn *turns, gsize count, GError **error);
    /* All that has been measured, once something has. */
    const GArray *(*observations)(const Site *site);
    /* Also closes the result file, which may fail. */
    gboolean (*close)(Site *site, GError **error);
} SiteMethods;

struct Site {
    const SiteMethods *methods;
    const Invocation *invocation;
    GError *shortfall; /* of the first turn that left points without a result */
};

/* They heed the options `tolerance` and `output`. */
Site *local_site_new(const Invocation *invocation);
Site *farm_site_new(const Invocation *invocation, GError **error);
