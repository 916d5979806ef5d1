/* The farm's devices, by the names that people give them. */
#pragma once

#include "coordinator/db/db.h"
#include "spec/selector.h"

/* As card_names_resolve_arguments() and selector_resolve_names(). */
gboolean farm_resolve_arguments(Db *db, Arguments *arguments, GError **error);
gboolean farm_resolve_selector(Db *db, Selector *selector, GError **error);
