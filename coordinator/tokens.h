/* The farm's key, and the tokens that let people and agents in. The database holds nothing from
 * which a token could be made. */
#pragma once

#include "common/curve.h"
#include "coordinator/db/db.h"

/* Made by the first coordinator to start. */
gboolean farm_key_load(Db *db, CurvePair *key, GError **error);

/* Each admits the token in the file, after writing a new one if there is no such file. */
gboolean api_token_provide(Db *db, const char *path, GError **error);
gboolean join_token_provide(Db *db, const CurveKey *farm, const char *path, GError **error);

/* The token's id, or 0 with an error. */
gint64 api_token_verify(Db *db, const char *token, GError **error);
