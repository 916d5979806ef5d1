/* Joins libmicrohttpd to the routes. Each connection has a thread, which borrows a Db only while a
 * handler runs, so a slow client holds none. A request's work is cancelled when its client leaves.
 */
#include "coordinator/http/server.h"

#include "base/api_options.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "coordinator/cancellation.h"
#include "coordinator/counters.h"
#include "coordinator/db/card_directory.h"
#include "coordinator/http/pages.h"
#include "coordinator/http/turns.h"
#include "coordinator/routes/admission.h"
#include "coordinator/routes/replies.h"
#include "coordinator/scratch_file.h"

#include <string.h>

enum {
    HANDLER_CONNECTIONS = 11,
    HEALTH_TIMEOUT_S = 5,
    LAST_REPLIES_TIMEOUT_US = 2 * G_USEC_PER_SEC,
};

/* There are as many turns as Dbs, so a request that has a turn never waits for a Db. */
typedef struct {
    Turns *turns;
    GAsyncQueue *idle_dbs;
} Pool;

struct Api {
    struct MHD_Daemon *daemon;
    Admission *admission;
    Pool admission_pool, handler_pool;
    int wait_s;
    int replies_owed; /* atomic */
};

typedef struct {
    const Route *route;
    Call call;
    gint64 body_bytes;
    gboolean is_owed_reply;
    json_t *reply; /* freed once it is sent, since a large one takes a while */
    GError *error;
} Request;

typedef struct {
    const Pool *pool;
    Lane lane;
    Stream *stream;
    GString *ready;
    gsize sent;
    struct MHD_Connection *connection;
} Download;

static Pool pool_with_turns(GAsyncQueue *idle_dbs)
{
    return (Pool){turns_new(g_async_queue_length(idle_dbs)), idle_dbs};
}

static Db *borrow_db(const Pool *pool, Lane lane, int wait_s, GError **error)
{
    return turn_begin(pool->turns, lane, wait_s, error) ? g_async_queue_pop(pool->idle_dbs) : NULL;
}

static void return_db(const Pool *pool, Lane lane, Db *db)
{
    /* The session that was used last has its caches warm. */
    g_async_queue_push_front(pool->idle_dbs, db);
    turn_end(pool->turns, lane);
}

