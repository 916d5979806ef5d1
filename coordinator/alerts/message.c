#include "coordinator/alerts/message.h"

#include "analysis/questions/common.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>
#include <sys/random.h>

#define SECRET_PREFIX "whsec_"

enum { SECRET_BYTES = 32, SLACK_EVIDENCE_LINES = 5 };
/* Far longer than between two repeats, so that an outage of the farm resolves nothing. */
static const gint64 FIRES_FOR_US = 4 * G_TIME_SPAN_HOUR, TEST_FIRES_FOR_US = 2 * G_TIME_SPAN_MINUTE;

const char *const RECEIVER_KIND_NAMES[] = {"webhook", "slack", "alertmanager", NULL};

static gboolean alert_has(const Notification *notification, const char *key, const char *text)
{
    return g_str_equal(json_text_at(notification->alert, key), text);
}

static json_t *webhook_body(const Notification *notification, guint count G_GNUC_UNUSED)
{
    return json_pack("{s:s, s:s+, s:o, s:O}", "id", notification->id, "type", "alert.",
                     notification->event, "timestamp", time_to_json(notification->time_us), "data",
                     notification->alert);
}

/* Slack makes links and mentions of what is between < and >. */
static void append_for_slack(GString *message, const char *opening, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) escaped = g_string_new(printable);
    g_string_replace(escaped, "&", "&amp;", 0);
    g_string_replace(escaped, "<", "&lt;", 0);
    g_string_replace(escaped, ">", "&gt;", 0);
    g_string_append_printf(message, "%s%s", opening, escaped->str);
}

static void append_alert_for_slack(GString *message, const Notification *notification,
                                   gboolean with_evidence)
{
    const json_t *alert = notification->alert, *evidence = json_object_get(alert, "evidence");
    g_string_append_printf(message, "%sgpufarm alert %" G_GINT64_FORMAT " %s (%s)",
                           message->len ? "\n\n" : "", json_integer_at(alert, "id"),
                           notification->event, json_text_at(alert, "severity"));
    append_for_slack(message, ": ", json_text_at(alert, "summary"));
    if (alert_has(notification, "state", "resolved"))
        return;
    /* The summary has the first line. */
    for (gsize i = 1; with_evidence && i < MIN(json_array_size(evidence), SLACK_EVIDENCE_LINES);
         i++)
        append_for_slack(message, "\n- ", json_string_value(json_array_get(evidence, i)));
    append_for_slack(message, "\nNext: ", json_text_at(alert, "action"));
}

static json_t *slack_body(const Notification *notifications, guint count)
{
    g_autoptr(GString) message = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        append_alert_for_slack(message, &notifications[i], count == 1);
    return json_pack("{s:s, s:b, s:b, s:b}", "text", message->str, "mrkdwn", FALSE, "unfurl_links",
                     FALSE, "unfurl_media", FALSE);
}

/* They are the alert's identity, so nothing but the severity may change while it stands. */
static json_t *alertmanager_labels(const Notification *notification, const char *severity)
{
    const json_t *alert = notification->alert;
    const char *cause = json_text_at(alert, "cause");
    gboolean may_spread = g_strv_contains((const char *[]){"rollout", "outage", NULL}, cause);
    return json_pack("{s:o, s:o, s:s, s:s, s:s*, s:s*}", "alertname",
                     json_sprintf("Gpufarm%c%s", g_ascii_toupper(*cause), cause + 1), "alert_id",
                     json_sprintf("%" G_GINT64_FORMAT, json_integer_at(alert, "id")), "cause",
                     cause, "severity", severity, "host",
                     may_spread ? NULL : json_text_at(alert, "host"), "device",
                     may_spread ? NULL : json_text_at(alert, "device"));
}

static json_t *alertmanager_annotations(const json_t *alert)
{
    g_autoptr(GString) description = g_string_new(NULL);
    const json_t *line;
    gsize i;
    json_array_foreach (json_object_get(alert, "evidence"), i, line)
        g_string_append_printf(description, "%s%s", i ? "\n" : "", json_string_value(line));
    return json_pack("{s:s, s:s, s:s}", "summary", json_text_at(alert, "summary"), "description",
                     description->str, "action", json_text_at(alert, "action"));
}

