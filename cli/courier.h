/* Takes the results of a check on this machine to the farm, if one is set up. What the farm cannot
 * take now waits on disk, and goes with a later check's results. */
#pragma once

#include "cli/command.h"

typedef struct Courier Courier;

/* NULL if no farm is set up. */
Courier *courier_open(const Invocation *invocation);
void courier_free(Courier *courier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Courier, courier_free)

/* Where the results are to be written. */
const char *courier_path(const Courier *courier);
/* It takes a few seconds at most, and only tells of trouble on standard error. */
void courier_deliver(Courier *courier);
