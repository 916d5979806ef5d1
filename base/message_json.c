#include "base/message_json.h"

#include "base/error.h"
#include "base/text.h"

static json_t *enum_to_json(const ProtobufCEnumDescriptor *type, int number)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    g_autofree char *name = g_ascii_strdown(value->name, -1);
    return json_string(name);
}

static json_t *bytes_to_json(const ProtobufCBinaryData *bytes)
{
    g_autofree char *text = g_base64_encode(bytes->data, bytes->len);
    return json_string(text);
}

static json_t *value_to_json(const ProtobufCFieldDescriptor *field, const void *value)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return message_to_json(*(const ProtobufCMessage *const *)value);
    case PROTOBUF_C_TYPE_STRING:
        return json_string(*(const char *const *)value);
    case PROTOBUF_C_TYPE_BYTES:
        return bytes_to_json(value);
    case PROTOBUF_C_TYPE_DOUBLE:
        return json_real(*(const double *)value);
    case PROTOBUF_C_TYPE_ENUM:
        return enum_to_json(field->descriptor, *(const int *)value);
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(*(const protobuf_c_boolean *)value);
    case PROTOBUF_C_TYPE_UINT32:
        return json_integer(*(const guint32 *)value);
    default:
        return json_integer(*(const gint64 *)value);
    }
}

json_t *field_to_json(const Pb__Field *field)
{
    const ProtobufCFieldDescriptor *member =
        protobuf_c_message_descriptor_get_field(&pb__field__descriptor, field->value_case);
    return member ? value_to_json(member, G_STRUCT_MEMBER_P(field, member->offset)) : json_null();
}

json_t *fields_to_json(Pb__Field *const *fields, gsize count)
{
    json_t *object = json_object();
    for (gsize i = 0; i < count; i++)
        if (fields[i]->value_case != PB__FIELD__VALUE__NOT_SET)
            json_put(object, fields[i]->name, field_to_json(fields[i]));
    return object;
}

static json_t *list_to_json(const ProtobufCFieldDescriptor *field, const void *values, gsize count)
{
    if (field->descriptor == &pb__field__descriptor)
        return fields_to_json(values, count);
    json_t *array = json_array();
    for (gsize i = 0; i < count; i++)
        json_array_append_new(
            array, value_to_json(field, (const char *)values + i * wire_value_size(field)));
    return array;
}

char *message_to_text(const ProtobufCMessage *message)
{
    g_autoptr(json_t) json = message_to_json(message);
    return json_to_text(json);
}

char *messages_to_text(gconstpointer messages, gsize count)
{
    g_autoptr(json_t) array = json_array();
    for (gsize i = 0; i < count; i++)
        json_array_append_new(array, message_to_json(((ProtobufCMessage *const *)messages)[i]));
    return json_to_text(array);
}

char *fields_to_text(Pb__Field *const *fields, gsize count)
{
    g_autoptr(json_t) object = fields_to_json(fields, count);
    return json_to_text(object);
}

json_t *message_to_json(const ProtobufCMessage *message)
{
    json_t *object = json_object();
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        const void *values;
        gsize count = wire_values(message, field, &values);
        if (count > 0)
            json_put(object, field->name,
                     field->label == PROTOBUF_C_LABEL_REPEATED ? list_to_json(field, values, count)
                                                               : value_to_json(field, values));
    }
    return object;
}

static gpointer read_message(Arena *arena, const ProtobufCMessageDescriptor *type, json_t *object,
                             GError **error);

static gboolean expect(gboolean holds, const char *what, GError **error)
{
    return holds || fail(error, ERROR_INPUT, "should be %s", what);
}

gboolean enum_from_name(const ProtobufCEnumDescriptor *type, const char *name, int *number,
                        GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < type->n_values; i++)
        g_ptr_array_add(names, g_ascii_strdown(type->values[i].name, -1));
    g_ptr_array_add(names, NULL);
    int index = text_lookup("value", name, (const char *const *)names->pdata, error);
    if (index >= 0)
        *number = type->values[index].value;
    return index >= 0;
}

static gboolean read_bytes(Arena *arena, const json_t *json, ProtobufCBinaryData *bytes,
                           GError **error)
{
    if (!expect(json_is_string(json), "text in base64", error))
        return FALSE;
    bytes->data = arena_adopt(arena, g_base64_decode(json_string_value(json), &bytes->len));
    return TRUE;
}