static json_t *alertmanager_alert(const Notification *notification, const char *severity,
                                  gint64 end_us)
{
    return json_pack("{s:o, s:o, s:s, s:o}", "labels", alertmanager_labels(notification, severity),
                     "annotations", alertmanager_annotations(notification->alert), "startsAt",
                     json_text_at(notification->alert, "first_seen"), "endsAt",
                     time_to_json(end_us));
}

static gint64 end_of(const Notification *notification)
{
    if (!alert_has(notification, "state", "open"))
        return notification->time_us;
    gboolean is_test = g_str_equal(notification->event, "test");
    return g_get_real_time() + (is_test ? TEST_FIRES_FOR_US : FIRES_FOR_US);
}

static json_t *alertmanager_body(const Notification *notifications, guint count)
{
    json_t *alerts = json_array();
    for (const Notification *one = notifications; one < notifications + count; one++) {
        /* To Alertmanager, another severity is another alert, which has to end. */
        const char *other = alert_has(one, "severity", "critical") ? "warning" : "critical";
        if (g_str_equal(one->event, "updated"))
            json_array_append_new(alerts, alertmanager_alert(one, other, one->time_us));
        json_array_append_new(
            alerts, alertmanager_alert(one, json_text_at(one->alert, "severity"), end_of(one)));
    }
    return alerts;
}

static const struct {
    json_t *(*body)(const Notification *notifications, guint count);
    int capacity;
} KINDS[] = {
    [RECEIVER_WEBHOOK] = {webhook_body, 1},
    [RECEIVER_SLACK] = {slack_body, 10},
    [RECEIVER_ALERTMANAGER] = {alertmanager_body, 64},
};

int message_capacity(ReceiverKind kind)
{
    return KINDS[kind].capacity;
}

char *message_body(ReceiverKind kind, const GArray *notifications)
{
    g_autoptr(json_t) body =
        KINDS[kind].body(&g_array_index(notifications, Notification, 0), notifications->len);
    return json_to_text(body);
}

json_t *test_alert_new(gint64 time_us)
{
    g_autofree char *time = time_format(time_us);
    json_t *alert = json_pack("{s:i, s:s, s:s, s:s, s:s, s:s, s:[], s:[], s:s, s:s}", "id", 0,
                              "severity", "warning", "state", "open", "cause", "test", "summary",
                              "a test of this receiver", "action", "nothing", "evidence", "devices",
                              "first_seen", time, "last_seen", time);
    static const char *const EMPTY[] = {"device", "host",       "index",    "resolved",
                                        "ack_by", "ack_reason", "ack_until"};
    for (gsize i = 0; i < G_N_ELEMENTS(EMPTY); i++)
        json_put_text(alert, EMPTY[i], NULL);
    return alert;
}

char *webhook_secret_new(GError **error)
{
    guchar key[SECRET_BYTES];
    if (getrandom(key, sizeof key, 0) != sizeof key) {
        fail_errno(error, "cannot make a secret");
        return NULL;
    }
    g_autofree char *encoded = g_base64_encode(key, sizeof key);
    return g_strconcat(SECRET_PREFIX, encoded, NULL);
}

char *webhook_signature(const char *secret, const char *id, gint64 time_s, const char *body)
{
    gsize key_bytes;
    g_autofree guchar *key = g_base64_decode(secret + strlen(SECRET_PREFIX), &key_bytes);
    g_autofree char *content = g_strdup_printf("%s.%" G_GINT64_FORMAT ".%s", id, time_s, body);
    GHmac *hmac = g_hmac_new(G_CHECKSUM_SHA256, key, key_bytes);
    g_hmac_update(hmac, (const guchar *)content, -1);
    guint8 digest[256 / 8];
    gsize digest_bytes = sizeof digest;
    g_hmac_get_digest(hmac, digest, &digest_bytes);
    g_hmac_unref(hmac);
    g_autofree char *encoded = g_base64_encode(digest, digest_bytes);
    return g_strconcat("v1,", encoded, NULL);
}
