/* The winners in a reply of `tune`, for programs to read. docs/tune.md describes both forms. */
#pragma once

#include "base/json.h"

char *winners_to_json(const json_t *reply, GError **error);
/* Fails where two things would get one macro. */
char *winners_to_header(const json_t *reply, GError **error);
