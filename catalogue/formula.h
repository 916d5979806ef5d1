/* Sizes that follow from parameters and from the card: "ceil(n / block)", "sms * 4", "2 * 64MiB".
 */
#pragma once

#include "catalogue/formula_steps.h"

#include <glib.h>

/* What a formula may name: the text of each value, by name. Letter case matters only between
 * names that differ in nothing else, such as a user's BLOCK and our block. */
typedef GHashTable Names;
Names *names_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, g_hash_table_unref)

void names_set(Names *names, const char *name, const char *value);
/* Leaves a name that is already there as it is, so that a user's names hide ours. */
void names_offer(Names *names, const char *name, double value);
const char *names_get(Names *names, const char *name);

/* docs/kernel-keys.md has the grammar. Division is exact, and a condition comes to 1 or 0. */
gboolean formula_evaluate(const char *text, Names *names, double *value, GError **error);

/* For a formula that may also name `i`, the index that formula_run() takes. */
gboolean formula_parse_indexed(const char *text, Names *names, Formula *formula, GError **error);
gboolean formula_uses_index(const Formula *formula);

/* Whether the name occurs in it, in any letter case. `text` may be NULL. */
gboolean formula_mentions(const char *text, const char *name);
