#pragma once

#include "analysis/candidate/candidate.h"
#include "base/json.h"

/* The rows of `gpufarm gate`. */
json_t *candidate_rows_to_json(const CandidateVerdict *verdict);
