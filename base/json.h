/* Jansson, in the manner of the rest of the code. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A member of an object; NULL, 0 or FALSE when it is absent or of another type. */
const char *json_text_at(const json_t *object, const char *key);
gint64 json_integer_at(const json_t *object, const char *key);
double json_number_at(const json_t *object, const char *key);
gboolean json_true_at(const json_t *object, const char *key);

/* Compact, with exact numbers, and safe to show on a terminal. Free with g_free(). */
char *json_to_text(const json_t *value);
/* A value, and a finite number, as json_to_text() writes them. */
void json_append(GString *text, const json_t *value);
void json_append_real(GString *text, double value);
/* The same text for equal values, whatever the order of their keys. Numbers count to 15 digits.
 * Stored ids and versions are hashes of this text, so it must never change. */
char *json_to_key(const json_t *value);
json_t *json_from_text(const char *text, gsize size, GError **error);

/* Each takes the value over. A frozen value is its text, in a fifth of the room, for a row of a
 * long reply. It can only be written, or thawed with all that holds it. */
json_t *json_freeze(json_t *value);
json_t *json_thaw(json_t *value);

/* An array of strings. */
json_t *texts_to_json(const GPtrArray *texts);
json_t *strv_to_json(GStrv texts);

/* Each sets a member. The first takes the value over, and the second writes NULL as null. */
void json_put(json_t *object, const char *key, json_t *value);
void json_put_text(json_t *object, const char *key, const char *text);

/* The array or object under `key`, which starts as `empty()` the first time it is asked for. */
json_t *json_member(json_t *object, const char *key, json_t *(*empty)(void));
/* Copies the named members that `from` has. `keys` ends with NULL. */
void json_copy_members(json_t *to, const json_t *from, const char *const *keys);
