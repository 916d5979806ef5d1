/* The `args` of a kernel in a spec, and the formulas in them. */
#pragma once

#include "catalogue/formula.h"
#include "spec/spec.h"
#include "spec/yaml_tree.h"

typedef struct {
    Arena *arena;
    const SpecText *given;
    Names *names; /* those that a formula may use */
} ArgReader;

/* Checks its form and its names. With no node, *formula stays as it is. */
gboolean formula_read(const Node *node, const char *what, Names *names, char **formula,
                      GError **error);

/* A .npy file, or a formula of the index, as the buffer's `file` or `value`. */
gboolean arg_read_contents(const ArgReader *reader, const Node *node, const char *what,
                           Pb__Kernel__Arg *buffer, GError **error);

/* `args` may be NULL. */
gboolean kernel_args_read(const ArgReader *reader, const Node *args, Pb__Kernel *kernel,
                          GError **error);
