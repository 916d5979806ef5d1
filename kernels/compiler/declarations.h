/* Splits C++ into its outermost declarations, by their shape and with no preprocessor. It looks
 * into namespaces. */
#pragma once

#include <glib.h>

typedef struct {
    char *start, *end; /* in the text */
    GString *tokens;   /* each with a space after it; without comments, strings and directives */
    GPtrArray *names;  /* those that it declares; none where that is not plain */
    gboolean is_macro; /* a #define */
} Declaration;

GPtrArray *declarations_new(void);
/* Adds those of the text. One that never ends is left out. */
void declarations_find(char *text, GPtrArray *declarations);
