/* Every command. Dispatch, the overview, the man pages and the shell's completion come from here.
 */
#pragma once

#include "cli/command.h"

/* Holds a title or a command. A row with neither ends the list. */
typedef struct {
    const char *title;
    const Command *command;
} OverviewRow;

extern const Command *const COMMANDS[]; /* ends with NULL */
extern const OverviewRow OVERVIEW_ROWS[];

/* What the program says of itself. It cannot be run. */
extern const Command OVERVIEW;
