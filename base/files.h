/* Files that hold secrets or results: private to their owner, and whole after a crash. */
#pragma once

#include <glib.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

gboolean make_private_dir(const char *path, GError **error);

/* As much of it as can be removed. It follows no link. */
void remove_tree(const char *path);

/* Replaces the file at once, with mode 0600, and returns when it is on disk. */
gboolean write_private_file(const char *path, const void *data, gssize size, GError **error);

/* In place, so that it may also be a pipe or a device. */
gboolean write_file(const char *path, const void *data, gsize size, GError **error);

/* A file that the user named, or standard input for "-". */
FILE *open_input(const char *path, GError **error);

/* All of it. Fails if it is longer than `most` bytes, or is not UTF-8. */
char *read_whole_text(FILE *file, gsize most, GError **error);

/* Reads to the end, and returns the SHA-256 of what it read. `to` may be NULL; otherwise flush it.
 */
char *copy_and_hash(FILE *from, FILE *to, const char *name, gint64 *size, GError **error);

/* Fails if any write to the file has. `path` is for the message. */
gboolean flush_file(FILE *file, const char *path, GError **error);
/* The same, and returns when the file is on disk. */
gboolean sync_file(FILE *file, const char *path, GError **error);

char *skip_byte_order_mark(char *text);

#define API_TOKEN_PREFIX "gfapi1."
#define JOIN_TOKEN_PREFIX "gfjoin1."

/* A token or key, without the white space or byte order mark that an editor may have added. */
char *read_secret_file(const char *path, GError **error);

/* The path of a program that is installed beside the running one. */
char *sibling_program(const char *name);
