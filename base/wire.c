#include "base/wire.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Honest messages grow about tenfold when decoded; crafted ones can grow seventyfold. */
enum { DECODE_BUDGET_FACTOR = 32, DECODE_BUDGET_FLOOR = 64 * KiB };
/* A kernel may contain a kernel, and protobuf-c has no limit of its own on recursion. */
enum { DECODE_STACK_BYTES = 64 * KiB };

typedef struct {
    Arena *arena;
    gsize remaining;
    guintptr stack_start;
} Budget;

gpointer wire_new(Arena *arena, const ProtobufCMessageDescriptor *type)
{
    gpointer message = arena_alloc(arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

static GBytes *pack_after_header(const ProtobufCMessage *message, gsize header_size)
{
    gsize size = protobuf_c_message_get_packed_size(message);
    guint32 header = GUINT32_TO_LE(size);
    guint8 *data = g_malloc(header_size + size + 1);
    memcpy(data, &header, header_size);
    protobuf_c_message_pack(message, data + header_size);
    return g_bytes_new_take(data, header_size + size);
}

GBytes *wire_pack(const ProtobufCMessage *message)
{
    return pack_after_header(message, 0);
}

GBytes *wire_pack_frame(const ProtobufCMessage *message)
{
    return pack_after_header(message, WIRE_FRAME_HEADER_BYTES);
}

char *wire_hash(const ProtobufCMessage *message)
{
    g_autoptr(GBytes) packed = wire_pack(message);
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, packed);
}

gsize wire_frame_length(const guint8 *header)
{
    guint32 length;
    memcpy(&length, header, sizeof length);
    return GUINT32_FROM_LE(length);
}

int wire_request_file(const ProtobufCMessage *request, GError **error)
{
    g_autoptr(GBytes) frame = wire_pack_frame(request);
    gsize size;
    const void *data = g_bytes_get_data(frame, &size);
    int fd = memfd_create("request", MFD_CLOEXEC);
    if (fd >= 0 && pwrite(fd, data, size, 0) == (gssize)size)
        return fd;
    fail_errno(error, "cannot hand over a %s", request->descriptor->short_name);
    if (fd >= 0)
        close(fd);
    return -1;
}

gpointer wire_read_request(Arena *arena, const ProtobufCMessageDescriptor *type, GError **error)
{
    guint8 header[WIRE_FRAME_HEADER_BYTES];
    if (isatty(STDIN_FILENO) || fread(header, sizeof header, 1, stdin) != 1) {
        fail(error, ERROR_INPUT, "gpufarm starts this program itself; try `gpufarm run quick`");
        return NULL;
    }
    gsize length = MIN(wire_frame_length(header), (gsize)WIRE_MAX_MESSAGE_BYTES);
    guint8 *body = arena_alloc(arena, length);
    return wire_unpack(arena, type, body, fread(body, 1, length, stdin), error);
}

static void *allocate_within_budget(void *data, size_t size)
{
    Budget *budget = data;
    gsize stack_bytes = budget->stack_start - (guintptr)__builtin_frame_address(0);
    if (size > budget->remaining || stack_bytes > DECODE_STACK_BYTES)
        return NULL;
    budget->remaining -= size;
    return arena_alloc(budget->arena, size);
}

static void leave_to_arena(void *data G_GNUC_UNUSED, void *pointer G_GNUC_UNUSED)
{
}

gpointer wire_decode(Arena *arena, const ProtobufCMessageDescriptor *type, const void *data,
                     gsize size, GError **error)
{
    Budget budget = {arena, DECODE_BUDGET_FLOOR + DECODE_BUDGET_FACTOR * size,
                     (guintptr)__builtin_frame_address(0)};
    ProtobufCAllocator allocator = {allocate_within_budget, leave_to_arena, &budget};
    gpointer message = protobuf_c_message_unpack(type, &allocator, size, data);
    if (!message)
        fail(error, ERROR_INPUT, "%zu bytes are not a valid %s message", size, type->short_name);
    return message;
}

gsize wire_value_size(const ProtobufCFieldDescriptor *field)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(gpointer);
    case PROTOBUF_C_TYPE_BOOL:
    case PROTOBUF_C_TYPE_ENUM:
    case PROTOBUF_C_TYPE_UINT32:
        return sizeof(guint32);
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    default:
        return sizeof(guint64);
    }
}

