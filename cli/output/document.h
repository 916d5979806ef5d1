/* The formats of an answer that is a document, and not rows. */
#pragma once

#include "cli/command.h"

typedef enum { AS_TEXT, AS_MARKDOWN, AS_JSON, AS_HTML } DocumentFormat;

extern const Option DOCUMENT_FORMAT_OPTION[];

gboolean document_format_read(const Invocation *invocation, DocumentFormat *format, GError **error);
