#include "cli/output/document.h"

#include "base/text.h"
#include "cli/output/html.h"

const Option DOCUMENT_FORMAT_OPTION[] = {
    {"format", "FORMAT", "text (the default), markdown, html or json"},
    {0},
};

gboolean document_format_read(const Invocation *invocation, DocumentFormat *format, GError **error)
{
    static const char *const NAMES[] = {"text", "markdown", "json", "html", NULL};
    const char *name = option_text(invocation, "format");
    int index = name ? text_lookup("format", name, NAMES, error) : AS_TEXT;
    if (index < 0)
        return FALSE;
    *format = index;
    return *format != AS_HTML || html_check_available(error);
}
