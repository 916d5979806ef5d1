/* Whenever the link is free, speak() sends the most pressing request. What is pressing follows from
 * the spool and a few flags, which a new connection sets again, so a lost request needs no
 * handling. */
#include "agent/session.h"

#include "agent/link.h"
#include "common/error.h"
#include "common/wire.h"

#include <glib-unix.h>

enum { RETRY_PAUSE_MS = 500, FAREWELL_PATIENCE_MS = 5000, FIRST_POLL_INTERVAL_MS = 5000 };

typedef struct {
    Identity *identity;
    Pb__Hello *hello;
    Spool *spool;
    Work *work;
    Link *link;
    GMainLoop *loop;
    GError *error;

    Pb__Request__BodyCase last_sent;
    gboolean greeted, poll_wanted, lease_due, leaving;
    gboolean told_of_retry, told_of_foreign;
    guint poll_interval_ms, poll_timer, pause_timer;
} Session;

static gboolean compose(Session *session, Arena *arena, Pb__Request *request)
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
    } else if (!session->lease_due && (request->report = spool_oldest(session->spool, arena))) {
        request->body_case = PB__REQUEST__BODY_REPORT;
    } else if (session->lease_due || session->poll_wanted) {
        request->body_case = PB__REQUEST__BODY_POLL;
        request->poll = wire_new(arena, &pb__poll__descriptor);
        gboolean backlog = spool_length(session->spool) > 0;
        work_describe(session->work, !backlog && !session->leaving, arena, request->poll);
        session->lease_due = FALSE;
        session->poll_wanted = backlog;
    } else if (session->leaving && work_is_idle(session->work)) {
        request->body_case = PB__REQUEST__BODY_GOODBYE;
        request->goodbye = &goodbye;
    }
    return request->body_case != PB__REQUEST__BODY__NOT_SET;
}

static void speak(Session *session)
{
    g_autoptr(Arena) arena = arena_new();
    Pb__Request request = PB__REQUEST__INIT;
    if (!link_is_ready(session->link) || session->pause_timer || session->error ||
        !compose(session, arena, &request))
        return;
    session->last_sent = request.body_case;
    link_send(session->link, &request);
}

static gboolean on_poll_due(gpointer data)
{
    Session *session = data;
    session->poll_timer = g_timeout_add(session->poll_interval_ms, on_poll_due, session);
    session->lease_due = TRUE;
    speak(session);
    return G_SOURCE_REMOVE;
}

static void obey(Session *session, const Pb__Orders *orders)
{
    session->poll_interval_ms = orders->poll_interval_ms;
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
    session->greeted = orders->n_foreign_devices == 0;
}

static void take_success(Session *session, const Pb__Reply *reply)
{
    session->told_of_retry = FALSE;
    if (session->last_sent == PB__REQUEST__BODY_ENROL) {
        g_message("joined the farm");
        if (identity_mark_enrolled(session->identity, &session->error))
            link_connect(session->link, &session->identity->own, NULL);
    } else if (session->last_sent == PB__REQUEST__BODY_HELLO) {
        session->greeted = TRUE;
    } else if (session->last_sent == PB__REQUEST__BODY_REPORT) {
        spool_remove_oldest(session->spool);
    } else if (session->last_sent == PB__REQUEST__BODY_GOODBYE) {
        session->leaving = FALSE;
        g_main_loop_quit(session->loop);
    } else if (reply->orders) {
        obey(session, reply->orders);
    }
}

static gboolean on_pause_over(gpointer data)
{
    Session *session = data;
    session->pause_timer = 0;
    speak(session);
    return G_SOURCE_REMOVE;
}

static void stop_if_failed(Session *session)
{
    if (!session->error)
        return;
    work_hand_back_all(session->work, session->error->message);
    if (work_is_idle(session->work))
        g_main_loop_quit(session->loop);
}

static void on_reply(const Pb__Reply *reply, gpointer data)
{
    Session *session = data;
    const char *reason = reply->reason ? reply->reason : "no reason given";
    if (reply->status == PB__REPLY__STATUS__OK) {
        take_success(session, reply);
    } else if (reply->status == PB__REPLY__STATUS__WAKE) {
        session->poll_wanted = TRUE;
    } else if (reply->status == PB__REPLY__STATUS__RETRY) {
        if (!session->told_of_retry)
            g_warning("the coordinator cannot serve just now: %s; trying on", reason);
        session->told_of_retry = session->poll_wanted = TRUE;
        session->pause_timer = g_timeout_add(RETRY_PAUSE_MS, on_pause_over, session);
    } else if (reply->status == PB__REPLY__STATUS__REJECTED &&
               session->last_sent == PB__REQUEST__BODY_REPORT) {
        spool_set_oldest_aside(session->spool, reason);
    } else {
        fail(&session->error, ERROR_DENIED, "the coordinator refuses this agent: %s", reason);
    }
    stop_if_failed(session);
    speak(session);
}

static void on_connected(gpointer data)
{
    Session *session = data;
    session->greeted = FALSE;
    session->lease_due = TRUE;
    speak(session);
}

static void on_refused(gpointer data)
{
    Session *session = data;
    if (!session->error)
        fail(&session->error, ERROR_DENIED, "the coordinator refuses %s: it is unknown or revoked",
             session->identity->enrolled ? "this agent's key" : "the join token");
    stop_if_failed(session);
}

static void on_work_change(gboolean device_freed, gpointer data)
{
    Session *session = data;
    session->poll_wanted |= device_freed;
    stop_if_failed(session);
    speak(session);
}

static gboolean on_farewell_overdue(gpointer data)
{
    Session *session = data;
    g_main_loop_quit(session->loop);
    return G_SOURCE_REMOVE;
}

static gboolean on_signal(gpointer data)
{
    Session *session = data;
    if (session->leaving)
        return G_SOURCE_CONTINUE;
    g_message("stopping");
    session->leaving = TRUE;
    g_timeout_add(FAREWELL_PATIENCE_MS, on_farewell_overdue, session);
    work_hand_back_all(session->work, "the agent was stopped");
    speak(session);
    return G_SOURCE_CONTINUE;
}

gboolean session_run(const char *coordinator, Identity *identity, Pb__Hello *hello, Rig *rig,
                     Spool *spool, GError **error)
{
    static const LinkHandlers HANDLERS = {on_connected, on_reply, on_refused};
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    Session session = {.identity = identity,
                       .hello = hello,
                       .spool = spool,
                       .loop = loop,
                       .poll_interval_ms = FIRST_POLL_INTERVAL_MS};
    session.work = work_new(rig, spool, on_work_change, &session);
    session.link = link_new(coordinator, &identity->farm, &HANDLERS, &session);
    session.poll_timer = g_timeout_add(session.poll_interval_ms, on_poll_due, &session);
    g_unix_signal_add(SIGTERM, on_signal, &session);
    g_unix_signal_add(SIGINT, on_signal, &session);

    if (link_connect(session.link, identity->enrolled ? &identity->own : &identity->joiner,
                     &session.error))
        g_main_loop_run(loop);
    if (spool_length(spool) > 0)
        g_message("%zu reports stay in the spool for the next start", spool_length(spool));
    link_free(session.link);
    work_free(session.work);
    if (session.error)
        g_propagate_error(error, session.error);
    return !session.error;
}
