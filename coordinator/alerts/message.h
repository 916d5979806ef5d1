/* What each kind of receiver is sent. docs/alerts.md has the formats. */
#pragma once

#include "base/json.h"

typedef enum { RECEIVER_WEBHOOK, RECEIVER_SLACK, RECEIVER_ALERTMANAGER } ReceiverKind;
extern const char *const RECEIVER_KIND_NAMES[];

typedef struct {
    const char *id; /* the same at each try */
    const char *event;
    gint64 time_us;
    json_t *alert; /* its row of `gpufarm alerts` then */
} Notification;

/* How many notifications one request may carry. */
int message_capacity(ReceiverKind kind);

/* A request's body, from an array of one Notification or more. */
char *message_body(ReceiverKind kind, const GArray *notifications);

/* An alert about nothing, for `notify test`. */
json_t *test_alert_new(gint64 time_us);

/* As Standard Webhooks has them. */
char *webhook_secret_new(GError **error);
char *webhook_signature(const char *secret, const char *id, gint64 time_s, const char *body);
