/* The table of routes, and what a handler gets. Handlers know nothing of the HTTP server. */
#pragma once

#include "coordinator/tokens.h"

#include <stdio.h>

typedef struct {
    Db *db;
    Caller caller;
    gint64 path_id;    /* what stood for {id} in the path */
    json_t *arguments; /* from the query string: an array of text under each name */
    FILE *body;
} Call;

/* A reply that is too large to hold. `next` appends some of it, or nothing at the end. */
typedef struct Stream Stream;
struct Stream {
    gboolean (*next)(Stream *stream, Db *db, GString *text, GError **error);
    void (*free)(Stream *stream);
    const char *content_type;
};

typedef struct {
    const char *method, *path;
    const char *arguments; /* the names that it takes, apart by spaces */
    Role role;             /* the least that a token needs */
    json_t *(*handle)(const Call *call, GError **error);
    Stream *(*open_stream)(const Call *call, GError **error); /* in place of `handle` */
    gint64 max_body_bytes;
    const char *text_type; /* if set, `handle` gives a string, which is sent as it is */
    gboolean needs_no_token;
} Route;

const Route *route_find(const char *method, const char *path, gint64 *path_id, GError **error);

json_t *handle_health(const Call *call, GError **error);
json_t *handle_benchmarks(const Call *call, GError **error);
json_t *handle_results(const Call *call, GError **error);
json_t *handle_compare(const Call *call, GError **error);
json_t *handle_outliers(const Call *call, GError **error);
json_t *handle_changes(const Call *call, GError **error);
json_t *handle_report(const Call *call, GError **error);
json_t *handle_submit(const Call *call, GError **error);
json_t *handle_jobs(const Call *call, GError **error);
json_t *handle_job(const Call *call, GError **error);
json_t *handle_tasks(const Call *call, GError **error);
json_t *handle_cancel(const Call *call, GError **error);
json_t *handle_retry(const Call *call, GError **error);
json_t *handle_schedules(const Call *call, GError **error);
json_t *handle_add_schedule(const Call *call, GError **error);
json_t *handle_remove_schedule(const Call *call, GError **error);
json_t *handle_devices(const Call *call, GError **error);
json_t *handle_device_list(const Call *call, GError **error);
json_t *handle_drain(const Call *call, GError **error);
json_t *handle_resume(const Call *call, GError **error);
json_t *handle_forget(const Call *call, GError **error);
json_t *handle_agents(const Call *call, GError **error);
json_t *handle_revoke_agent(const Call *call, GError **error);
json_t *handle_tokens(const Call *call, GError **error);
json_t *handle_create_token(const Call *call, GError **error);
json_t *handle_revoke_token(const Call *call, GError **error);
json_t *handle_metrics(const Call *call, GError **error);
json_t *handle_import(const Call *call, GError **error);
Stream *open_export(const Call *call, GError **error);
json_t *handle_result(const Call *call, GError **error);
json_t *handle_settled_results(const Call *call, GError **error);
json_t *handle_history(const Call *call, GError **error);
json_t *handle_runs(const Call *call, GError **error);
json_t *handle_exclude(const Call *call, GError **error);
json_t *handle_restore(const Call *call, GError **error);
json_t *handle_prune(const Call *call, GError **error);
