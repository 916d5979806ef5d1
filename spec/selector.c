#include "spec/selector.h"

#include "base/error.h"
#include "base/fields.h"
#include "base/hosts.h"
#include "base/pattern_set.h"
#include "base/text.h"
#include "catalogue/benchmark.h"

static void term_free(gpointer data)
{
    SelectorTerm *term = data;
    g_free(term->key);
    g_free(term->text);
    g_free(term);
}

Selector *selector_new(void)
{
    return g_ptr_array_new_with_free_func(term_free);
}

static void add_term(Selector *selector, const char *key, const char *text, gboolean is_label)
{
    SelectorTerm *term = g_new(SelectorTerm, 1);
    *term = (SelectorTerm){g_strdup(key), g_strdup(text), is_label};
    g_ptr_array_add(selector, term);
}

void selector_add_label(Selector *selector, const char *name, const char *value)
{
    add_term(selector, name, value, TRUE);
}

gboolean selector_add(Selector *selector, const char *key, const char *text, GError **error)
{
    static const char *const KINDS[] = {"gpu", "host", NULL};
    if (g_str_equal(key, "label")) {
        const char *value;
        g_autofree char *name = text_split_pair(text, &value, error);
        if (name)
            selector_add_label(selector, name, value);
        return name != NULL;
    }
    if (g_str_equal(key, "kind") && text_lookup("kind", text, KINDS, error) < 0)
        return FALSE;
    add_term(selector, key, text, FALSE);
    return TRUE;
}

static gboolean is_pattern_for(const SelectorTerm *term, const char *key)
{
    return !term->is_label && g_str_equal(term->key, key);
}

/* Ends with NULL. Free the array alone. */
static const char **list_patterns(const Selector *selector, const char *key)
{
    const char **patterns = g_new0(const char *, selector->len + 1);
    for (guint i = 0, count = 0; i < selector->len; i++) {
        const SelectorTerm *term = selector->pdata[i];
        if (is_pattern_for(term, key))
            patterns[count++] = term->text;
    }
    return patterns;
}

guint selector_count_patterns(const Selector *selector, const char *key)
{
    g_autofree const char **patterns = list_patterns(selector, key);
    return g_strv_length((GStrv)patterns);
}

static GStrv list_hosts(const Selector *selector, GError **error)
{
    g_autofree const char **ranges = list_patterns(selector, "host");
    return hosts_expand(ranges, error);
}

gboolean selector_check_hosts(const Selector *selector, GError **error)
{
    g_auto(GStrv) hosts = list_hosts(selector, error);
    return hosts != NULL;
}

gboolean selector_override(Selector *selector, const char *key, const char *const *texts,
                           GError **error)
{
    for (guint i = selector->len; i-- > 0;)
        if (is_pattern_for(selector->pdata[i], key))
            g_ptr_array_remove_index(selector, i);
    for (; *texts; texts++)
        if (!selector_add(selector, key, *texts, error))
            return fail_in(error, "--%s", key);
    return selector_check_hosts(selector, error) || fail_in(error, "--%s", key);
}

gboolean selector_resolve_names(Selector *selector, const CardDirectory *directory, GError **error)
{
    for (const char *const *key = (const char *[]){"device", "slot", NULL}; *key; key++) {
        g_autofree const char **names = list_patterns(selector, *key);
        g_auto(GStrv) found = card_names_resolve(directory, *key, names, error);
        if (!found || !selector_override(selector, *key, (const char *const *)found, error))
            return FALSE;
    }
    return TRUE;
}

Selector *selector_expand_hosts(const Selector *selector)
{
    Selector *expanded = selector_new();
    for (guint i = 0; i < selector->len; i++) {
        const SelectorTerm *term = selector->pdata[i];
        if (!is_pattern_for(term, "host"))
            add_term(expanded, term->key, term->text, term->is_label);
    }
    g_auto(GStrv) hosts = list_hosts(selector, NULL);
    for (GStrv host = hosts; *host; host++)
        add_term(expanded, "host", *host, FALSE);
    return expanded;
}

static gboolean matches_any(const char *const *patterns, const char *text)
{
    g_autoptr(PatternSet) set = pattern_set_new(patterns);
    return !*patterns || pattern_set_matches(set, text);
}

static gboolean key_matches(const Selector *selector, const char *key, const char *text)
{
    g_autofree const char **patterns = list_patterns(selector, key);
    return matches_any(patterns, text);
}

gboolean selector_may_match(const Selector *selector, Pb__Device__Kind kind, const char *host)
{
    for (guint i = 0; i < selector->len; i++)
        if (((const SelectorTerm *)selector->pdata[i])->is_label)
            return FALSE;
    if (!key_matches(selector, "kind", device_kind_name(kind)))
        return FALSE;
    g_auto(GStrv) hosts = list_hosts(selector, NULL);
    return matches_any((const char *const *)hosts, host);
}

gboolean selector_matches(const Selector *selector, const Pb__Device *device, const char *host)
{
    if (!selector_may_match(selector, device->kind, host))
        return FALSE;
    g_autofree char *slot = slot_name(host, device_pci(device));
    return key_matches(selector, "slot", slot) && key_matches(selector, "model", device->model) &&
           key_matches(selector, "arch", device->arch) &&
           key_matches(selector, "device", device->uuid);
}
