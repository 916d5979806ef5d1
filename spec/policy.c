#include "spec/policy.h"

#include "base/error.h"
#include "base/units.h"

const Policy DEFAULT_POLICY = {.repeats = 1, .patience_s = 600};

typedef struct {
    const char *key;
    glong offset;
    gint64 min, max; /* both 0 for a length of time */
} PolicyKey;

static const PolicyKey SETTINGS[] = {
    {"repeats", G_STRUCT_OFFSET(Policy, repeats), 1, 1000},
    {"priority", G_STRUCT_OFFSET(Policy, priority), -100, 100},
    {"expect", G_STRUCT_OFFSET(Policy, expect), 1, 1000000},
    {"timeout", G_STRUCT_OFFSET(Policy, timeout_s)},
    {"deadline", G_STRUCT_OFFSET(Policy, deadline_s)},
    {"patience", G_STRUCT_OFFSET(Policy, patience_s)},
    {"budget", G_STRUCT_OFFSET(Policy, budget_s)},
};

static const PolicyKey *find(const char *key)
{
    for (gsize i = 0; i < G_N_ELEMENTS(SETTINGS); i++)
        if (g_str_equal(SETTINGS[i].key, key))
            return &SETTINGS[i];
    return NULL;
}

gboolean policy_has(const char *key)
{
    return find(key) != NULL;
}

gboolean policy_set(Policy *policy, const char *key, const char *text, GError **error)
{
    const PolicyKey *setting = find(key);
    gint64 *value = G_STRUCT_MEMBER_P(policy, setting->offset);
    if (value == &policy->budget_s && g_ascii_strcasecmp(text, "none") == 0) {
        *value = 0;
        return TRUE;
    }
    if (setting->max == 0)
        return duration_parse(text, value, error);
    return integer_parse(text, setting->min, setting->max, value, error);
}
