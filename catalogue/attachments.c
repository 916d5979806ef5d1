#include "catalogue/attachments.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"

enum { MAX_ATTACHMENTS = 64 };

static void collect(const ProtobufCMessage *message, GPtrArray *found)
{
    if (message->descriptor == &pb__attachment__descriptor)
        g_ptr_array_add(found, (gpointer)message);
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        const void *values;
        gsize count =
            field->type == PROTOBUF_C_TYPE_MESSAGE ? wire_values(message, field, &values) : 0;
        for (gsize i = 0; i < count; i++)
            collect(((const ProtobufCMessage *const *)values)[i], found);
    }
}

GPtrArray *attachments_list(gconstpointer message)
{
    GPtrArray *found = g_ptr_array_new();
    if (message)
        collect(message, found);
    return found;
}

gboolean attachment_check_hash(const char *sha256, GError **error)
{
    return text_check_form(sha256, "^[0-9a-f]{64}$", "a SHA-256 in lower-case hexadecimal", error);
}

gboolean attachments_check(gconstpointer message, GError **error)
{
    g_autoptr(GPtrArray) files = attachments_list(message);
    if (files->len > MAX_ATTACHMENTS)
        return fail(error, ERROR_INPUT, "an entry may bring %d files at most", MAX_ATTACHMENTS);
    gint64 room = ATTACHMENTS_MAX_BYTES;
    for (guint i = 0; i < files->len; i++) {
        const Pb__Attachment *file = files->pdata[i];
        if (!attachment_check_hash(file->sha256, error))
            return FALSE;
        if (file->size < 0 || file->size > room)
            return fail(error, ERROR_TOO_LARGE, "an entry's files may have 1 GiB in all");
        room -= file->size;
    }
    return TRUE;
}

gboolean attachment_is_ptx(const Pb__Attachment *file)
{
    return g_regex_match_simple("\\.ptx$", file->name, G_REGEX_CASELESS, 0);
}
