/* Moves messages between the sockets, which only the main loop touches, and the workers, which
 * alone touch the database. All requests of one key go to one worker, so they are served in order.
 * Nothing here needs to survive a restart: an agent whose request goes unanswered asks again. */
#include "coordinator/fleet/fleet.h"

#include "base/units.h"
#include "coordinator/counters.h"
#include "coordinator/fleet/requests.h"
#include "coordinator/fleet/watch.h"
#include "coordinator/limiter.h"
#include "transport/curve_server.h"
#include "transport/socket.h"

#include <string.h>

/* The last worker checks keys, so that many new connections do not delay requests. */
enum { REQUEST_WORKERS = 4, WORKERS };
enum { MAX_WAITING = 4096, MAX_WAITING_BYTES = 64 * MiB };
/* Towards the rate limit, a large request counts once more for each of these. */
static const double BYTES_PER_REQUEST = 64 * KiB;

/* The frames of a request on a ROUTER, and of one to a ZAP handler (ZeroMQ RFC 27). */
enum { ROUTE, BODY, REQUEST_FRAMES };
enum { ZAP_DELIMITER = 1, ZAP_VERSION, ZAP_ID, ZAP_DOMAIN, ZAP_ADDRESS, ZAP_KEY = 8, ZAP_FRAMES };

typedef struct {
    GThread *thread;
    GAsyncQueue *waiting; /* Exchanges, or the Worker itself to end it */
    Db *db;
} Worker;

struct Fleet {
    CurveServer server;
    guint agents_watch, zap_watch;
    int lease_s;
    Limiter *limiter;
    gsize waiting_bytes;
    Worker workers[WORKERS];
    GAsyncQueue *answered;
    GHashTable *to_wake; /* by key, the route of each agent heard from since the last wake */
    Watch *watch;
};

typedef struct {
    Fleet *fleet;
    void *socket;
    char *key;
    GPtrArray *frames; /* the request, which the worker replaces with the reply */
    gsize bytes;
} Exchange;

static void exchange_free(gpointer data)
{
    Exchange *exchange = data;
    g_free(exchange->key);
    g_ptr_array_unref(exchange->frames);
    g_free(exchange);
}

static gboolean send_answers(gpointer data)
{
    Fleet *fleet = data;
    for (Exchange *done; (done = g_async_queue_try_pop(fleet->answered)); exchange_free(done)) {
        socket_send(done->socket, (GBytes **)done->frames->pdata, done->frames->len);
        fleet->waiting_bytes -= done->bytes;
    }
    return G_SOURCE_REMOVE;
}

static void add_text_frame(GPtrArray *frames, const char *text)
{
    g_ptr_array_add(frames, g_bytes_new(text, strlen(text)));
}

static char *peer_address(const GPtrArray *handshake)
{
    gsize length;
    const char *address = g_bytes_get_data(handshake->pdata[ZAP_ADDRESS], &length);
    return g_strndup(length ? address : "", length);
}

static void make_zap_reply(GPtrArray *handshake, int status, const char *key)
{
    g_autofree char *digits = g_strdup_printf("%d", status);
    g_ptr_array_set_size(handshake, ZAP_ID + 1);
    add_text_frame(handshake, digits);
    add_text_frame(handshake, "");
    add_text_frame(handshake, key); /* becomes each message's User-Id */
    add_text_frame(handshake, "");
}

static void answer(const Worker *worker, Exchange *exchange)
{
    Fleet *fleet = exchange->fleet;
    if (exchange->socket == fleet->server.handshakes) {
        g_autofree char *address = peer_address(exchange->frames);
        make_zap_reply(exchange->frames, handshake_answer(worker->db, exchange->key, address),
                       exchange->key);
    } else {
        g_autoptr(GBytes) request = g_ptr_array_steal_index(exchange->frames, BODY);
        g_ptr_array_add(exchange->frames,
                        request_answer(worker->db, exchange->key, request, fleet->lease_s));
    }
    g_async_queue_push(fleet->answered, exchange);
    g_idle_add_full(G_PRIORITY_DEFAULT, send_answers, fleet, NULL);
}

/* Not a GThreadPool, whose threads cannot be joined: they would still be ending while exit() takes
 * libpq's OpenSSL apart. */
static gpointer work(gpointer data)
{
    Worker *worker = data;
    for (gpointer next; (next = g_async_queue_pop(worker->waiting)) != worker;)
        answer(worker, next);
    return NULL;
}

/* FALSE if the sender, or everyone, has to slow down. */
static gboolean hand_over(Worker *worker, const char *sender, Exchange exchange)
{
    Fleet *fleet = exchange.fleet;
    if (g_async_queue_length(worker->waiting) >= MAX_WAITING)
        return FALSE;
    if (fleet->waiting_bytes + exchange.bytes > MAX_WAITING_BYTES)
        return FALSE;
    double cost = 1 + (double)exchange.bytes / BYTES_PER_REQUEST;
    if (!limiter_take(fleet->limiter, sender, cost, g_get_monotonic_time()))
        return FALSE;
    fleet->waiting_bytes += exchange.bytes;
    exchange.key = g_strdup(exchange.key);
    g_ptr_array_ref(exchange.frames);
    g_async_queue_push(worker->waiting, g_memdup2(&exchange, sizeof exchange));
    return TRUE;
}

