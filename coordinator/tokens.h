/* The farm's key, and the tokens that let people and agents in. The database holds nothing from
 * which a token could be made. */
#pragma once

#include "coordinator/db/db.h"
#include "transport/curve.h"

/* Each of the first three may do all that the later ones may. A join token is for agents. */
typedef enum { ROLE_ADMIN, ROLE_SUBMITTER, ROLE_VIEWER, ROLE_JOIN } Role;
extern const char *const ROLE_NAMES[];

enum { FINGERPRINT_CHARACTERS = 64 };

typedef struct {
    gint64 token_id;
    Role role;
    char session[FINGERPRINT_CHARACTERS + 1]; /* empty if it showed the token itself */
} Caller;

/* Made by the first coordinator to start. */
gboolean farm_key_load(Db *db, CurvePair *key, GError **error);

/* What a token's jobs may bring of their own. */
typedef struct {
    gboolean kernels, programs;
} RemoteCode;

/* A token or a session that was just made. Its text cannot be had again. */
typedef struct {
    char *text;
    gint64 id; /* 0 for a session */
    RemoteCode allowed;
    gint64 expires_us; /* 0 for never */
} NewToken;

void new_token_clear(NewToken *token);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NewToken, new_token_clear)

/* A lifetime of 0 has no end. */
gboolean token_create(Db *db, const char *name, Role role, RemoteCode allowed, gint64 lifetime_s,
                      NewToken *token, GError **error);
/* `kind` is "kernel" or "program". */
gboolean token_check_remote_code(Db *db, gint64 token_id, const char *kind, GError **error);
/* A session acts as the caller's own token for a day. */
gboolean session_create(Db *db, const Caller *caller, NewToken *session, GError **error);
/* Admits the token in the file, after writing a new one if there is no such file, and revokes
 * the one that the file held before. For an admin's file, api_token_verify() does so again whenever
 * the file has changed. Call it before any thread starts. */
gboolean token_provide(Db *db, Role role, const char *path, GError **error);

char *api_token_fingerprint(const char *token);
gboolean api_token_verify(Db *db, const char *fingerprint, Caller *caller, GError **error);
