/* What the build writes from the command table. Each function returns a file's text. */
#pragma once

#include "cli/command.h"

char *manual_of_overview(void);
char *manual_of_command(const Command *command);
/* Of a program with no commands, from what its --help prints. NULL if that has another form. */
char *manual_of_daemon(const char *name, const char *help);

/* "gpufarm-token-create" */
char *manual_name(const Command *command);

char *completion_for_bash(void);
