/* The table of routes, and what a handler gets. Handlers know nothing of the HTTP server. */
#pragma once

#include "coordinator/db/db.h"

#include <stdio.h>

typedef struct {
    Db *db;
    gint64 token_id;
    gint64 path_id;    /* what stood for {id} in the path */
    json_t *arguments; /* from the query string: an array of text under each name */
    FILE *body;
} Call;

/* A reply that is too large to hold. `next` appends some of it, or nothing at the end. */
typedef struct Stream Stream;
struct Stream {
    gboolean (*next)(Stream *stream, Db *db, GString *text, GError **error);
    void (*free)(Stream *stream);
};

typedef struct {
    const char *method, *path;
    const char *arguments; /* the names that it takes, apart by spaces */
    json_t *(*handle)(const Call *call, GError **error);
    Stream *(*open_stream)(const Call *call, GError **error); /* in place of `handle` */
    gint64 max_body_bytes;
    gboolean needs_no_token;
} Route;

const Route *route_find(const char *method, const char *path, gint64 *path_id, GError **error);

json_t *handle_health(const Call *call, GError **error);
json_t *handle_benchmarks(const Call *call, GError **error);
json_t *handle_devices(const Call *call, GError **error);
json_t *handle_results(const Call *call, GError **error);
json_t *handle_compare(const Call *call, GError **error);
json_t *handle_outliers(const Call *call, GError **error);
json_t *handle_changes(const Call *call, GError **error);
json_t *handle_report(const Call *call, GError **error);
json_t *handle_submit(const Call *call, GError **error);
json_t *handle_jobs(const Call *call, GError **error);
json_t *handle_job(const Call *call, GError **error);
json_t *handle_tasks(const Call *call, GError **error);
json_t *handle_import(const Call *call, GError **error);
Stream *open_export(const Call *call, GError **error);
