#include "coordinator/fleet/requests.h"

#include "base/error.h"
#include "base/marks.h"
#include "base/message_json.h"
#include "base/wire.h"
#include "coordinator/counters.h"
#include "coordinator/fleet/inventory.h"
#include "coordinator/fleet/reports.h"
#include "proto/agent.pb-c.h"
#include "transport/curve.h"
#include "transport/socket.h"

enum {
    MAX_DEVICES = 256,
    MAX_ATTEMPTS = 100000,
    MAX_RESULTS = 10000,
    MAX_GREETING_BYTES = 1 * MiB,
};

typedef struct {
    Db *db;
    Arena *arena;
    const char *sender; /* the id of an agent, or for Enrol of a join token */
    const char *sequence;
    int lease_s;
    Pb__Reply *reply;
} AgentCall;

static gboolean check_count(const char *what, gsize count, gsize most, GError **error)
{
    return count <= most ||
           fail(error, ERROR_INPUT, "%zu %s are more than the limit of %zu", count, what, most);
}

static gboolean handle_enrol(const AgentCall *call, const Pb__Enrol *enrol, GError **error)
{
    CurveKey key;
    if (!curve_key_parse(enrol->public_key, &key, error))
        return FALSE;
    g_autoptr(DbRows) token =
        db_select_one(call->db, "enrol_agent", DB_ARGS(call->sender, key.text), error);
    if (!token)
        return FALSE;
    const char *standing = db_text(token, "standing");
    return g_str_equal(standing, "valid") ||
           fail(error, ERROR_DENIED, "join token %s is %s", call->sender, standing);
}

static gboolean handle_hello(const AgentCall *call, const Pb__Hello *hello, GError **error)
{
    if (!check_count("devices", hello->inventory->n_devices, MAX_DEVICES, error) ||
        !check_count("bytes", pb__hello__get_packed_size(hello), MAX_GREETING_BYTES, error))
        return FALSE;
    if (!marks_check(MARK_LABEL, FIELDS_OF(hello, labels), error))
        return FALSE;
    g_autofree char *body = message_to_text(&hello->base);
    if (!db_run(call->db, "greet_agent",
                DB_ARGS(call->sender, body, DB_INTEGER(call->lease_s), call->sequence), error))
        return FALSE;
    return inventory_store(call->db, call->sender, body, error);
}

static gboolean add_assignment(Arena *arena, DbRows *claimed, Pb__Orders *orders, GError **error)
{
    Pb__Assignment *assignment = wire_new(arena, &pb__assignment__descriptor);
    assignment->attempt = db_integer(claimed, "attempt");
    assignment->job = db_integer(claimed, "job");
    assignment->device = arena_strdup(arena, db_text(claimed, "device"));
    assignment->has_timeout_ms = !db_is_null(claimed, "timeout_ms");
    assignment->timeout_ms = db_integer(claimed, "timeout_ms");
    assignment->has_deadline_ms = !db_is_null(claimed, "deadline_ms");
    assignment->deadline_ms = db_integer(claimed, "deadline_ms");
    assignment->experiment =
        db_message(claimed, "experiment", arena, &pb__experiment__descriptor, error);
    if (!assignment->experiment)
        return fail_in(error, "experiment");
    ARENA_APPEND(arena, orders, assignments, assignment);
    return TRUE;
}

static gboolean claim_tasks(const AgentCall *call, const char *poll, Pb__Orders *orders,
                            GError **error)
{
    /* This leaves room in the reply for one more task of the largest size. */
    enum { MAX_ORDERS_BYTES = WIRE_MAX_MESSAGE_BYTES / 8 };
    g_autoptr(DbRows) claimed = db_select(
        call->db, "claim_tasks",
        DB_ARGS(call->sender, poll, DB_INTEGER(call->lease_s), DB_INTEGER(MAX_ORDERS_BYTES)),
        error);
    if (!claimed)
        return FALSE;
    while (db_next(claimed))
        if (!add_assignment(call->arena, claimed, orders, error))
            return FALSE;
    return TRUE;
}

