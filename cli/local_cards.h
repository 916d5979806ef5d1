/* This machine's cards, by the names that people give them. */
#pragma once

#include "executor/executor.h"
#include "spec/selector.h"

/* As in nvidia-smi; negative if unknown. */
gint64 local_card_index(const Executor *executor, const Pb__Device *device);
/* As selector_resolve_names(). */
gboolean local_cards_resolve(const Executor *executor, Selector *selector, GError **error);
