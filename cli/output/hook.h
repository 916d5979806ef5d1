/* A check's answer as a cluster's health hooks take it: one line, and that hook's exit status. */
#pragma once

#include <glib.h>

typedef enum { HOOK_PASS, HOOK_WARN, HOOK_UNKNOWN, HOOK_FAIL, HOOK_OUTCOMES } HookOutcome;
extern const char *const HOOK_OUTCOME_NAMES[]; /* as a card's status; ends with NULL */

typedef struct Hook Hook;

/* nagios, slurm or npd. */
const Hook *hook_find(const char *name, GError **error);
int hook_status(const Hook *hook, HookOutcome outcome);

/* Prints the line. Unless the hook's status is 0, it fails with that as an EXIT_STATUS. `counts`
 * are the cards with each outcome, or NULL. */
gboolean hook_answer(const Hook *hook, HookOutcome outcome, const char *text, const gint64 *counts,
                     GError **error);
/* Puts the hook's `unknown` in the place of an error. A mistake in the command never passes. */
void hook_restate_error(const Hook *hook, GError **error);