static gboolean handle_poll(const AgentCall *call, const Pb__Poll *poll, GError **error)
{
    if (!check_count("devices", MAX(poll->n_idle_devices, poll->n_holds), MAX_DEVICES, error) ||
        !check_count("attempts", poll->n_attempts, MAX_ATTEMPTS, error))
        return FALSE;
    g_autofree char *body = message_to_text(&poll->base);
    g_autoptr(DbRows) agent =
        db_select(call->db, "note_poll",
                  DB_ARGS(call->sender, call->sequence, body, DB_INTEGER(call->lease_s)), error);
    if (!agent)
        return FALSE;
    if (!db_next(agent))
        return fail(error, ERROR_UNAVAILABLE, "a later request has overtaken this one");
    int poll_interval_ms = call->lease_s * 1000 / POLLS_A_LEASE;
    g_autoptr(DbRows) renewal = db_select_one(
        call->db, "renew_leases",
        DB_ARGS(call->sender, body, DB_INTEGER(call->lease_s), DB_INTEGER(poll_interval_ms)),
        error);
    if (!renewal)
        return FALSE;
    if (db_boolean(renewal, "forgotten") &&
        !db_run(call->db, "end_forgotten_attempts", DB_ARGS(call->sender, body), error))
        return FALSE;
    call->reply->orders =
        db_message(renewal, "orders", call->arena, &pb__orders__descriptor, error);
    if (!call->reply->orders)
        return FALSE;
    if (poll->n_idle_devices == 0 || claim_tasks(call, body, call->reply->orders, error))
        return TRUE;
    /* An agent whose poll is rejected exits, and what the queue holds is not its fault. */
    if (error_code(*error) != ERROR_UNAVAILABLE)
        (*error)->code = ERROR_FAILED;
    return FALSE;
}

/* None, unless it is a Report or a Bundle. */
static Reports reports_of(const Pb__Request *request)
{
    if (request->body_case == PB__REQUEST__BODY_BUNDLE)
        return (Reports){request->bundle->reports, request->bundle->n_reports};
    return (Reports){&request->report, request->body_case == PB__REQUEST__BODY_REPORT};
}

static gboolean handle_reports(const AgentCall *call, Reports reports, GError **error)
{
    if (!check_count("reports", reports.count, BUNDLE_MAX_REPORTS, error))
        return FALSE;
    for (gsize i = 0; i < reports.count; i++)
        if (!check_count("results", reports.each[i]->n_results, MAX_RESULTS, error))
            return FALSE;
    return reports_accept(call->db, call->sender, reports, error);
}

static gboolean handle_ask_time(const AgentCall *call, GError **error)
{
    g_autoptr(DbRows) now = db_select_one(call->db, "tell_time", DB_NO_ARGS, error);
    if (!now)
        return FALSE;
    call->reply->has_time_us = TRUE;
    call->reply->time_us = db_integer(now, "time_us");
    return TRUE;
}

static gboolean handle_piece(const AgentCall *call, const Pb__Piece *wanted, GError **error)
{
    g_autoptr(DbRows) found =
        db_select(call->db, "find_piece",
                  DB_ARGS(call->sender, wanted->sha256, DB_INTEGER(wanted->start)), error);
    if (!found)
        return FALSE;
    Pb__Piece *piece = call->reply->piece = wire_new(call->arena, &pb__piece__descriptor);
    piece->sha256 = wanted->sha256;
    piece->start = wanted->start;
    piece->has_data = db_next(found);
    if (piece->has_data) {
        const guint8 *data = db_bytes(found, "data", &piece->data.len);
        piece->data.data = arena_adopt(call->arena, g_memdup2(data, piece->data.len));
    }
    return TRUE;
}

static gboolean handle(const AgentCall *call, const Pb__Request *request, GError **error)
{
    switch (request->body_case) {
    case PB__REQUEST__BODY_ENROL:
        return handle_enrol(call, request->enrol, error);
    case PB__REQUEST__BODY_HELLO:
        return handle_hello(call, request->hello, error);
    case PB__REQUEST__BODY_POLL:
        return handle_poll(call, request->poll, error);
    case PB__REQUEST__BODY_REPORT:
    case PB__REQUEST__BODY_BUNDLE:
        return handle_reports(call, reports_of(request), error);
    case PB__REQUEST__BODY_PIECE:
        return handle_piece(call, request->piece, error);
    case PB__REQUEST__BODY_GOODBYE:
        return db_run(call->db, "dismiss_agent", DB_ARGS(call->sender), error);
    case PB__REQUEST__BODY_ASK_TIME:
        return handle_ask_time(call, error);
    default:
        return fail(error, ERROR_INPUT, "this coordinator does not know that request");
    }
}

typedef enum { KEY_UNKNOWN, KEY_VALID, KEY_SUSPENDED, KEY_LAPSED } KeyStanding;

/* An agent, or a join token. */
typedef struct {
    gint64 id;
    gboolean is_agent;
    KeyStanding standing;
} KeyHolder;

/* Unless the key is valid, it fails with ERROR_DENIED, but still fills in the holder. */
static gboolean check_key(Db *db, const char *key, KeyHolder *holder, GError **error)
{
    *holder = (KeyHolder){.standing = KEY_UNKNOWN};
    g_autoptr(DbRows) row = db_select(db, "identify_key", DB_ARGS(key), error);
    if (!row)
        return FALSE;
    if (!db_next(row))
        return fail(error, ERROR_DENIED, "the key is unknown");
    const char *kind = db_text(row, "kind"), *standing = db_text(row, "standing");
    *holder = (KeyHolder){db_integer(row, "id"), g_str_equal(kind, "agent"), KEY_VALID};
    if (g_str_equal(standing, "valid"))
        return TRUE;
    holder->standing = g_str_equal(standing, "suspended") ? KEY_SUSPENDED : KEY_LAPSED;
    return fail(error, ERROR_DENIED, "%s %" G_GINT64_FORMAT " is %s", kind, holder->id, standing);
}