static unsigned status_for(const GError *error)
{
    static const unsigned STATUSES[] = {
        [ERROR_FAILED] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [ERROR_INPUT] = MHD_HTTP_BAD_REQUEST,
        [ERROR_TOO_LARGE] = MHD_HTTP_CONTENT_TOO_LARGE,
        [ERROR_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
        [ERROR_DENIED] = MHD_HTTP_UNAUTHORIZED,
        [ERROR_FORBIDDEN] = MHD_HTTP_FORBIDDEN,
        [ERROR_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
    };
    return error->domain == ADMISSION_ERROR ? MHD_HTTP_TOO_MANY_REQUESTS
                                            : STATUSES[error_code(error)];
}

static const char *outcome_of(unsigned status)
{
    if (status == MHD_HTTP_UNAUTHORIZED || status == MHD_HTTP_FORBIDDEN)
        return "denied";
    if (status == MHD_HTTP_TOO_MANY_REQUESTS)
        return "throttled";
    return status == MHD_HTTP_OK                     ? "ok"
           : status < MHD_HTTP_INTERNAL_SERVER_ERROR ? "rejected"
                                                     : "failed";
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status,
                               const char *content_type, struct MHD_Response *response)
{
    MHD_add_response_header(response, "Content-Type", content_type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, "Retry-After", "1");
    counter_add(COUNTER_HTTP_REQUESTS, outcome_of(status), 1);
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result respond_json(struct MHD_Connection *connection, unsigned status,
                                    const json_t *body)
{
    char *text = json_to_text(body);
    return respond(connection, status, "application/json",
                   MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE));
}

static enum MHD_Result respond_error(struct MHD_Connection *connection, const GError *error)
{
    if (status_for(error) == MHD_HTTP_INTERNAL_SERVER_ERROR)
        g_warning("API: %s", error->message);
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    g_autoptr(json_t) body = json_pack("{s:s}", "error", message);
    return respond_json(connection, status_for(error), body);
}

static enum MHD_Result add_argument(void *data, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                    const char *name, size_t name_length G_GNUC_UNUSED,
                                    const char *value, size_t length)
{
    Request *request = data;
    g_auto(GStrv) known = route_argument_names(request->route);
    int index = text_lookup("argument", name, (const char *const *)known, &request->error);
    if (index < 0)
        return MHD_NO;
    if (!value || !g_utf8_validate_len(value, length, NULL)) {
        fail(&request->error, ERROR_INPUT, "%s needs a value, in UTF-8", known[index]);
        return MHD_NO;
    }
    arguments_add(request->call.arguments, known[index], value);
    return MHD_YES;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Other APIs take the key in this header, and a client that sends it so counts on it. */
static void add_idempotency_header(struct MHD_Connection *connection, Request *request)
{
    const char *key = header(connection, "Idempotency-Key");
    if (!key)
        return;
    g_auto(GStrv) known = route_argument_names(request->route);
    if (g_strv_contains((const char *const *)known, IDEMPOTENCY_KEY))
        add_argument(request, MHD_HEADER_KIND, IDEMPOTENCY_KEY, 0, key, strlen(key));
}

static gboolean check_body_size(const Route *route, gint64 bytes, GError **error)
{
    g_autofree char *limit = quantity_format(route->max_body_bytes, UNIT_BYTES);
    return bytes <= route->max_body_bytes ||
           fail(error, ERROR_TOO_LARGE, "the body is larger than this route's limit of %s", limit);
}

static gboolean pass_admission(Api *api, struct MHD_Connection *connection, Request *request)
{
    const Route *route = request->route;
    /* The admission's queries are tiny, so one that takes this long means that the database is
     * stuck. */
    cancellation_watch(listener_socket(connection),
                       route->needs_no_token ? HEALTH_TIMEOUT_S : api->wait_s);
    if (!turn_begin(api->admission_pool.turns, LANE_QUICK, 0, &request->error))
        return FALSE;
    g_autofree char *peer = listener_peer(connection);
    gboolean passed = admission_check(api->admission, route, header(connection, "Authorization"),
                                      peer, &request->call.caller, &request->error);
    turn_end(api->admission_pool.turns, LANE_QUICK);
    return passed;
}

/* All that the headers alone can decide, so that a stranger's body is never read. */
static void admit(Api *api, struct MHD_Connection *connection, const char *method, const char *path,
                  Request *request)
{
    GError **error = &request->error;
    const char *length = header(connection, "Content-Length");
    const Route *route = request->route = route_find(method, path, &request->call.path_id, error);
    if (!route || !pass_admission(api, connection, request))
        return;
    if (!check_body_size(route, length ? g_ascii_strtoll(length, NULL, 10) : 0, error))
        return;
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_argument, request);
    if (!*error)
        add_idempotency_header(connection, request);
    if (!*error && route->max_body_bytes > 0)
        request->call.body = scratch_file_open(error);
}

static void take_body(Request *request, const char *data, size_t size)
{
    request->body_bytes += (gint64)size;
    if (request->error || !check_body_size(request->route, request->body_bytes, &request->error))
        return;
    if (fwrite(data, size, 1, request->call.body) != 1)
        fail_errno(&request->error, "cannot keep the upload in %s", g_get_tmp_dir());
}

/* It is too late for a 503, so this waits for its turn for as long as the client does. */
static gboolean fetch_next_page(Download *download, GError **error)
{
    g_string_truncate(download->ready, download->sent = 0);
    Db *db = borrow_db(download->pool, download->lane, 0, error);
    if (!db)
        return FALSE;
    gboolean ok = download->stream->next(download->stream, db, download->ready, error);
    return_db(download->pool, download->lane, db);
    listener_restart_idle_time(download->connection);
    return ok;
}

static ssize_t read_download(void *data, uint64_t position G_GNUC_UNUSED, char *buffer, size_t room)
{
    Download *download = data;
    g_autoptr(GError) error = NULL;
    if (download->sent == download->ready->len && !fetch_next_page(download, &error)) {
        /* Breaks the chunked encoding off, so the client cannot take a part for the whole. */
        g_warning("API: a download broke off: %s", error->message);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    gsize count = MIN(room, download->ready->len - download->sent);
    memcpy(buffer, download->ready->str + download->sent, count);
    download->sent += count;
    return count ? (ssize_t)count : MHD_CONTENT_READER_END_OF_STREAM;
}

static void free_download(void *data)
{
    Download *download = data;
    download->stream->free(download->stream);
    g_string_free(download->ready, TRUE);
    g_free(download);
}

/* With its first page, so that a failure there still gets a status. */
static Download *open_download(const Pool *pool, const Route *route, const Call *call,
                               GError **error)
{
    Stream *stream = route->open_stream(call, error);
    if (!stream)
        return NULL;
    Download *download = g_new(Download, 1);
    *download = (Download){pool, route->lane, stream, g_string_new(NULL)};
    if (!stream->next(stream, call->db, download->ready, error))
        g_clear_pointer(&download, free_download);
    return download;
}

/* Fills in the request's reply or its error, or else returns a download. */
static Download *run_handler(const Pool *pool, int wait_s, Request *request)
{
    const Route *route = request->route;
    Call *call = &request->call;
    call->db = borrow_db(pool, route->lane, wait_s, &request->error);
    if (!call->db)
        return NULL;
    Download *download = NULL;
    gboolean is_ready = route->keeps_card_names ||
                        farm_resolve_arguments(call->db, call->arguments, &request->error);
    if (is_ready && route->open_stream)
        download = open_download(pool, route, call, &request->error);
    else if (is_ready && route->question)
        request->reply = reply_question(call, route->question, &request->error);
    else if (is_ready)
        request->reply = route->handle(call, &request->error);
    return_db(pool, route->lane, g_steal_pointer(&call->db));
    /* A handler may report a cancelled read or query as some other error. */
    g_autoptr(GError) cancelled = NULL;
    if (request->error && !cancellation_check(&cancelled)) {
        g_error_free(request->error);
        request->error = g_steal_pointer(&cancelled);
    }
    return download;
}

/* With the admission's connections, so that it answers however busy the others are. */
static enum MHD_Result answer_health(Api *api, struct MHD_Connection *connection, Request *request)
{
    if (turns_check_moving(api->handler_pool.turns, HEALTH_TIMEOUT_S, &request->error))
        run_handler(&api->admission_pool, 0, request);
    return request->error ? respond_error(connection, request->error)
                          : respond_json(connection, MHD_HTTP_OK, request->reply);
}

static enum MHD_Result answer(Api *api, struct MHD_Connection *connection, Request *request)
{
    const Route *route = request->route;
    FILE *body = request->call.body;
    if (!request->error && body && fseek(body, 0, SEEK_SET) != 0)
        fail_errno(&request->error, "cannot keep the upload in %s", g_get_tmp_dir());
    if (request->error)
        return respond_error(connection, request->error);
    if (route->needs_no_token)
        return answer_health(api, connection, request);

    request->is_owed_reply = TRUE;
    g_atomic_int_inc(&api->replies_owed);
    cancellation_watch(listener_socket(connection), 0);
    Download *download = run_handler(&api->handler_pool, api->wait_s, request);
    if (request->error)
        return respond_error(connection, request->error);
    if (download) {
        download->connection = connection;
        return respond(connection, MHD_HTTP_OK, download->stream->content_type,
                       MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 64 * KiB, read_download,
                                                         download, free_download));
    }
    if (route->text_type)
        return respond(connection, MHD_HTTP_OK, route->text_type,
                       MHD_create_response_from_buffer(json_string_length(request->reply),
                                                       (void *)json_string_value(request->reply),
                                                       MHD_RESPMEM_MUST_COPY));
    return respond_json(connection, MHD_HTTP_OK, request->reply);
}

/* Called once for the headers, once for each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *api, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version G_GNUC_UNUSED,
                                  const char *data, size_t *size, void **state)
{
    Request *request = *state;
    if (!request) {
        StaticFile page = page_find(path);
        if (page.content_type && g_str_equal(method, "GET"))
            return respond(connection, MHD_HTTP_OK, page.content_type,
                           MHD_create_response_from_buffer(page.size, (void *)page.data,
                                                           MHD_RESPMEM_PERSISTENT));
        request = *state = g_new0(Request, 1);
        request->call.arguments = arguments_new();
        admit(api, connection, method, path, request);
        return request->error ? respond_error(connection, request->error) : MHD_YES;
    }
    if (*size == 0)
        return answer(api, connection, request);
    take_body(request, data, *size);
    *size = 0;
    return MHD_YES;
}

static void on_request_end(void *data, struct MHD_Connection *connection G_GNUC_UNUSED,
                           void **state, enum MHD_RequestTerminationCode how G_GNUC_UNUSED)
{
    Api *api = data;
    Request *request = g_steal_pointer(state);
    if (!request)
        return;
    if (request->is_owed_reply)
        g_atomic_int_add(&api->replies_owed, -1);
    json_decref(request->reply);
    arguments_free(request->call.arguments);
    g_clear_pointer(&request->call.body, fclose);
    g_clear_error(&request->error);
    g_free(request);
}

Api *api_start(const ApiOptions *options, const char *database_url, GError **error)
{
    g_autoptr(Api) api = g_new0(Api, 1);
    api->wait_s = options->wait_s;
    api->admission = admission_new(database_url, options->rate);
    api->admission_pool = pool_with_turns(admission_dbs(api->admission));
    api->handler_pool =
        pool_with_turns(db_pool_new(database_url, HANDLER_CONNECTIONS, options->wait_s));
    api->daemon = listener_start(&options->listener, on_request, on_request_end, api, error);
    return api->daemon ? g_steal_pointer(&api) : NULL;
}

/* Stopping the daemon cuts connections, and a client should learn what became of its request. */
static void await_last_replies(Api *api)
{
    gint64 deadline_us = g_get_monotonic_time() + LAST_REPLIES_TIMEOUT_US;
    while (g_atomic_int_get(&api->replies_owed) > 0 && g_get_monotonic_time() < deadline_us)
        g_usleep(G_USEC_PER_SEC / 100);
}

void api_stop(Api *api)
{
    await_last_replies(api);
    g_clear_pointer(&api->daemon, MHD_stop_daemon);
    turns_free(api->handler_pool.turns);
    g_async_queue_unref(api->handler_pool.idle_dbs);
    turns_free(api->admission_pool.turns);
    admission_free(api->admission);
    g_free(api);
}
