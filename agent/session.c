/* Whenever the link is free, send_next_request() sends the most pressing request. What is pressing
 * follows from the spool and a few flags, which a new connection sets again, so a lost request
 * needs no handling. */
#include "agent/session.h"

#include "base/error.h"
#include "base/wire.h"
#include "transport/link.h"

enum {
    RETRY_PAUSE_MS = 500,
    RETRIES_BEFORE_MOVING_ON = 3,
    GOODBYE_TIMEOUT_MS = 5000,
    FIRST_POLL_INTERVAL_MS = 5000,
    SHORTEST_POLL_INTERVAL_MS = 100,
};

struct Session {
    Identity *identity;
    Pb__Hello *hello;
    Executor *executor;
    Spool *spool;
    FileCache *files;
    Health *health;
    Work *work;
    Link *link;
    GError *error;

    Pb__Request__BodyCase last_sent;
    gint64 ending; /* the attempt whose last results are on their way, or 0 */
    gboolean greeted, poll_wanted, lease_due, leaving, left;
    gboolean served, told_of_foreign;
    guint retries; /* in a row */
    guint poll_interval_ms, poll_timer, pause_timer, goodbye_timer, limit_timer;
    gint64 idle_limit_s, end_us;
};

static gboolean compose_delivery(Session *session, Arena *arena, Pb__Request *request)
{
    Pb__Bundle *bundle = spool_take(session->spool, arena);
    if (bundle->n_reports > 1) {
        request->body_case = PB__REQUEST__BODY_BUNDLE;
        request->bundle = bundle;
    } else if (bundle->n_reports == 1) {
        Pb__Report *report = bundle->reports[0];
        request->body_case = PB__REQUEST__BODY_REPORT;
        request->report = report;
        session->ending = report->end && report->run ? report->attempt : 0;
    }
    return bundle->n_reports > 0;
}

static gboolean was_delivering(const Session *session)
{
    return session->last_sent == PB__REQUEST__BODY_REPORT ||
           session->last_sent == PB__REQUEST__BODY_BUNDLE;
}

static gboolean compose_request(Session *session, Arena *arena, Pb__Request *request)
{
    static Pb__Enrol enrol = PB__ENROL__INIT;
    static Pb__Goodbye goodbye = PB__GOODBYE__INIT;
    /* Reports go first, or a retry could be given points that are still in the spool. Only a lease
     * that is due goes before them, so that a backlog cannot cost it. */
    if (!session->identity->enrolled) {
        enrol.public_key = session->identity->own.public.text;
        request->body_case = PB__REQUEST__BODY_ENROL;
        request->enrol = &enrol;
    } else if (!session->greeted) {
        request->body_case = PB__REQUEST__BODY_HELLO;
        request->hello = session->hello;
        request->hello->inventory = (Pb__Inventory *)executor_inventory(session->executor);
        session->greeted = TRUE;
    } else if (!session->lease_due && compose_delivery(session, arena, request)) {
        return TRUE;
    } else if (session->lease_due || session->poll_wanted) {
        request->body_case = PB__REQUEST__BODY_POLL;
        request->poll = wire_new(arena, &pb__poll__descriptor);
        gboolean backlog = spool_has_due(session->spool);
        work_describe(session->work, !backlog && !session->leaving, arena, request->poll);
        session->lease_due = FALSE;
        session->poll_wanted = backlog;
    } else if (session->leaving && work_is_idle(session->work)) {
        request->body_case = PB__REQUEST__BODY_GOODBYE;
        request->goodbye = &goodbye;
    } else if ((request->piece = file_cache_wanted_piece(session->files, arena))) {
        request->body_case = PB__REQUEST__BODY_PIECE;
    }
    return request->body_case != PB__REQUEST__BODY__NOT_SET;
}

static void send_next_request(Session *session)
{
    g_autoptr(Arena) arena = arena_new();
    Pb__Request request = PB__REQUEST__INIT;
    if (!link_is_ready(session->link) || session->pause_timer || session->error || session->left ||
        !compose_request(session, arena, &request))
        return;
    session->last_sent = request.body_case;
    link_send(session->link, &request);
}

