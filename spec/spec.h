/* A job's spec: read, checked against the catalogue and expanded into points. */
#pragma once

#include "base/arguments.h"
#include "base/fields.h"
#include "catalogue/benchmark.h"
#include "proto/runner.pb-c.h"
#include "spec/policy.h"
#include "spec/targets.h"

/* All that a spec asks of one benchmark, however many entries name it. */
typedef struct {
    const Benchmark *benchmark;
    Pb__Point **points; /* each with every parameter, in base units; no two alike */
    gsize n_points;
    /* If it is only for hosts of several cards that declare its tool: what to say of the others. */
    const char *otherwise;
} Experiment;

typedef struct {
    char *name;
    Targets targets;
    Policy policy;
    Fields tags; /* for each of its runs */
    GPtrArray *experiments;
    GHashTable *file_paths; /* of its attachments, by hash; only for a local run */
    Arena *arena;
} Spec;

/* A spec as it is handed in. */
typedef struct {
    const char *source; /* where it came from; with no text, the name of a suite or a benchmark */
    GBytes *text;
    GHashTable *files; /* the text of each file that its kernels name; NULL if there is none */
    /* The tools that are declared on its targets, as Pb__Tools in the arena. May be NULL. */
    GPtrArray *(*list_tools)(Arena *arena, const Selector *targets, gpointer data, GError **error);
    gpointer tools_data;
    const char *const *attachments; /* spec_read() fills these in, from its overrides */
} SpecText;

/* Refuses what is not UTF-8 text. */
gboolean spec_text_add_file(SpecText *given, const char *name, const char *data, gsize size,
                            GError **error);
/* NULL if that file did not come with it. */
const char *spec_text_find_file(const SpecText *given, const char *name);
void spec_text_clear(SpecText *given);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpecText, spec_text_clear)

/* Its text, or that of the suite or benchmark that it names. */
GBytes *spec_yaml(const SpecText *given, GError **error);

/* `overrides` holds the command line's options: "name", "param", "size", "tag", the POLICY_KEYS and
 * the keys that targets_override() takes. It also has each ATTACHMENT_ARGUMENT. */
Spec *spec_read(const SpecText *given, const Arguments *overrides, GError **error);

void spec_free(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_free)

gboolean spec_has_kernels(const Spec *spec);
gboolean spec_has_programs(const Spec *spec);
gboolean spec_is_built_in(const char *name);

/* What to do when no device of the experiment's kind matches the targets: TRUE to go on without
 * it, or FALSE with an error. */
gboolean spec_may_skip(const Spec *spec, const Experiment *experiment, GError **error);
/* The note for an experiment with `otherwise`, on hosts that do not declare its tool. */
char *spec_describe_left_out(const Experiment *experiment, const char *hosts);
/* The error for a spec of which nothing is left to do. Returns FALSE. */
gboolean spec_fail_unmatched(const Spec *spec, GError **error);
