/* This machine's cards: their names, and what became of the tasks on them. */
#pragma once

#include "executor/executor.h"
#include "record/observation_source.h"
#include "spec/selector.h"

CardDirectory local_cards_directory(const Executor *executor);

/* Tells a memory source of each GPU that the selector takes, and of what kept it from being
 * measured. `tasks` are LocalTaskStates, in the order in which they were added. */
void local_cards_expect(const Executor *executor, const Selector *selector, const GArray *tasks,
                        ObservationSource *figures);
