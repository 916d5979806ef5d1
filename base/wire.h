/* Protobuf messages to and from bytes, with the checks that protobuf-c leaves out. */
#pragma once

#include "base/arena.h"
#include "base/units.h"
#include "proto/record.pb-c.h"

#include <signal.h>

enum {
    AGENT_PROTOCOL = 1,
    RUNNER_PROTOCOL = 2,
    /* For the tool runner, which has processes of its own to end first. Others are killed. */
    RUNNER_STOP_SIGNAL = SIGUSR1,
    POLLS_A_LEASE = 6,
    BUNDLE_MAX_REPORTS = 32,
    BUNDLE_MAX_BYTES = 1 * MiB,
    WIRE_MAX_MESSAGE_BYTES = 16 * MiB,
    WIRE_MAX_TEXT_BYTES = 4 * KiB,
    WIRE_FRAME_HEADER_BYTES = 4,
};

/* An empty message of the given type. */
gpointer wire_new(Arena *arena, const ProtobufCMessageDescriptor *type);

GBytes *wire_pack(const ProtobufCMessage *message);
/* The same, after its length, as on a runner's pipes. */
GBytes *wire_pack_frame(const ProtobufCMessage *message);
/* The length that the first WIRE_FRAME_HEADER_BYTES of a frame announce. */
gsize wire_frame_length(const guint8 *header);

/* The SHA-256 of its packed form. */
char *wire_hash(const ProtobufCMessage *message);

/* For a child's standard input: a file in memory, since a large request would fill a pipe and block
 * the parent. -1 on failure. */
int wire_request_file(const ProtobufCMessage *request, GError **error);
/* The child's side of that. */
gpointer wire_read_request(Arena *arena, const ProtobufCMessageDescriptor *type, GError **error);

/* Decodes within a memory budget. The message is not yet checked. */
gpointer wire_decode(Arena *arena, const ProtobufCMessageDescriptor *type, const void *data,
                     gsize size, GError **error);
/* Refuses broken UTF-8, overlong text, numbers that are not finite and unknown enum values. */
gboolean wire_check(const ProtobufCMessage *message, GError **error);
/* wire_decode(), then wire_check(). */
gpointer wire_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, const void *data,
                     gsize size, GError **error);
/* FALSE if any part of it has a field that this version does not know. */
gboolean wire_is_understood(const ProtobufCMessage *message);
gpointer wire_copy(Arena *arena, const ProtobufCMessage *message);

/* Text from outside, such as an error's, cut and mended until wire_check() accepts it. */
char *wire_text(Arena *arena, const char *text);

/* The values that a message holds in one field: none, one, or those of a repeated field. */
gsize wire_values(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                  const void **values);
gsize wire_value_size(const ProtobufCFieldDescriptor *field);

Pb__Field *field_new_integer(Arena *arena, const char *name, gint64 value);
Pb__Field *field_new_real(Arena *arena, const char *name, double value);
Pb__Field *field_new_text(Arena *arena, const char *name, const char *value);
