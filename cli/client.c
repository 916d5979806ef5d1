#include "cli/client.h"

#include "base/ca_bundle.h"
#include "base/error.h"
#include "base/files.h"
#include "base/program.h"
#include "cli/api_url.h"
#include "cli/private/service.h"

#include <curl/curl.h>
#include <string.h>
#include <sys/stat.h>

enum { CONNECT_TIMEOUT_S = 10, MOST_PAUSES = 10 };
enum { HTTP_OK = 200, HTTP_TOO_MANY_REQUESTS = 429, HTTP_INTERNAL_ERROR = 500 };

struct Client {
    CURL *curl;
    char *url, *token;
    gboolean is_local;
    const char *hint; /* what to try when it cannot be reached */
    long timeout_s;   /* for each request; 0 for none */
    ClientWatcher watcher;
    gpointer watcher_data;
    gboolean lost_reply; /* to the latest request */
};

typedef struct {
    CURL *curl;
    FILE *download; /* takes the body of a good reply, if set */
    GString *text;
    FILE *upload; /* the request's body, if it has one */
} Transfer;

Client *client_new(const char *url, const char *token)
{
    Client *client = g_new(Client, 1);
    *client = (Client){curl_easy_init(), g_strdup(url), g_strstrip(g_strdup(token)),
                       api_url_is_local(url), ""};
    return client;
}

Client *client_copy(const Client *client, int timeout_s)
{
    Client *copy = client_new(client->url, client->token);
    copy->hint = client->hint;
    copy->timeout_s = timeout_s;
    return copy;
}

void client_watch(Client *client, ClientWatcher watcher, gpointer data)
{
    client->watcher = watcher;
    client->watcher_data = data;
}

static Client *open_url(const char *text, GError **error)
{
    g_autofree char *url = api_url_parse(text, error);
    if (!url) {
        fail_in(error, "GPUFARM_URL");
        return NULL;
    }
    const char *token = nonempty_variable("GPUFARM_TOKEN"),
               *file = nonempty_variable("GPUFARM_TOKEN_FILE");
    if (!token == !file) {
        fail(error, ERROR_INPUT,
             "GPUFARM_URL is set, so set either GPUFARM_TOKEN or GPUFARM_TOKEN_FILE%s",
             token ? ", not both" : "");
        return NULL;
    }
    g_autofree char *secret = file ? read_secret_file(file, error) : g_strdup(token);
    return secret ? client_new(url, secret) : NULL;
}

gboolean client_has_farm(const Invocation *invocation)
{
    if (nonempty_variable("GPUFARM_URL") || option_given(invocation, "dir"))
        return TRUE;
    g_autoptr(FarmDir) farm = farm_dir_open(NULL, NULL);
    return farm && service_pid(farm, SERVICE_COORDINATOR);
}

Client *client_open(const Invocation *invocation, GError **error)
{
    if (nonempty_variable("GPUFARM_URL") && !option_given(invocation, "dir"))
        return open_url(nonempty_variable("GPUFARM_URL"), error);
    g_autoptr(FarmDir) farm = farm_dir_open(option_text(invocation, "dir"), error);
    g_autofree char *own_token = farm ? farm_dir_api_token(farm, error) : NULL;
    if (!own_token)
        return NULL;
    /* Another program may have its port by now, and must not be sent the token. */
    if (!service_pid(farm, SERVICE_COORDINATOR)) {
        fail(error, ERROR_UNAVAILABLE, "the farm in %s is down; `gpufarm up --detach` starts it",
             farm->path);
        return NULL;
    }
    g_autofree char *own_url = farm_dir_api_url(farm);
    Client *client = client_new(own_url, own_token);
    client->hint = "; `gpufarm up --detach` starts it";
    return client;
}

void client_free(Client *client)
{
    curl_easy_cleanup(client->curl);
    g_free(client->url);
    g_free(client->token);
    g_free(client);
}

static char *build_url(const Client *client, const char *path, const Arguments *arguments)
{
    GString *url = g_string_new(client->url);
    g_string_append(url, path);
    if (!arguments)
        return g_string_free(url, FALSE);
    char separator = '?';
    for (const char *const *name = arguments_names(arguments); *name; name++) {
        for (const char *const *value = argument_values(arguments, *name); *value; value++) {
            g_string_append_printf(url, "%c%s=", separator, *name);
            g_string_append_uri_escaped(url, *value, NULL, FALSE);
            separator = '&';
        }
    }
    return g_string_free(url, FALSE);
}

