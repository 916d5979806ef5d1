#include "coordinator/alerts/post.h"

#include "base/ca_bundle.h"
#include "base/error.h"
#include "base/text.h"
#include "coordinator/cancellation.h"

#include <string.h>

#define ALERTMANAGER_PATH "/api/v2/alerts"

enum {
    HTTP_BAD_REQUEST = 400,
    HTTP_GONE = 410,
    HTTP_TOO_LARGE = 413,
    HTTP_UNPROCESSABLE = 422,
};

ReceiverKind receiver_kind(DbRows *receiver)
{
    return text_lookup("kind", db_text(receiver, "kind"), RECEIVER_KIND_NAMES, NULL);
}

static gboolean is_web_address(GUri *uri)
{
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) || g_uri_get_port(uri) == 0)
        return FALSE;
    return g_strv_contains((const char *[]){"https", "http", NULL}, g_uri_get_scheme(uri));
}

static char *alertmanager_path(const char *given)
{
    g_autofree char *path = g_strdup(given);
    if (g_str_has_suffix(path, "/"))
        *strrchr(path, '/') = '\0';
    return g_strconcat(path, g_str_has_suffix(path, ALERTMANAGER_PATH) ? "" : ALERTMANAGER_PATH,
                       NULL);
}

char *receiver_url_parse(const char *text, ReceiverKind kind, char **origin, GError **error)
{
    g_autofree char *given = g_strstrip(g_strdup(text));
    gboolean is_one_word = g_regex_match_simple("^[!-~]+$", given, G_REGEX_RAW, 0);
    g_autoptr(GUri) uri = is_one_word ? g_uri_parse(given, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (!is_web_address(uri)) {
        fail(error, ERROR_INPUT,
             "the URL should read like https://alerts.example/hook, in ASCII and with no spaces");
        return NULL;
    }
    const char *scheme = g_uri_get_scheme(uri), *host = g_uri_get_host(uri);
    *origin = g_uri_join(0, scheme, NULL, host, g_uri_get_port(uri), "", NULL, NULL);
    if (kind != RECEIVER_ALERTMANAGER)
        return g_steal_pointer(&given);
    g_autofree char *path = alertmanager_path(g_uri_get_path(uri));
    return g_uri_join(G_URI_FLAGS_ENCODED, scheme, g_uri_get_userinfo(uri), host,
                      g_uri_get_port(uri), path, g_uri_get_query(uri), NULL);
}

static void add_header(Post *post, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    post->headers = curl_slist_append(post->headers, line);
}

static void sign(Post *post, const char *secret, const char *id, const char *body)
{
    gint64 now_s = g_get_real_time() / G_USEC_PER_SEC;
    g_autofree char *timestamp = g_strdup_printf("%" G_GINT64_FORMAT, now_s);
    g_autofree char *signature = webhook_signature(secret, id, now_s, body);
    add_header(post, "webhook-id", id);
    add_header(post, "webhook-timestamp", timestamp);
    add_header(post, "webhook-signature", signature);
}

static size_t discard(char *data G_GNUC_UNUSED, size_t one G_GNUC_UNUSED, size_t size,
                      void *unused G_GNUC_UNUSED)
{
    return size;
}

Post *post_new(DbRows *receiver, const GArray *notifications)
{
    Post *post = g_new0(Post, 1);
    g_autofree char *body = message_body(receiver_kind(receiver), notifications);
    add_header(post, "Content-Type", "application/json");
    if (!db_is_null(receiver, "secret"))
        sign(post, db_text(receiver, "secret"), g_array_index(notifications, Notification, 0).id,
             body);

    CURL *curl = post->curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, db_text(receiver, "url"));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, post->headers);
    curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "gpufarm/" GPUFARM_VERSION);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)POST_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    const char *ca_bundle = find_ca_bundle();
    if (ca_bundle)
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_bundle);
    /* A site's proxy cannot reach this machine's loopback, and must not see what is sent there. */
    if (g_regex_match_simple("//(localhost|127\\.[.\\d]+|\\[::1])(:\\d+)?$",
                             db_text(receiver, "origin"), G_REGEX_CASELESS, 0))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    return post;
}

void post_free(Post *post)
{
    curl_easy_cleanup(post->curl);
    curl_slist_free_all(post->headers);
    g_free(post);
}

gboolean post_check(const Post *post, CURLcode result, GError **error)
{
    long status = 0;
    curl_easy_getinfo(post->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2)
        return TRUE;
    if (status / 100 == 3)
        return fail(error, ERROR_UNAVAILABLE, "HTTP status %ld; redirects are not followed",
                    status);
    if (status == HTTP_GONE)
        return fail(error, ERROR_NOT_FOUND, "HTTP status %ld, which asks for no more", status);
    if (status == HTTP_BAD_REQUEST || status == HTTP_TOO_LARGE || status == HTTP_UNPROCESSABLE)
        return fail(error, ERROR_INPUT, "HTTP status %ld", status);
    if (result == CURLE_OK)
        return fail(error, ERROR_UNAVAILABLE, "HTTP status %ld", status);
    return fail(error, ERROR_UNAVAILABLE, "%s", curl_easy_strerror(result));
}

static int is_cancelled(void *unused G_GNUC_UNUSED, curl_off_t to_receive G_GNUC_UNUSED,
                        curl_off_t received G_GNUC_UNUSED, curl_off_t to_send G_GNUC_UNUSED,
                        curl_off_t sent G_GNUC_UNUSED)
{
    return !cancellation_check(NULL);
}

gboolean post_test(DbRows *receiver, GError **error)
{
    gint64 now_us = g_get_real_time();
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(json_t) alert = test_alert_new(now_us);
    g_autoptr(GArray) notifications = g_array_new(FALSE, FALSE, sizeof(Notification));
    g_array_append_vals(notifications, &(Notification){id, "test", now_us, alert}, 1);
    g_autoptr(Post) post = post_new(receiver, notifications);
    curl_easy_setopt(post->curl, CURLOPT_XFERINFOFUNCTION, is_cancelled);
    curl_easy_setopt(post->curl, CURLOPT_NOPROGRESS, 0L);
    return post_check(post, curl_easy_perform(post->curl), error);
}
