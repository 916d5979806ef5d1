#include "transport/socket.h"

#include "base/error.h"
#include "base/wire.h"

#include <string.h>
#include <zmq.h>

/* No message of ours, or of ZAP's, has more frames. */
enum { MAX_FRAMES = 16, QUEUE_LENGTH = 16, CURVE_OVERHEAD_BYTES = 64, KEEPALIVE_S = 30 };

typedef struct {
    GSource source;
    void *socket;
} SocketSource;

void socket_set_int(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

void socket_set_text(void *socket, int option, const char *value)
{
    if (zmq_setsockopt(socket, option, value, strlen(value)) != 0)
        g_error("libzmq refuses socket option %d: %s", option, zmq_strerror(zmq_errno()));
}

void *socket_new(void *context, int type)
{
    void *socket = zmq_socket(context, type);
    if (!socket)
        g_error("cannot create a socket: %s", zmq_strerror(zmq_errno()));
    gint64 largest_frame = WIRE_MAX_MESSAGE_BYTES + CURVE_OVERHEAD_BYTES;
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &largest_frame, sizeof largest_frame);
    socket_set_int(socket, ZMQ_LINGER, 0);
    socket_set_int(socket, ZMQ_SNDHWM, QUEUE_LENGTH);
    socket_set_int(socket, ZMQ_RCVHWM, QUEUE_LENGTH);
    socket_set_int(socket, ZMQ_TCP_KEEPALIVE, 1);
    socket_set_int(socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_S);
    socket_set_int(socket, ZMQ_TCP_KEEPALIVE_INTVL, KEEPALIVE_S);
    return socket;
}

gboolean socket_check_address(const char *address, GError **error)
{
    const char *colon = strrchr(address, ':');
    return (g_regex_match_simple("^(tcp://)?([[:alnum:]][\\w.-]*|\\[[\\w:.%]+\\]):\\d+$", address,
                                 G_REGEX_RAW, 0) &&
            g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT16, NULL, NULL)) ||
           fail(error, ERROR_INPUT, "'%.80s' is no address; write it like 192.0.2.7:7421", address);
}

static const char *skip_scheme(const char *address)
{
    return g_str_has_prefix(address, "tcp://") ? address + strlen("tcp://") : address;
}

gboolean socket_address_is_name(const char *address)
{
    return !g_regex_match_simple("^(\\[|[\\d.]+:)", skip_scheme(address), G_REGEX_RAW, 0);
}

static gboolean attach(void *socket, const char *address, gboolean ipv6,
                       int (*how)(void *, const char *), const char *verb, GError **error)
{
    const char *place = skip_scheme(address);
    socket_set_int(socket, ZMQ_IPV6, ipv6 || *place == '[');
    g_autofree char *endpoint = g_strconcat("tcp://", place, NULL);
    if (how(socket, endpoint) == 0)
        return TRUE;
    if (zmq_errno() == EINVAL || zmq_errno() == ENODEV)
        return fail(error, ERROR_INPUT, "cannot %s '%s': write it like 192.0.2.7:7421", verb,
                    place);
    return fail(error, ERROR_FAILED, "cannot %s %s: %s", verb, place, zmq_strerror(zmq_errno()));
}

gboolean socket_bind(void *socket, const char *address, GError **error)
{
    return attach(socket, address, FALSE, zmq_bind, "listen on", error);
}

gboolean socket_connect(void *socket, const char *address, gboolean prefers_ipv6, GError **error)
{
    gboolean ipv6 = prefers_ipv6 && socket_address_is_name(address);
    return attach(socket, address, ipv6, zmq_connect, "connect to", error);
}

/* The descriptor only signals that something changed, and a send can swallow even that, so the
 * socket itself is asked both before and after each poll. */
static gboolean has_message(GSource *source)
{
    int events = 0;
    size_t size = sizeof events;
    zmq_getsockopt(((SocketSource *)source)->socket, ZMQ_EVENTS, &events, &size);
    return (events & ZMQ_POLLIN) != 0;
}

static gboolean prepare(GSource *source, int *timeout)
{
    *timeout = -1;
    return has_message(source);
}

static gboolean dispatch(GSource *source, GSourceFunc callback, gpointer data)
{
    return has_message(source) ? callback(data) : G_SOURCE_CONTINUE;
}

guint socket_watch(void *socket, GSourceFunc on_readable, gpointer data)
{
    static GSourceFuncs functions = {prepare, has_message, dispatch};
    g_autoptr(GSource) source = g_source_new(&functions, sizeof(SocketSource));
    ((SocketSource *)source)->socket = socket;
    int fd;
    size_t size = sizeof fd;
    zmq_getsockopt(socket, ZMQ_FD, &fd, &size);
    g_source_add_unix_fd(source, fd, G_IO_IN);
    g_source_set_callback(source, on_readable, data, NULL);
    return g_source_attach(source, NULL);
}

GPtrArray *socket_receive(void *socket, char **user_id)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (gboolean more = TRUE; more;) {
        zmq_msg_t frame;
        zmq_msg_init(&frame);
        if (zmq_msg_recv(&frame, socket, ZMQ_DONTWAIT) < 0)
            return NULL;
        more = zmq_msg_more(&frame);
        if (frames->len < MAX_FRAMES)
            g_ptr_array_add(frames, g_bytes_new(zmq_msg_data(&frame), zmq_msg_size(&frame)));
        /* From the last frame: in libzmq 4.3.4 the routing id's has none after a poll. */
        if (!more && user_id)
            *user_id = g_strdup(zmq_msg_gets(&frame, "User-Id"));
        zmq_msg_close(&frame);
    }
    return g_steal_pointer(&frames);
}

void socket_send(void *socket, GBytes *const *frames, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        gsize size;
        const void *data = g_bytes_get_data(frames[i], &size);
        if (zmq_send(socket, data, size, ZMQ_DONTWAIT | (i + 1 < count ? ZMQ_SNDMORE : 0)) < 0)
            return;
    }
}