static long status_of(CURL *curl)
{
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t receive(char *data, size_t one G_GNUC_UNUSED, size_t size, void *user_data)
{
    Transfer *transfer = user_data;
    if (transfer->download && status_of(transfer->curl) == HTTP_OK)
        return fwrite(data, 1, size, transfer->download);
    g_string_append_len(transfer->text, data, (gssize)size);
    return size;
}

static int tell_watcher(void *data, curl_off_t to_receive G_GNUC_UNUSED,
                        curl_off_t received G_GNUC_UNUSED, curl_off_t to_send, curl_off_t sent)
{
    const Client *client = data;
    client->watcher(sent, to_send, client->watcher_data);
    return 0;
}

static FarmError code_for(long status)
{
    if (status == 400 || status == 413)
        return ERROR_INPUT;
    if (status == 401 || status == 403)
        return ERROR_DENIED;
    if (status == HTTP_TOO_MANY_REQUESTS || (status >= 502 && status <= 504))
        return ERROR_UNAVAILABLE;
    return status == 404 ? ERROR_NOT_FOUND : ERROR_FAILED;
}

static gboolean fail_from_reply(const Client *client, const GString *body, GError **error)
{
    long status = status_of(client->curl);
    FarmError code = code_for(status);
    g_autoptr(json_t) reply = json_from_text(body->str, body->len, NULL);
    if (json_text_at(reply, "error"))
        return fail(error, code, "%s", json_text_at(reply, "error"));
    return fail(error, code, "%s answered with HTTP status %ld", client->url, status);
}

static void prepare_upload(CURL *curl, FILE *body)
{
    struct stat file;
    gboolean sized = body && fstat(fileno(body), &file) == 0 && S_ISREG(file.st_mode);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "POST");
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READDATA, body);
    curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE,
                     (curl_off_t)(sized  ? file.st_size - ftello(body)
                                  : body ? -1
                                         : 0));
}

static CURLcode perform_retrying_on_429(CURL *curl, Transfer *transfer)
{
    off_t start = transfer->upload ? ftello(transfer->upload) : 0;
    for (int pauses = 0;; pauses++) {
        CURLcode result = curl_easy_perform(curl);
        if (status_of(curl) != HTTP_TOO_MANY_REQUESTS || pauses == MOST_PAUSES ||
            (transfer->upload && fseeko(transfer->upload, start, SEEK_SET) != 0))
            return result;
        g_string_truncate(transfer->text, 0);
        g_usleep(G_USEC_PER_SEC);
    }
}

/* A proxy answers for a coordinator that it has lost with a status above 500, and so does a
 * coordinator that loses its database while it commits. */
static gboolean is_in_doubt(CURL *curl, CURLcode result)
{
    long bytes_sent = 0;
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &bytes_sent);
    if (status_of(curl) > HTTP_OK)
        return status_of(curl) > HTTP_INTERNAL_ERROR;
    return result != CURLE_OK && bytes_sent > 0;
}

static gboolean perform(Client *client, const char *path, const Arguments *arguments,
                        Transfer *transfer, GError **error)
{
    g_autofree char *url = build_url(client, path, arguments);
    CURL *curl = transfer->curl = client->curl;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, client->token);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, client->timeout_s);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, (long)(client->watcher == NULL));
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, tell_watcher);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    const char *ca_bundle = find_ca_bundle();
    if (ca_bundle)
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_bundle);
    /* A site's proxy must not be sent the token of a farm on this machine. */
    if (client->is_local)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");

    CURLcode result = perform_retrying_on_429(curl, transfer);
    gboolean ok = result == CURLE_OK && status_of(curl) == HTTP_OK;
    if (result == CURLE_WRITE_ERROR)
        fail_errno(error, "cannot write the output");
    else if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        fail(error, ERROR_DENIED,
             "the certificate of %s is not trusted, or is for another name; GPUFARM_CA_FILE can "
             "name a PEM file with its authority",
             client->url);
    else if (result == CURLE_SSL_CONNECT_ERROR)
        fail(error, ERROR_UNAVAILABLE,
             "no TLS handshake with %s; if it speaks plain HTTP, and the token may travel in the "
             "clear, begin GPUFARM_URL with http://",
             client->url);
    else if (!ok && status_of(curl) > HTTP_OK)
        fail_from_reply(client, transfer->text, error);
    else if (!ok)
        fail(error, ERROR_UNAVAILABLE, "no answer from the farm at %s (%s)%s", client->url,
             curl_easy_strerror(result), client->hint);
    client->lost_reply = is_in_doubt(curl, result);
    curl_easy_reset(curl);
    return ok;
}

static json_t *exchange(Client *client, const char *path, const Arguments *arguments, FILE *body,
                        GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!perform(client, path, arguments, &(Transfer){.text = text, .upload = body}, error))
        return NULL;
    json_t *reply = json_from_text(text->str, text->len, NULL);
    /* A reply that states no length may be cut short unnoticed. */
    client->lost_reply = !reply && (text->len == 0 || *text->str == '{');
    if (!reply)
        fail(error, ERROR_FAILED, "%s does not answer as a gpufarm coordinator does", client->url);
    return reply;
}

json_t *client_get(Client *client, const char *path, const Arguments *arguments, GError **error)
{
    return exchange(client, path, arguments, NULL, error);
}

json_t *client_post(Client *client, const char *path, const Arguments *arguments, FILE *body,
                    GError **error)
{
    prepare_upload(client->curl, body);
    return exchange(client, path, arguments, body, error);
}

gboolean client_lost_reply(const Client *client)
{
    return client->lost_reply;
}

gboolean client_download(Client *client, const char *path, const Arguments *arguments, FILE *to,
                         GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    return perform(client, path, arguments, &(Transfer){.download = to, .text = text}, error);
}

char *client_sign_in_link(Client *client, GError **error)
{
    g_autoptr(json_t) session = client_post(client, "/api/v1/sessions", NULL, NULL, error);
    /* A browser sends no server what follows the '#', so no proxy can log it. */
    return session ? g_strdup_printf("%s/#session=%s", client->url, json_text_at(session, "token"))
                   : NULL;
}
