/* The reply of `check`, for people and for hooks. */
#pragma once

#include "cli/output/hook.h"
#include "cli/output/listing.h"

/* Each fails if a card does not pass. */
gboolean card_status_print(const json_t *reply, Format format, GError **error);
gboolean card_status_answer_hook(const json_t *reply, const Hook *hook, GError **error);
/* Of the whole check, in which an absent card counts as a failure. */
HookOutcome card_status_outcome(const json_t *reply);