static gboolean read_value(Arena *arena, const ProtobufCFieldDescriptor *field, json_t *json,
                           void *value, GError **error)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        *(gpointer *)value = read_message(arena, field->descriptor, json, error);
        return *(gpointer *)value != NULL;
    case PROTOBUF_C_TYPE_STRING:
        *(char **)value = arena_strdup(arena, json_string_value(json));
        return expect(json_is_string(json), "text", error);
    case PROTOBUF_C_TYPE_BYTES:
        return read_bytes(arena, json, value, error);
    case PROTOBUF_C_TYPE_DOUBLE:
        *(double *)value = json_number_value(json);
        return expect(json_is_number(json), "a number", error);
    case PROTOBUF_C_TYPE_ENUM:
        return expect(json_is_string(json), "text", error) &&
               enum_from_name(field->descriptor, json_string_value(json), value, error);
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)value = json_is_true(json);
        return expect(json_is_boolean(json), "true or false", error);
    case PROTOBUF_C_TYPE_UINT32:
        *(guint32 *)value = json_integer_value(json);
        return expect(json_is_integer(json), "a whole number", error);
    default:
        *(gint64 *)value = json_integer_value(json);
        return expect(json_is_integer(json), "a whole number", error);
    }
}

gboolean fields_from_json(Arena *arena, json_t *object, Pb__Field **fields, GError **error)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        if (json_is_integer(value))
            *fields++ = field_new_integer(arena, name, json_integer_value(value));
        else if (json_is_real(value))
            *fields++ = field_new_real(arena, name, json_real_value(value));
        else if (json_is_string(value))
            *fields++ = field_new_text(arena, name, json_string_value(value));
        else
            return fail(error, ERROR_INPUT, "%.80s: should be a number or text", name);
    }
    return expect(json_is_object(object), "an object", error);
}

Fields fields_of_object(Arena *arena, json_t *object)
{
    gsize count = json_object_size(object);
    Pb__Field **items = arena_alloc(arena, (count + 1) * sizeof(Pb__Field *));
    return (Fields){items, fields_from_json(arena, object, items, NULL) ? count : 0};
}

static gboolean read_list(Arena *arena, const ProtobufCFieldDescriptor *field, json_t *json,
                          gpointer message, GError **error)
{
    gboolean is_fields = field->descriptor == &pb__field__descriptor;
    gsize count = is_fields ? json_object_size(json) : json_array_size(json);
    char *values = arena_alloc(arena, count * wire_value_size(field));
    G_STRUCT_MEMBER(gpointer, message, field->offset) = values;
    G_STRUCT_MEMBER(size_t, message, field->quantifier_offset) = count;
    if (is_fields)
        return fields_from_json(arena, json, (Pb__Field **)values, error);
    for (gsize i = 0; i < count; i++)
        if (!read_value(arena, field, json_array_get(json, i), values + i * wire_value_size(field),
                        error))
            return FALSE;
    return expect(json_is_array(json), "an array", error);
}

static gboolean read_member(Arena *arena, const ProtobufCFieldDescriptor *field, json_t *json,
                            gpointer message, GError **error)
{
    if (!json || json_is_null(json))
        return field->label != PROTOBUF_C_LABEL_REQUIRED || fail(error, ERROR_INPUT, "is missing");
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return read_list(arena, field, json, message, error);
    if (field->quantifier_offset)
        G_STRUCT_MEMBER(guint32, message, field->quantifier_offset) =
            field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF ? field->id : TRUE;
    return read_value(arena, field, json, G_STRUCT_MEMBER_P(message, field->offset), error);
}

static gboolean read_members(Arena *arena, json_t *object, ProtobufCMessage *message,
                             GError **error)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (!protobuf_c_message_descriptor_get_field_by_name(type, key))
            return fail(error, ERROR_INPUT, "unknown key '%.80s'", key);
    for (unsigned f = 0; f < type->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &type->fields[f];
        if (!read_member(arena, field, json_object_get(object, field->name), message, error))
            return fail_in(error, "%s", field->name);
    }
    return TRUE;
}

static gpointer read_message(Arena *arena, const ProtobufCMessageDescriptor *type, json_t *object,
                             GError **error)
{
    gpointer message = wire_new(arena, type);
    gboolean ok = expect(json_is_object(object), "an object", error) &&
                  read_members(arena, object, message, error);
    return ok ? message : NULL;
}

gpointer message_from_json(Arena *arena, const ProtobufCMessageDescriptor *type, json_t *object,
                           GError **error)
{
    gpointer message = read_message(arena, type, object, error);
    return message && wire_check(message, error) ? message : NULL;
}
