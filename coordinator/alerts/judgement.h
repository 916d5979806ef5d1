/* Puts `check` and `changes` to some devices, on one snapshot of the record. */
#pragma once

#include "base/json.h"
#include "coordinator/db/db.h"

/* A row of list_unjudged.sql. */
typedef struct {
    gint64 id;
    const char *device;
    const char *unjudged; /* the ids of its rows there, as an SQL array */
    gint64 results;       /* how many of each series to search */
} Unjudged;

/* The argument of store_judgements.sql. */
char *judge_devices(Db *db, const Unjudged *devices, gsize count, GError **error);
