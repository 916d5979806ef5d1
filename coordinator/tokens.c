#include "coordinator/tokens.h"

#include "common/error.h"
#include "common/files.h"

#include <string.h>

enum { MIN_API_TOKEN_CHARACTERS = 32 };

gboolean farm_key_load(Db *db, CurvePair *key, GError **error)
{
    CurvePair fresh = curve_pair_generate();
    g_autoptr(json_t) row = db_row(db, "farm_key", DB_ARGS(fresh.secret.text), error);
    CurveKey secret;
    if (!row || !curve_key_parse(json_text_at(row, "secret_key"), &secret, error))
        return FALSE;
    *key = curve_pair_from_secret(&secret);
    return TRUE;
}

static char *sha256(const char *text)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static gboolean write_unless_present(const char *path, const char *token, GError **error)
{
    g_autofree char *line = g_strconcat(token, "\n", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) || write_private_file(path, line, -1, error);
}

gboolean api_token_provide(Db *db, const char *path, GError **error)
{
    /* A new key is 256 bits from the system's secure source, which GLib has no call for. */
    CurvePair randomness = curve_pair_generate();
    g_autofree char *digits = sha256(randomness.secret.text);
    g_autofree char *fresh = g_strconcat("gfapi1.", digits, NULL);
    if (!write_unless_present(path, fresh, error))
        return FALSE;
    g_autofree char *token = read_secret_file(path, error);
    if (!token)
        return FALSE;
    if (strlen(token) < MIN_API_TOKEN_CHARACTERS)
        return fail(error, ERROR_INPUT, "the token in %s is shorter than %d characters", path,
                    MIN_API_TOKEN_CHARACTERS);
    g_autofree char *hash = sha256(token);
    return db_run(db, "add_api_token", DB_ARGS("admin", hash), error);
}

gboolean join_token_provide(Db *db, const CurveKey *farm, const char *path, GError **error)
{
    JoinToken token = {*farm, curve_pair_generate()};
    g_autofree char *fresh = join_token_format(&token);
    if (!write_unless_present(path, fresh, error) || !join_token_read(path, &token, error))
        return FALSE;
    if (!g_str_equal(token.farm.text, farm->text))
        return fail(error, ERROR_INPUT, "the join token in %s is another farm's; remove the file",
                    path);
    return db_run(db, "add_join_token", DB_ARGS("join", token.joiner.public.text), error);
}

gint64 api_token_verify(Db *db, const char *token, GError **error)
{
    g_autofree char *hash = sha256(token);
    g_autoptr(json_t) row = db_row(db, "find_api_token", DB_ARGS(hash), error);
    if (json_is_null(row))
        fail(error, ERROR_DENIED, "the token is not one of this farm's, or was revoked");
    return json_integer_at(row, "id");
}
