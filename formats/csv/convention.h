/* Spreadsheets write numbers in two ways, and dates in two, and 1,234 or 1/2/2026 fits both. A file
 * keeps to one way, so any cell that fits only one settles it for the rest. Nothing is guessed. */
#pragma once

#include <glib.h>

typedef struct {
    const char *option;  /* by which the user can settle it */
    const char *ways[3]; /* that option's two values */
    const char *hint;    /* for text that fits neither */
    gboolean (*parse)(const char *text, int way, double *value);
} Notation;

enum { DECIMAL_POINT, DECIMAL_COMMA };
extern const Notation NUMBERS;
/* Gives microseconds since 1970, which a double holds exactly. */
extern const Notation TIMES;

enum { WAY_UNKNOWN = -1 };

typedef struct {
    const Notation *notation;
    int way;
    gsize line; /* that showed the way; 0 if the user chose it */
} Convention;

/* `chosen` is the value of the notation's option, or NULL. */
gboolean convention_init(Convention *convention, const Notation *notation, const char *chosen,
                         GError **error);
void convention_learn(Convention *convention, const char *text, gsize line);
gboolean convention_read(const Convention *convention, const char *text, double *value,
                         GError **error);