static gboolean on_poll_due(gpointer data)
{
    Session *session = data;
    session->poll_timer = g_timeout_add(session->poll_interval_ms, on_poll_due, session);
    session->lease_due = TRUE;
    send_next_request(session);
    return G_SOURCE_REMOVE;
}

static void apply_poll_reply(Session *session, const Pb__Orders *orders)
{
    session->poll_interval_ms = MAX(orders->poll_interval_ms, SHORTEST_POLL_INTERVAL_MS);
    link_set_lease(session->link, (gint64)session->poll_interval_ms * POLLS_A_LEASE);
    g_source_remove(session->poll_timer);
    session->poll_timer = g_timeout_add(session->poll_interval_ms, on_poll_due, session);

    for (gsize i = 0; i < orders->n_stop; i++)
        work_hand_back(session->work, orders->stop[i], "the farm has ended this attempt");
    for (gsize i = 0; i < orders->n_assignments; i++)
        work_start(session->work, orders->assignments[i]);
    if (session->leaving)
        work_hand_back_all(session->work, "the agent was stopped");

    for (gsize i = 0; i < orders->n_foreign_devices && !session->told_of_foreign; i++)
        g_warning("%s is held by another agent; waiting for that one to leave",
                  orders->foreign_devices[i]);
    session->told_of_foreign = orders->n_foreign_devices > 0;
    session->greeted &= orders->n_foreign_devices == 0;
}

static void handle_success(Session *session, const Pb__Reply *reply)
{
    session->retries = 0;
    session->served = TRUE;
    if (session->last_sent == PB__REQUEST__BODY_ENROL) {
        g_message("joined the farm");
        if (identity_mark_enrolled(session->identity, &session->error))
            link_connect(session->link, &session->identity->own);
    } else if (was_delivering(session)) {
        spool_note_delivered(session->spool);
    } else if (session->last_sent == PB__REQUEST__BODY_GOODBYE) {
        session->left = TRUE;
    } else if (session->last_sent == PB__REQUEST__BODY_POLL && reply->orders) {
        apply_poll_reply(session, reply->orders);
    } else if (reply->piece) {
        file_cache_take_piece(session->files, reply->piece);
    }
}

static gboolean on_pause_over(gpointer data)
{
    Session *session = data;
    session->pause_timer = 0;
    send_next_request(session);
    return G_SOURCE_REMOVE;
}

static void handle_retry_later(Session *session, const Pb__Reply *reply, const char *reason)
{
    if (session->retries++ == 0)
        g_warning("the coordinator cannot serve just now: %s; trying on", reason);
    if (!was_delivering(session))
        session->greeted = FALSE;
    else if (reply->status == PB__REPLY__STATUS__RETRY)
        spool_note_postponed(session->spool);
    session->poll_wanted = TRUE;
    session->pause_timer = g_timeout_add(RETRY_PAUSE_MS, on_pause_over, session);
    if (session->retries % RETRIES_BEFORE_MOVING_ON == 0)
        link_move_on(session->link);
}

static void handle_rejection(Session *session, const char *reason)
{
    /* Its reports now go one by one, which shows the one at fault. */
    if (session->last_sent == PB__REQUEST__BODY_BUNDLE)
        return;
    spool_note_rejected(session->spool, reason);
    /* The end of the attempt went with the results, and its job should learn why. */
    g_autofree char *why = g_strconcat("its results were refused: ", reason, NULL);
    if (session->ending)
        work_fail(session->work, session->ending, why);
}

static void continue_or_end(Session *session)
{
    if (session->error)
        work_hand_back_all(session->work, session->error->message);
    send_next_request(session);
}

static void on_reply(const Pb__Reply *reply, gpointer data)
{
    Session *session = data;
    const char *reason = reply->reason ? reply->reason : "no reason given";
    if (reply->status == PB__REPLY__STATUS__OK)
        handle_success(session, reply);
    else if (reply->status == PB__REPLY__STATUS__WAKE)
        session->poll_wanted = TRUE;
    else if (reply->status == PB__REPLY__STATUS__RETRY ||
             reply->status == PB__REPLY__STATUS__FAILED)
        handle_retry_later(session, reply, reason);
    else if (reply->status == PB__REPLY__STATUS__REJECTED && was_delivering(session))
        handle_rejection(session, reason);
    else
        fail(&session->error, ERROR_DENIED, "the coordinator refuses this agent: %s", reason);
    continue_or_end(session);
}

