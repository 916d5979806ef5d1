/* The options that replace what a spec says. */
#pragma once

#include "base/option.h"

/* Which devices. The commands and routes of the fleet take these too. */
extern const Option SELECTOR_OPTIONS[];
/* What is measured, and how. */
extern const Option SPEC_OPTIONS[];
/* Those of them that no question about the record has too. */
extern const Option MEASURING_OPTIONS[];
/* What matters only in a farm's queue. */
extern const Option QUEUE_OPTIONS[];
