/* The table of routes, and what a handler gets. Handlers know nothing of the HTTP server. */
#pragma once

#include "analysis/questions/questions.h"
#include "base/arguments.h"
#include "base/json.h"
#include "base/option.h"
#include "coordinator/tokens.h"

#include <stdio.h>

typedef struct {
    Db *db;
    Caller caller;
    gint64 path_id;       /* what stood for {id} in the path */
    Arguments *arguments; /* from the query string */
    FILE *body;
} Call;

/* A reply that is too large to hold. `next` appends some of it, or nothing at the end. */
typedef struct Stream Stream;
struct Stream {
    gboolean (*next)(Stream *stream, Db *db, GString *text, GError **error);
    void (*free)(Stream *stream);
    const char *content_type;
};

/* What a request waits behind, for a connection to the database. */
typedef enum {
    LANE_QUICK,
    LANE_SLOW, /* its time grows with the number of figures stored */
    LANE_IMPORT,
    LANE_COUNT,
} Lane;

typedef struct {
    const char *method, *path;
    const Option *const *options; /* NULL for none */
    json_t *(*handle)(const Call *call, GError **error);
    Role role; /* the least that a token needs */
    Lane lane;
    Stream *(*open_stream)(const Call *call, GError **error); /* in place of `handle` */
    Question *question;   /* likewise; it is asked of the farm's record */
    const char *required; /* an argument that the handler insists on, for the OpenAPI description */
    gint64 max_body_bytes;
    const char *text_type; /* if set, `handle` gives a string, which is sent as it is */
    gboolean needs_no_token;
    gboolean refuses_sessions; /* since it would let one outlive its day */
    gboolean keeps_card_names; /* such as gpu101:3; any other handler gets UUIDs for them */
} Route;

/* Ends with a zeroed one. */
extern const Route ROUTES[];

const Route *route_find(const char *method, const char *path, gint64 *path_id, GError **error);
GStrv route_argument_names(const Route *route);

typedef json_t *Handler(const Call *call, GError **error);

/* The coordinator itself */
Handler handle_health, handle_metrics;
/* Who is let in */
Handler handle_me, handle_begin_session, handle_end_session, handle_tokens, handle_create_token,
    handle_revoke_token, handle_agents, handle_revoke_agent, handle_reinstate;
/* The fleet */
Handler handle_devices, handle_device_file, handle_drain, handle_resume, handle_forget;
/* The queue */
Handler handle_benchmarks, handle_submit, handle_jobs, handle_job, handle_job_spec, handle_tasks,
    handle_cancel, handle_retry, handle_schedules, handle_add_schedule, handle_remove_schedule,
    handle_add_file, handle_keep_file;
/* The record */
Handler handle_facets, handle_settled_results, handle_result, handle_result_code, handle_runs,
    handle_exclude, handle_restore, handle_label, handle_import, handle_imports, handle_prune;
/* Baselines */
Handler handle_check_by_file, handle_baselines, handle_create_baseline, handle_import_baseline,
    handle_use_baseline, handle_remove_baseline;
/* Alerts */
Handler handle_alerts, handle_ack, handle_receivers, handle_add_receiver, handle_test_receiver,
    handle_remove_receiver;
enum { RECEIVER_URL_MAX_BYTES = 4096 };

Stream *open_export(const Call *call, GError **error);
