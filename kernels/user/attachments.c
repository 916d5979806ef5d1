#include "kernels/user/attachments.h"

#include "base/error.h"
#include "catalogue/attachments.h"

static GHashTable *contents; /* by hash */

static gboolean open_file(const Pb__Attachment *file, const char *path, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
    if (!mapped)
        return FALSE;
    g_hash_table_insert(contents, g_strdup(file->sha256), g_mapped_file_get_bytes(mapped));
    return (gint64)g_mapped_file_get_length(mapped) == file->size ||
           fail(error, ERROR_FAILED, "%s has changed since it was hashed", file->name);
}

gboolean attachments_open(const Pb__RunnerRequest *request, GError **error)
{
    g_autoptr(GPtrArray) files = attachments_list(request->experiment->kernel);
    if (files->len != request->n_files)
        return fail(error, ERROR_INPUT, "the kernel's files did not come with it");
    contents =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < files->len; i++)
        if (!open_file(files->pdata[i], request->files[i], error))
            return FALSE;
    return TRUE;
}

GBytes *attachment_bytes(const Pb__Attachment *file)
{
    return g_hash_table_lookup(contents, file->sha256);
}