int handshake_answer(Db *db, const char *key, const char *address)
{
    g_autoptr(GError) error = NULL;
    KeyHolder holder;
    if (check_key(db, key, &holder, &error)) {
        counter_add(COUNTER_HANDSHAKES, "admitted", 1);
        return ZAP_ADMITTED;
    }
    if (error_code(error) != ERROR_DENIED) {
        counter_add(COUNTER_HANDSHAKES, "postponed", 1);
        return ZAP_TRY_LATER;
    }
    counter_add(COUNTER_HANDSHAKES, "refused", 1);
    g_message("refused a connection from %s: %s", address, error->message);
    if (holder.standing == KEY_SUSPENDED)
        return ZAP_TRY_LATER;
    return holder.standing == KEY_UNKNOWN ? ZAP_UNKNOWN_KEY : ZAP_LAPSED_KEY;
}

/* For each request, since a key that is revoked keeps its open connection. */
static gboolean identify_sender(AgentCall *call, const char *key, const Pb__Request *request,
                                GError **error)
{
    KeyHolder holder;
    if (!check_key(call->db, key, &holder, error))
        return FALSE;
    gboolean enrols = request->body_case == PB__REQUEST__BODY_ENROL;
    if (request->body_case != PB__REQUEST__BODY_ASK_TIME && enrols == holder.is_agent)
        return fail(error, ERROR_DENIED, "%s",
                    enrols ? "only a join token can enrol" : "a join token can only enrol");
    call->sender = arena_strdup(call->arena, DB_INTEGER(holder.id));
    return TRUE;
}

static gboolean serve(AgentCall *call, const char *key, GBytes *bytes, GError **error)
{
    gsize size;
    const void *data = g_bytes_get_data(bytes, &size);
    const Pb__Request *request =
        wire_decode(call->arena, &pb__request__descriptor, data, size, error);
    if (!request)
        return FALSE;
    call->reply->has_sequence = TRUE;
    call->reply->sequence = request->sequence;
    if (request->protocol != AGENT_PROTOCOL)
        return fail(error, ERROR_DENIED, "the agent speaks protocol %u, and this coordinator %d",
                    request->protocol, AGENT_PROTOCOL);
    if (!identify_sender(call, key, request, error) || !wire_check(&request->base, error))
        return FALSE;
    call->sequence =
        arena_adopt(call->arena, g_strdup_printf("%" G_GUINT64_FORMAT, request->sequence));
    if (!db_begin(call->db, error))
        return FALSE;
    if (!db_finish(call->db, handle(call, request, error), error))
        return FALSE;
    Reports reports = reports_of(request);
    for (gsize i = 0; i < reports.count; i++)
        counter_add(COUNTER_RESULTS, NULL, (gint64)reports.each[i]->n_results);
    return TRUE;
}

static Pb__Reply__Status status_for(const GError *error)
{
    switch (error_code(error)) {
    case ERROR_DENIED:
        return PB__REPLY__STATUS__DENIED;
    case ERROR_INPUT:
    case ERROR_TOO_LARGE:
        return PB__REPLY__STATUS__REJECTED;
    case ERROR_UNAVAILABLE:
        return PB__REPLY__STATUS__RETRY;
    default: /* a fault of our own, which must not cost the agent its results */
        return PB__REPLY__STATUS__FAILED;
    }
}

GBytes *request_answer(Db *db, const char *key, GBytes *request, int lease_s)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    Pb__Reply reply = PB__REPLY__INIT;
    reply.status = PB__REPLY__STATUS__OK;
    AgentCall call = {db, arena, .lease_s = lease_s, .reply = &reply};
    if (!serve(&call, key, request, &error)) {
        reply.status = status_for(error);
        reply.reason = wire_text(arena, error->message);
        reply.orders = NULL;
        if (error_code(error) != ERROR_UNAVAILABLE)
            g_warning("request from the key %s: %s", key, error->message);
    }
    counter_add(
        COUNTER_AGENT_REQUESTS,
        protobuf_c_enum_descriptor_get_value(&pb__reply__status__descriptor, reply.status)->name,
        1);
    return wire_pack(&reply.base);
}

GBytes *wake_message(void)
{
    Pb__Reply wake = PB__REPLY__INIT;
    wake.status = PB__REPLY__STATUS__WAKE;
    return wire_pack(&wake.base);
}

GBytes *slow_down_message(void)
{
    Pb__Reply retry = PB__REPLY__INIT;
    retry.status = PB__REPLY__STATUS__RETRY;
    retry.reason = "too many requests";
    return wire_pack(&retry.base);
}
