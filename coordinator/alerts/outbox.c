#include "coordinator/alerts/outbox.h"

#include "base/error.h"
#include "base/text.h"
#include "coordinator/alerts/post.h"
#include "coordinator/db/json_rows.h"

enum {
    TICK_MS = 250,
    LEASE_S = POST_TIMEOUT_S + 5,
    LONGEST_PAUSE_S = 60,
    LONGEST_ASKED_PAUSE_S = 3600,
    SLACK_PAUSE_S = 1,
};

struct Outbox {
    Db *db;
    CURLM *transfers;
    GHashTable *deliveries; /* by their CURL handles */
    GThread *thread;
    int stopping;
};

typedef struct {
    Post *post;
    gint64 receiver_id, failures;
    ReceiverKind kind;
    char *name, *lease, *notification_ids;
} Delivery;

static void delivery_free(gpointer data)
{
    Delivery *delivery = data;
    post_free(delivery->post);
    g_free(delivery->name);
    g_free(delivery->lease);
    g_free(delivery->notification_ids);
    g_free(delivery);
}

static void notification_clear(gpointer notification)
{
    json_decref(((Notification *)notification)->alert);
}

static void begin_delivery(Outbox *outbox, DbRows *receiver, DbRows *waiting)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autoptr(GArray) notifications = g_array_new(FALSE, FALSE, sizeof(Notification));
    g_array_set_clear_func(notifications, notification_clear);
    while (db_next(waiting)) {
        Notification one = {db_text(waiting, "uuid"), db_text(waiting, "event"),
                            db_time(waiting, "at"), jsonb_to_json(db_text(waiting, "alert"))};
        g_array_append_val(notifications, one);
        g_array_append_vals(ids, &(gint64){db_integer(waiting, "id")}, 1);
    }
    Delivery *delivery = g_new(Delivery, 1);
    *delivery = (Delivery){.post = post_new(receiver, notifications),
                           .receiver_id = db_integer(receiver, "id"),
                           .failures = db_integer(receiver, "failures"),
                           .kind = receiver_kind(receiver),
                           .name = text_printable(db_text(receiver, "name")),
                           .lease = g_strdup(db_text(receiver, "lease")),
                           .notification_ids = db_integer_array(ids)};
    g_hash_table_insert(outbox->deliveries, delivery->post->curl, delivery);
    curl_multi_add_handle(outbox->transfers, delivery->post->curl);
}

static gboolean begin_deliveries(Outbox *outbox, GError **error)
{
    g_autoptr(DbRows) receivers =
        db_select(outbox->db, "claim_receivers", DB_ARGS(DB_INTEGER(LEASE_S)), error);
    while (receivers && db_next(receivers)) {
        g_autoptr(DbRows) waiting =
            db_select(outbox->db, "list_notifications",
                      DB_ARGS(DB_INTEGER(db_integer(receivers, "id")),
                              DB_INTEGER(message_capacity(receiver_kind(receivers)))),
                      error);
        if (!waiting)
            return FALSE;
        if (db_row_count(waiting) > 0)
            begin_delivery(outbox, receivers, waiting);
    }
    return receivers != NULL;
}

static gint64 pause_after(const Delivery *delivery, const GError *failure)
{
    if (!failure)
        return delivery->kind == RECEIVER_SLACK ? SLACK_PAUSE_S : 0;
    curl_off_t asked_s = 0;
    curl_easy_getinfo(delivery->post->curl, CURLINFO_RETRY_AFTER, &asked_s);
    gint64 doubled_s = 1 << MIN(delivery->failures, (gint64)g_bit_storage(LONGEST_PAUSE_S));
    return MAX(MIN(doubled_s, LONGEST_PAUSE_S), MIN(asked_s, LONGEST_ASKED_PAUSE_S));
}

/* If the outcome cannot be noted, the lease runs out and the same is sent again. */
static gboolean end_delivery(Db *db, const Delivery *delivery, CURLcode result, GError **error)
{
    g_autoptr(GError) failure = NULL;
    post_check(delivery->post, result, &failure);
    gboolean is_gone = g_error_matches(failure, FARM_ERROR, ERROR_NOT_FOUND);
    if (failure && (delivery->failures == 0 || is_gone))
        g_warning("cannot notify %s: %s", delivery->name, failure->message);
    if (!failure && delivery->failures > 0)
        g_message("%s takes notifications again", delivery->name);
    return db_run(db, "note_delivery",
                  DB_ARGS(DB_INTEGER(delivery->receiver_id), delivery->lease,
                          delivery->notification_ids, failure ? failure->message : NULL,
                          DB_BOOLEAN(g_error_matches(failure, FARM_ERROR, ERROR_INPUT)),
                          is_gone ? NULL : DB_INTEGER(pause_after(delivery, failure))),
                  error);
}

static gboolean tick(Outbox *outbox, GError **error)
{
    int count;
    curl_multi_perform(outbox->transfers, &count);
    for (const CURLMsg *ended; (ended = curl_multi_info_read(outbox->transfers, &count));) {
        CURL *curl = ended->easy_handle;
        gboolean is_noted = end_delivery(outbox->db, g_hash_table_lookup(outbox->deliveries, curl),
                                         ended->data.result, error);
        curl_multi_remove_handle(outbox->transfers, curl);
        g_hash_table_remove(outbox->deliveries, curl);
        if (!is_noted)
            return FALSE;
    }
    return begin_deliveries(outbox, error);
}

static gpointer run(gpointer data)
{
    Outbox *outbox = data;
    for (gboolean was_ok = TRUE; !g_atomic_int_get(&outbox->stopping);) {
        g_autoptr(GError) error = NULL;
        gboolean ok = tick(outbox, &error);
        /* The fleet's watch tells of outages. */
        if (!ok && was_ok && error_code(error) != ERROR_UNAVAILABLE)
            g_warning("notifications: %s", error->message);
        was_ok = ok;
        curl_multi_poll(outbox->transfers, NULL, 0, TICK_MS, NULL);
    }
    return NULL;
}

Outbox *outbox_start(const char *database_url)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Outbox *outbox = g_new(Outbox, 1);
    *outbox = (Outbox){db_new(database_url, DB_TRANSACTIONAL), curl_multi_init(),
                       g_hash_table_new_full(NULL, NULL, NULL, delivery_free)};
    outbox->thread = g_thread_new("outbox", run, outbox);
    return outbox;
}

void outbox_stop(Outbox *outbox)
{
    g_atomic_int_set(&outbox->stopping, TRUE);
    curl_multi_wakeup(outbox->transfers);
    g_thread_join(outbox->thread);
    /* Freeing a handle also takes it out of the transfers. */
    g_hash_table_unref(outbox->deliveries);
    curl_multi_cleanup(outbox->transfers);
    db_free(outbox->db);
    g_free(outbox);
}