static void on_connected(gpointer data)
{
    Session *session = data;
    session->greeted = FALSE;
    session->lease_due = TRUE;
    send_next_request(session);
}

static void on_refused(gboolean known, gpointer data)
{
    Session *session = data;
    if (!session->error)
        fail(&session->error, ERROR_DENIED, "the coordinator refuses %s",
             identity_refusal(session->identity, known));
    continue_or_end(session);
}

static void on_work_change(gboolean device_freed, gpointer data)
{
    Session *session = data;
    session->poll_wanted |= device_freed;
    continue_or_end(session);
}

static void on_health_change(gboolean new_inventory, gpointer data)
{
    Session *session = data;
    session->greeted &= !new_inventory;
    session->poll_wanted = TRUE;
    send_next_request(session);
}

static gboolean on_goodbye_overdue(gpointer data)
{
    Session *session = data;
    session->goodbye_timer = 0;
    session->left = TRUE;
    return G_SOURCE_REMOVE;
}

void session_leave(Session *session)
{
    if (session->leaving)
        return;
    g_message("stopping");
    session->leaving = TRUE;
    session->goodbye_timer = g_timeout_add(GOODBYE_TIMEOUT_MS, on_goodbye_overdue, session);
    work_hand_back_all(session->work, "the agent was stopped");
    send_next_request(session);
}

static gboolean on_limit_check(gpointer data)
{
    Session *session = data;
    gboolean idle =
        session->idle_limit_s && work_idle_seconds(session->work) >= session->idle_limit_s;
    if (!idle && g_get_monotonic_time() < session->end_us)
        return G_SOURCE_CONTINUE;
    session->limit_timer = 0;
    g_message("the %s limit is reached", idle ? "idle" : "time");
    if (!session->served && !session->error)
        fail(&session->error, ERROR_UNAVAILABLE,
             "no coordinator has served this agent; --check with the same settings says why");
    session_leave(session);
    return G_SOURCE_REMOVE;
}

void session_limit(Session *session, gint64 idle_s, gint64 total_s)
{
    session->idle_limit_s = idle_s;
    session->end_us = total_s ? g_get_monotonic_time() + total_s * G_USEC_PER_SEC : G_MAXINT64;
    if (idle_s || total_s)
        session->limit_timer = g_timeout_add_seconds(1, on_limit_check, session);
}

gboolean session_is_over(const Session *session)
{
    return (session->left || session->error) && work_is_idle(session->work);
}

const GError *session_error(const Session *session)
{
    return session->error;
}

Session *session_start(char *const *coordinators, Identity *identity, Pb__Hello *hello,
                       Executor *executor, Spool *spool, FileCache *files)
{
    static const LinkHandlers HANDLERS = {on_connected, on_reply, on_refused};
    Session *session = g_new(Session, 1);
    *session = (Session){.identity = identity,
                         .hello = hello,
                         .executor = executor,
                         .spool = spool,
                         .files = files,
                         .health = health_new(executor, on_health_change, session),
                         .link = link_new(coordinators, &identity->farm, &HANDLERS, session),
                         .poll_interval_ms = FIRST_POLL_INTERVAL_MS,
                         .poll_timer = g_timeout_add(FIRST_POLL_INTERVAL_MS, on_poll_due, session)};
    session->work = work_new(executor, session->health, spool, files, on_work_change, session);
    link_connect(session->link, identity_key(identity));
    return session;
}

void session_free(Session *session)
{
    g_source_remove(session->poll_timer);
    g_clear_handle_id(&session->pause_timer, g_source_remove);
    g_clear_handle_id(&session->goodbye_timer, g_source_remove);
    g_clear_handle_id(&session->limit_timer, g_source_remove);
    link_free(session->link);
    work_free(session->work);
    health_free(session->health);
    g_clear_error(&session->error);
    g_free(session);
}
