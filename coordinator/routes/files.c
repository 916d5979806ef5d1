/* The files that kernels and programs bring. The farm keeps each once, by its hash, in the pieces
 * in which agents fetch it. */
#include "base/files.h"
#include "base/error.h"
#include "catalogue/attachments.h"
#include "coordinator/routes/replies.h"

static const char *read_hash(const Call *call, GError **error)
{
    const char *hash = argument_text(call->arguments, "sha256");
    gint64 token_id = call->caller.token_id;
    if (!token_check_remote_code(call->db, token_id, "kernel", NULL) &&
        !token_check_remote_code(call->db, token_id, "program", error))
        return NULL;
    return attachment_check_hash(hash ? hash : "", error) ? hash : NULL;
}

json_t *handle_keep_file(const Call *call, GError **error)
{
    const char *hash = read_hash(call, error);
    return hash ? db_row_as_json(call->db, "keep_file", DB_ARGS(hash, NULL), error) : NULL;
}

static gboolean store_pieces(Db *db, const char *hash, FILE *file, GError **error)
{
    g_autofree char *piece = g_malloc(ATTACHMENT_PIECE_BYTES);
    rewind(file);
    gsize size;
    for (gint64 start = 0; (size = fread(piece, 1, ATTACHMENT_PIECE_BYTES, file)) > 0;
         start += (gint64)size) {
        g_autoptr(CopyData) row = copy_new();
        copy_begin_row(row, 3);
        copy_text(row, hash);
        copy_integer(row, start, sizeof start);
        copy_bytes(row, piece, size);
        if (!db_copy(db, "copy_pieces", row, error))
            return FALSE;
    }
    return !ferror(file) || fail_errno(error, "cannot read the body");
}

static json_t *store_file(const Call *call, GError **error)
{
    const char *hash = read_hash(call, error);
    gint64 size;
    g_autofree char *found =
        hash ? copy_and_hash(call->body, NULL, "the body", &size, error) : NULL;
    if (!found)
        return NULL;
    if (!g_str_equal(found, hash)) {
        fail(error, ERROR_INPUT, "the body has another SHA-256, %s; did the file change?", found);
        return NULL;
    }
    g_autoptr(DbRows) added =
        db_select(call->db, "add_file", DB_ARGS(hash, DB_INTEGER(size)), error);
    if (!added || (db_next(added) && !store_pieces(call->db, hash, call->body, error)))
        return NULL;
    return db_run(call->db, "drop_unused_files", DB_NO_ARGS, error)
               ? json_pack("{s:b}", "stored", TRUE)
               : NULL;
}

json_t *handle_add_file(const Call *call, GError **error)
{
    return reply_atomically(call, store_file, error);
}
