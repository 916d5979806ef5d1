/* A choice of devices. A device must match one pattern under each key, and have every label. */
#pragma once

#include "proto/record.pb-c.h"
#include "record/card_names.h"

#include <glib.h>

typedef struct {
    char *key;  /* kind, model, arch, host, device or slot; or a label's name */
    char *text; /* a pattern, or a label's value */
    gboolean is_label;
} SelectorTerm;

/* Of SelectorTerms, in the order given. */
typedef GPtrArray Selector;

Selector *selector_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selector, g_ptr_array_unref)

/* The key "label" takes NAME=VALUE. */
gboolean selector_add(Selector *selector, const char *key, const char *text, GError **error);
void selector_add_label(Selector *selector, const char *name, const char *value);
gboolean selector_check_hosts(const Selector *selector, GError **error);
/* Replaces a key's patterns with an option's. Labels are added to those that it has. */
gboolean selector_override(Selector *selector, const char *key, const char *const *texts,
                           GError **error);

/* As card_names_resolve(), for its devices and slots. */
gboolean selector_resolve_names(Selector *selector, const CardDirectory *directory, GError **error);

guint selector_count_patterns(const Selector *selector, const char *key);
/* A copy with its ranges of hosts written out. */
Selector *selector_expand_hosts(const Selector *selector);

/* These two are for a machine with no farm, and so no labels. farm.selects() is the same rule in
 * SQL. The first is for a device of which only the kind and the host are known. */
gboolean selector_may_match(const Selector *selector, Pb__Device__Kind kind, const char *host);
gboolean selector_matches(const Selector *selector, const Pb__Device *device, const char *host);
