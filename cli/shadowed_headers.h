/* nvcc looks for `#include "x.h"` beside the source first. A card's host has only what the spec
 * names, and would quietly take an include folder's x.h. */
#pragma once

#include "spec/spec.h"

/* Fails where that would be another file. */
gboolean shadowed_headers_check(const SpecText *given, GError **error);
