/* Says which of a user's kernel's instruction counts are not as in the baseline. They are facts,
 * which a farm reads apart from the figures, so they are fetched for all rows at once. */
#pragma once

#include "analysis/compare/compare.h"
#include "analysis/compare/contrast.h"

typedef struct InstructionDiff InstructionDiff;

InstructionDiff *instruction_diff_new(void);
void instruction_diff_free(InstructionDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InstructionDiff, instruction_diff_free)

void instruction_diff_add(InstructionDiff *diff, CompareRow *row, const Contrast *contrast);
/* Sets `instructions` in each row that was added. */
gboolean instruction_diff_describe(InstructionDiff *diff, ObservationSource *source,
                                   GError **error);
