#include "coordinator/routes/admission.h"

#include "base/error.h"
#include "base/files.h"
#include "coordinator/limiter.h"

#include <string.h>

enum { DATABASE_CONNECTIONS = 2 };

struct Admission {
    GAsyncQueue *idle_dbs;
    Limiter *limiter;
    int rate;
};

G_DEFINE_QUARK(gpufarm_admission_error, admission_error)

Admission *admission_new(const char *database_url, int rate)
{
    Admission *admission = g_new(Admission, 1);
    *admission =
        (Admission){db_pool_new(database_url, DATABASE_CONNECTIONS, 0), limiter_new(rate), rate};
    return admission;
}

void admission_free(Admission *admission)
{
    g_async_queue_unref(admission->idle_dbs);
    limiter_free(admission->limiter);
    g_free(admission);
}

GAsyncQueue *admission_dbs(const Admission *admission)
{
    return admission->idle_dbs;
}

static gboolean charge_rate_limit(Admission *admission, const char *sender, GError **error)
{
    if (limiter_take(admission->limiter, sender, 1, g_get_monotonic_time()))
        return TRUE;
    g_set_error(error, ADMISSION_ERROR, 0, "too many requests; the limit is %d a second",
                admission->rate);
    return FALSE;
}

static gboolean verify(Admission *admission, const char *fingerprint, Caller *caller,
                       GError **error)
{
    Db *db = g_async_queue_pop(admission->idle_dbs);
    gboolean good = api_token_verify(db, fingerprint, caller, error);
    g_async_queue_push(admission->idle_dbs, db);
    return good;
}

gboolean admission_check(Admission *admission, const Route *route, const char *authorization,
                         const char *address, Caller *caller, GError **error)
{
    static const char SCHEME[] = "Bearer ";
    g_autofree char *fingerprint =
        authorization && g_ascii_strncasecmp(authorization, SCHEME, strlen(SCHEME)) == 0
            ? api_token_fingerprint(authorization + strlen(SCHEME))
            : NULL;
    /* Behind a proxy all clients share one address, so a known token is charged in its place. */
    gboolean known = fingerprint && limiter_knows(admission->limiter, fingerprint);
    if (!charge_rate_limit(admission, known ? fingerprint : address, error))
        return FALSE;
    if (route->needs_no_token)
        return TRUE;
    if (!fingerprint)
        return fail(error, ERROR_DENIED, "send the header 'Authorization: Bearer TOKEN'");
    if (g_str_has_prefix(authorization + strlen(SCHEME), JOIN_TOKEN_PREFIX))
        return fail(error, ERROR_DENIED, "that is a join token, which is only for agents");
    if (!verify(admission, fingerprint, caller, error))
        return FALSE;
    if (!known && !charge_rate_limit(admission, fingerprint, error))
        return FALSE;
    /* A token's sessions share its limit. */
    if (!charge_rate_limit(admission, DB_INTEGER(caller->token_id), error))
        return FALSE;
    if (route->refuses_sessions && *caller->session)
        return fail(error, ERROR_FORBIDDEN, "this takes a token itself, not a session");
    return caller->role <= route->role ||
           fail(error, ERROR_FORBIDDEN, "this takes the role %s, and the token's is %s",
                ROLE_NAMES[route->role], ROLE_NAMES[caller->role]);
}

gboolean admission_check_owner(const Caller *caller, gint64 owner_token_id, GError **error)
{
    return caller->role == ROLE_ADMIN || caller->token_id == owner_token_id ||
           fail(error, ERROR_FORBIDDEN, "only its owner's token or an admin's can do that");
}
