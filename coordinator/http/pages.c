#include "coordinator/http/pages.h"

#include "base/embedded.h"

#include <glib.h>

extern const EmbeddedFile dashboard_files[];

static const struct {
    const char *path, *name, *content_type;
} FILES[] = {
    {"/", "index", "text/html; charset=utf-8"},
    {"/app.js", "app", "text/javascript; charset=utf-8"},
    {"/style.css", "style", "text/css; charset=utf-8"},
    {"/icon.svg", "icon", "image/svg+xml"},
};

StaticFile page_find(const char *path)
{
    for (gsize i = 0; i < G_N_ELEMENTS(FILES); i++) {
        const EmbeddedFile *file =
            g_str_equal(path, FILES[i].path) ? embedded_find(dashboard_files, FILES[i].name) : NULL;
        if (file)
            return (StaticFile){FILES[i].content_type, file->data, file->end - file->data};
    }
    return (StaticFile){0};
}
