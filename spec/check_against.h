/* Has the outputs of one spec's kernels checked against those of another's, as a gate does. */
#pragma once

#include "spec/spec.h"

/* NULL passes. */
gboolean tolerance_check(const char *tolerance, GError **error);

/* Each kernel is held to the base's of the same name or, if each spec has one, to that. This takes
 * the place of its own check. `tolerance` is a number, or NULL for that check's or else the usual
 * one for the outputs' types. */
gboolean spec_check_against(Spec *candidate, const Spec *base, const char *tolerance,
                            GError **error);
