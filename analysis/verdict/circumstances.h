/* What was true of a device and its software when a figure was taken, and how two such sets differ.
 * A set is an object, as figure_circumstances.sql gives it. What either side does not tell is no
 * difference. */
#pragma once

#include "analysis/verdict/side.h"

/* What is usual among cards with figures: the median of a reading, and otherwise the commonest
 * value. */
json_t *circumstances_usual(const Cards *cards);

/* "driver 550.1 -> 580.2; sm_clock_mhz 1980 -> 1410", or NULL if nothing differs. `except` names
 * one to pass over, or is NULL. */
char *circumstances_changed(const json_t *from, const json_t *to, const char *except);
/* "pcie_lanes 8 (peers 16)", or NULL. */
char *circumstances_unlike_peers(const json_t *own, const json_t *peers);

/* The foremost change, as "driver 580.2", or NULL. `deliberate` tells whether it is of a kind that
 * people roll out to many devices, as opposed to something that befalls one. */
char *circumstances_event(const json_t *from, const json_t *to, gboolean *deliberate);
