/* A run's marks: the tags that a user gave it, and the labels that its agent had. Both are names
 * with a text each. docs/results.md has the rules. */
#pragma once

#include "base/fields.h"

enum { MAX_MARKS = 32, MAX_MARK_NAME_BYTES = 200, MAX_MARK_VALUE_BYTES = 500 };

typedef enum { MARK_TAG, MARK_LABEL } MarkKind;

gboolean marks_check(MarkKind kind, Fields marks, GError **error);

/* Splits NAME=VALUE, and drops the spaces around each. */
Pb__Field *mark_split(Arena *arena, const char *pair, GError **error);
/* From a list of NAME=VALUE that ends with NULL, or is NULL. They are checked. */
gboolean marks_parse(Arena *arena, MarkKind kind, const char *const *pairs, Fields *marks,
                     GError **error);

/* All of `over`, and those of `under` that have other names. It shares their fields. */
Fields marks_merge(Arena *arena, Fields under, Fields over);
