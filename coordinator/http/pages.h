/* The dashboard's files, which are compiled in. They hold no data, so they need no token. */
#pragma once

#include <stddef.h>

/* The page may load its own files and call its own server, and do nothing else. */
#define CONTENT_SECURITY_POLICY                                                                    \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "              \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'"

typedef struct {
    const char *content_type; /* NULL if there is no such file */
    const char *data;
    size_t size;
} StaticFile;

StaticFile page_find(const char *path);
