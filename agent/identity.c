#include "agent/identity.h"

#include "base/error.h"
#include "base/files.h"

static const char GROUP[] = "identity";

static gboolean save(const Identity *identity, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_string(file, GROUP, "secret_key", identity->own.secret.text);
    if (identity->enrolled)
        g_key_file_set_string(file, GROUP, "farm_key", identity->farm.text);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    return write_private_file(identity->path, text, -1, error);
}

static gboolean load(Identity *identity, GError **error)
{
    g_autofree char *text = read_secret_file(identity->path, error);
    if (!text)
        return FALSE;
    /* GLib's errors would quote the line, key and all. */
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_data(file, text, (gsize)-1, G_KEY_FILE_NONE, NULL);
    g_autofree char *secret_text = g_key_file_get_string(file, GROUP, "secret_key", NULL);
    g_autofree char *farm_text = g_key_file_get_string(file, GROUP, "farm_key", NULL);
    CurveKey secret;
    if (!secret_text || !curve_key_parse(secret_text, &secret, NULL) ||
        (farm_text && !curve_key_parse(farm_text, &identity->farm, NULL)))
        return fail(error, ERROR_INPUT, "%s is damaged; to join anew, use a new --state-dir",
                    identity->path);
    identity->own = curve_pair_from_secret(&secret);
    identity->enrolled = farm_text != NULL;
    return TRUE;
}

static gboolean load_or_create(Identity *identity, GError **error)
{
    if (g_file_test(identity->path, G_FILE_TEST_EXISTS))
        return load(identity, error);
    /* Saved before it is sent anywhere, so that a crash cannot leave an enrolled key behind. */
    identity->own = curve_pair_generate();
    return save(identity, error);
}

static gboolean take_token(Identity *identity, const char *token_file, GError **error)
{
    if (identity->enrolled && (!token_file || !g_file_test(token_file, G_FILE_TEST_EXISTS)))
        return TRUE;
    if (!token_file)
        return fail(error, ERROR_INPUT, "this agent has not joined a farm; pass --join-token-file");
    JoinToken token;
    if (!join_token_read(token_file, &token, error))
        return FALSE;
    if (identity->enrolled && !g_str_equal(identity->farm.text, token.farm.text))
        return fail(error, ERROR_INPUT,
                    "%s belongs to another farm than the join token; use a new --state-dir",
                    identity->path);
    identity->farm = token.farm;
    identity->joiner = token.joiner;
    return TRUE;
}

Identity *identity_open(const char *state_dir, const char *join_token_file, GError **error)
{
    g_autoptr(Identity) identity = g_new0(Identity, 1);
    identity->path = g_build_filename(state_dir, "identity", NULL);
    if (!load_or_create(identity, error))
        return NULL;
    return take_token(identity, join_token_file, error) ? g_steal_pointer(&identity) : NULL;
}

Identity *identity_peek(const char *state_dir, const char *join_token_file, GError **error)
{
    g_autoptr(Identity) identity = g_new0(Identity, 1);
    identity->path = state_dir ? g_build_filename(state_dir, "identity", NULL) : NULL;
    gboolean is_new = !identity->path || !g_file_test(identity->path, G_FILE_TEST_EXISTS);
    if (!is_new && !load(identity, error))
        return NULL;
    return take_token(identity, join_token_file, error) ? g_steal_pointer(&identity) : NULL;
}

void identity_free(Identity *identity)
{
    g_free(identity->path);
    g_free(identity);
}

const CurvePair *identity_key(const Identity *identity)
{
    return identity->enrolled ? &identity->own : &identity->joiner;
}

const char *identity_refusal(const Identity *identity, gboolean known)
{
    static const char *const REASONS[2][2] = {
        {"the join token: the farm has no such token",
         "the join token: it has expired or was revoked"},
        {"this agent's key: the farm does not know it; to join anew, use a new --state-dir",
         "this agent's key: it was revoked; to join anew, use a new --state-dir"},
    };
    return REASONS[identity->enrolled][known];
}

gboolean identity_mark_enrolled(Identity *identity, GError **error)
{
    identity->enrolled = TRUE;
    return save(identity, error);
}
