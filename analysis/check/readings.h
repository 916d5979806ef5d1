/* Judges what a card tells of itself. Only the widths of its links may need a baseline. */
#pragma once

#include "analysis/card.h"
#include "analysis/check/reasons.h"

/* Its state, from its newest readings and the newest run that tells its link. `usual` is a
 * baseline's, and may be empty. */
void judge_state(const Card *card, const Run *run, Fields usual, GArray *reasons);
/* What befell it during one run. */
void judge_events(const Card *card, gboolean ran_users_code, GArray *reasons);