gsize wire_values(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                  const void **values)
{
    const void *member = G_STRUCT_MEMBER_P(message, field->offset);
    const void *quantifier = G_STRUCT_MEMBER_P(message, field->quantifier_offset);
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        *values = *(const void *const *)member;
        return *(const size_t *)quantifier;
    }
    *values = member;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
        return *(const guint32 *)quantifier == field->id;
    if (field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE)
        return *(const void *const *)member != NULL;
    return field->label == PROTOBUF_C_LABEL_REQUIRED || *(const protobuf_c_boolean *)quantifier;
}

static gboolean check_value(const ProtobufCFieldDescriptor *field, const void *value,
                            GError **error)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return wire_check(*(const ProtobufCMessage *const *)value, error);
    case PROTOBUF_C_TYPE_STRING: {
        const char *text = *(const char *const *)value;
        if (strlen(text) > WIRE_MAX_TEXT_BYTES)
            return fail(error, ERROR_INPUT, "longer than %d bytes", WIRE_MAX_TEXT_BYTES);
        return g_utf8_validate(text, -1, NULL) || fail(error, ERROR_INPUT, "not valid UTF-8");
    }
    case PROTOBUF_C_TYPE_DOUBLE:
        return isfinite(*(const double *)value) || fail(error, ERROR_INPUT, "not a finite number");
    case PROTOBUF_C_TYPE_ENUM:
        return protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)value) ||
               fail(error, ERROR_INPUT, "unknown value %d", *(const int *)value);
    default:
        return TRUE;
    }
}

gboolean wire_check(const ProtobufCMessage *message, GError **error)
{
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        const void *values;
        gsize count = wire_values(message, field, &values);
        for (gsize i = 0; i < count; i++)
            if (!check_value(field, (const char *)values + i * wire_value_size(field), error))
                return fail_in(error, "%s", field->name);
    }
    return TRUE;
}

gpointer wire_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, const void *data,
                     gsize size, GError **error)
{
    gpointer message = wire_decode(arena, type, data, size, error);
    return message && wire_check(message, error) ? message : NULL;
}

gboolean wire_is_understood(const ProtobufCMessage *message)
{
    gboolean understood = message->n_unknown_fields == 0;
    for (unsigned f = 0; understood && f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        const void *values;
        gsize count =
            field->type == PROTOBUF_C_TYPE_MESSAGE ? wire_values(message, field, &values) : 0;
        for (gsize i = 0; understood && i < count; i++)
            understood = wire_is_understood(((const ProtobufCMessage *const *)values)[i]);
    }
    return understood;
}

gpointer wire_copy(Arena *arena, const ProtobufCMessage *message)
{
    g_autoptr(GBytes) bytes = wire_pack(message);
    Budget unlimited = {arena, G_MAXSIZE, (guintptr)__builtin_frame_address(0)};
    ProtobufCAllocator allocator = {allocate_within_budget, leave_to_arena, &unlimited};
    return protobuf_c_message_unpack(message->descriptor, &allocator, g_bytes_get_size(bytes),
                                     g_bytes_get_data(bytes, NULL));
}

char *wire_text(Arena *arena, const char *text)
{
    /* Each broken byte becomes a replacement character of three. */
    gsize length = strnlen(text, WIRE_MAX_TEXT_BYTES / 3);
    return arena_adopt(arena, g_utf8_make_valid(text, (gssize)length));
}

static Pb__Field *field_new(Arena *arena, const char *name, Pb__Field__ValueCase value_case)
{
    Pb__Field *field = wire_new(arena, &pb__field__descriptor);
    field->name = arena_strdup(arena, name);
    field->value_case = value_case;
    return field;
}

Pb__Field *field_new_integer(Arena *arena, const char *name, gint64 value)
{
    Pb__Field *field = field_new(arena, name, PB__FIELD__VALUE_INTEGER);
    field->integer = value;
    return field;
}

Pb__Field *field_new_real(Arena *arena, const char *name, double value)
{
    Pb__Field *field = field_new(arena, name, PB__FIELD__VALUE_REAL);
    field->real = value;
    return field;
}

Pb__Field *field_new_text(Arena *arena, const char *name, const char *value)
{
    Pb__Field *field = field_new(arena, name, PB__FIELD__VALUE_TEXT);
    field->text = arena_strdup(arena, value);
    return field;
}
