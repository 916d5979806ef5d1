/* Changes one field of a message. Changing bytes alone would seldom get past the decoder. */
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 5000 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#define ONE_OF(random, values) ((values)[g_rand_int(random) % G_N_ELEMENTS(values)])

static void mutate_message(Arena *arena, GRand *random, ProtobufCMessage *message);

static gpointer new_message(Arena *arena, const ProtobufCMessageDescriptor *type)
{
    ProtobufCMessage *message = wire_new(arena, type);
    for (unsigned i = 0; i < type->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        if (field->label == PROTOBUF_C_LABEL_REQUIRED && field->type == PROTOBUF_C_TYPE_MESSAGE)
            G_STRUCT_MEMBER(gpointer, message, field->offset) =
                new_message(arena, field->descriptor);
    }
    return message;
}

static void mutate_value(Arena *arena, GRand *random, const ProtobufCFieldDescriptor *field,
                         void *value)
{
    static const double REALS[] = {0, -0.0, -1, 1e-320, 1e-40, 1e39, 1e308, NAN, INFINITY};
    static const gint64 INTEGERS[] = {0, 1, 2, 3, 4, 5, 6, -1, G_MAXINT32, G_MININT64, G_MAXINT64};
    gpointer *pointer = value;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        *pointer = *pointer ? *pointer : new_message(arena, field->descriptor);
        mutate_message(arena, random, *pointer);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        char *text = arena_alloc(arena, MAX_TEXT_BYTES + 1);
        g_strlcpy(text, *pointer ? *pointer : "x", MAX_TEXT_BYTES);
        text[LLVMFuzzerMutate((uint8_t *)text, MAX(strlen(text), 1), MAX_TEXT_BYTES)] = '\0';
        *pointer = text;
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        ProtobufCBinaryData *bytes = value;
        uint8_t *data = arena_alloc(arena, MAX_TEXT_BYTES);
        size_t size = MIN(bytes->len, MAX_TEXT_BYTES);
        if (size > 0)
            memcpy(data, bytes->data, size);
        *bytes = (ProtobufCBinaryData){LLVMFuzzerMutate(data, MAX(size, 1), MAX_TEXT_BYTES), data};
    } else if (g_rand_boolean(random)) {
        LLVMFuzzerMutate(value, wire_value_size(field), wire_value_size(field));
    } else if (field->type == PROTOBUF_C_TYPE_DOUBLE) {
        *(double *)value = ONE_OF(random, REALS);
    } else {
        memcpy(value, &ONE_OF(random, INTEGERS), wire_value_size(field));
    }
}

/* Drops the last value, or changes one, which may be a new copy of the last. */
static void mutate_list(Arena *arena, GRand *random, const ProtobufCFieldDescriptor *field,
                        char **values, size_t *count)
{
    gsize size = wire_value_size(field), index = g_rand_int(random) % (*count + 1);
    if (*count > 0 && g_rand_int_range(random, 0, 8) == 0) {
        --*count;
        return;
    }
    if (index == *count) {
        char *longer = arena_alloc(arena, (*count + 1) * size);
        if (*count > 0)
            memcpy(mempcpy(longer, *values, *count * size), *values + (*count - 1) * size, size);
        *values = longer;
        ++*count;
    }
    mutate_value(arena, random, field, *values + index * size);
}

static void mutate_message(Arena *arena, GRand *random, ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type->n_fields == 0)
        return;
    const ProtobufCFieldDescriptor *field = &type->fields[g_rand_int(random) % type->n_fields];
    guint32 *presence = G_STRUCT_MEMBER_P(message, field->quantifier_offset);
    /* Mostly stays with the member of a oneof that is set, since what matters is deep inside it. */
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *presence && g_rand_int_range(random, 0, 8))
        field = protobuf_c_message_descriptor_get_field(type, *presence);
    void *member = G_STRUCT_MEMBER_P(message, field->offset);
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        mutate_list(arena, random, field, member, (size_t *)presence);
        return;
    }
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *presence != field->id)
        memset(member, 0, sizeof(gpointer));
    if (field->quantifier_offset)
        *presence = field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF ? field->id : TRUE;
    mutate_value(arena, random, field, member);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    ProtobufCMessage *message = wire_decode(arena, INPUT_TYPE, data, size, NULL);
    if (!message || g_rand_int_range(random, 0, 8) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    mutate_message(arena, random, message);
    return protobuf_c_message_get_packed_size(message) <= max_size
               ? protobuf_c_message_pack(message, data)
               : size;
}