static gboolean on_handshake(gpointer data)
{
    Fleet *fleet = data;
    g_autoptr(GPtrArray) frames = socket_receive(fleet->server.handshakes, NULL);
    if (!frames || frames->len != ZAP_FRAMES ||
        g_bytes_get_size(frames->pdata[ZAP_KEY]) != CURVE_KEY_BYTES)
        return G_SOURCE_CONTINUE;
    CurveKey key = curve_key_from_bytes(g_bytes_get_data(frames->pdata[ZAP_KEY], NULL));
    g_autofree char *address = peer_address(frames);
    if (!hand_over(&fleet->workers[REQUEST_WORKERS], address,
                   (Exchange){fleet, fleet->server.handshakes, key.text, frames})) {
        counter_add(COUNTER_HANDSHAKES, "postponed", 1);
        make_zap_reply(frames, ZAP_TRY_LATER, key.text);
        socket_send(fleet->server.handshakes, (GBytes **)frames->pdata, frames->len);
    }
    return G_SOURCE_CONTINUE;
}

static gboolean on_request(gpointer data)
{
    Fleet *fleet = data;
    /* The sender picks its own route, so only the key says who it is. */
    g_autofree char *key = NULL;
    g_autoptr(GPtrArray) frames = socket_receive(fleet->server.requests, &key);
    if (!frames || frames->len != REQUEST_FRAMES || !key)
        return G_SOURCE_CONTINUE;
    g_hash_table_insert(fleet->to_wake, g_strdup(key), g_bytes_ref(frames->pdata[ROUTE]));
    Exchange exchange = {fleet, fleet->server.requests, key, frames,
                         g_bytes_get_size(frames->pdata[BODY])};
    if (!hand_over(&fleet->workers[g_str_hash(key) % REQUEST_WORKERS], key, exchange)) {
        counter_add(COUNTER_AGENT_REQUESTS, "throttled", 1);
        g_autoptr(GBytes) reply = slow_down_message();
        socket_send(fleet->server.requests, (GBytes *[]){frames->pdata[ROUTE], reply},
                    REQUEST_FRAMES);
    }
    return G_SOURCE_CONTINUE;
}

static gboolean wake_agents(gpointer data)
{
    Fleet *fleet = data;
    g_autoptr(GBytes) wake = wake_message();
    GHashTableIter routes;
    gpointer route;
    g_hash_table_iter_init(&routes, fleet->to_wake);
    while (g_hash_table_iter_next(&routes, NULL, &route))
        socket_send(fleet->server.requests, (GBytes *[]){route, wake}, REQUEST_FRAMES);
    g_hash_table_remove_all(fleet->to_wake);
    return G_SOURCE_REMOVE;
}

static void open_sockets(Fleet *fleet, const CurvePair *farm_key)
{
    fleet->server = curve_server_open(farm_key);
    fleet->zap_watch = socket_watch(fleet->server.handshakes, on_handshake, fleet);
    fleet->agents_watch = socket_watch(fleet->server.requests, on_request, fleet);
}

Fleet *fleet_start(const FleetOptions *options, const CurvePair *farm_key, const char *database_url,
                   GError **error)
{
    g_autoptr(Fleet) fleet = g_new0(Fleet, 1);
    fleet->lease_s = options->lease_s;
    fleet->limiter = limiter_new(options->rate);
    fleet->answered = g_async_queue_new_full(exchange_free);
    fleet->to_wake =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (Worker *worker = fleet->workers; worker < fleet->workers + WORKERS; worker++) {
        /* A long import may hold a row that one request needs; the others should not wait too. */
        worker->db = db_new(database_url, DB_TRANSACTIONAL);
        worker->waiting = g_async_queue_new_full(exchange_free);
        worker->thread = g_thread_new("fleet", work, worker);
    }
    fleet->watch = watch_start(database_url, options->lease_s, wake_agents, fleet);
    open_sockets(fleet, farm_key);
    return socket_bind(fleet->server.requests, options->address, error) ? g_steal_pointer(&fleet)
                                                                        : NULL;
}

void fleet_stop(Fleet *fleet)
{
    watch_stop(fleet->watch);
    for (Worker *worker = fleet->workers; worker < fleet->workers + WORKERS; worker++) {
        /* Ahead of the requests that wait, since no answer is sent any more. */
        g_async_queue_push_front(worker->waiting, worker);
        g_thread_join(worker->thread);
        g_async_queue_unref(worker->waiting);
        db_free(worker->db);
    }
    g_source_remove(fleet->agents_watch);
    g_source_remove(fleet->zap_watch);
    curve_server_close(&fleet->server);
    g_async_queue_unref(fleet->answered);
    g_hash_table_unref(fleet->to_wake);
    limiter_free(fleet->limiter);
    g_free(fleet);
}
