/* One request to a receiver. Its URL is a secret, and its reply may be anybody's page, so neither
 * gets into an error. */
#pragma once

#include "coordinator/alerts/message.h"
#include "coordinator/db/rows.h"

#include <curl/curl.h>

enum { POST_TIMEOUT_S = 15 };

typedef struct {
    CURL *curl;
    struct curl_slist *headers;
} Post;

/* To the receiver in the current row of find_receiver.sql, with an array of Notifications. */
Post *post_new(DbRows *receiver, const GArray *notifications);
void post_free(Post *post);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Post, post_free)

/* From what libcurl made of it. ERROR_INPUT if the receiver found fault with this message, and
 * ERROR_NOT_FOUND if it wants no more. */
gboolean post_check(const Post *post, CURLcode result, GError **error);

/* Sends a test, and waits for the answer. */
gboolean post_test(DbRows *receiver, GError **error);

ReceiverKind receiver_kind(DbRows *receiver);

/* Gives the URL to post to, and in *origin its scheme, host and port. */
char *receiver_url_parse(const char *text, ReceiverKind kind, char **origin, GError **error);
