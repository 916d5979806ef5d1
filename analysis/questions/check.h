#pragma once

#include "analysis/check/check.h"
#include "base/json.h"

/* A row of `check`. With `detail` it has `figures`, in the order of the verdict's. */
json_t *card_verdict_to_json(const CardVerdict *verdict, gboolean detail);
