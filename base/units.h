/* Quantities as people write and read them. Inside gpufarm they are always in base units. */
#pragma once

#include <glib.h>

#define KiB G_GINT64_CONSTANT(1024)
#define MiB (1024 * KiB)
#define GiB (1024 * MiB)

typedef enum { UNIT_COUNT, UNIT_BYTES } Unit;

gboolean integer_parse(const char *text, gint64 min, gint64 max, gint64 *value, GError **error);

/* "64", or for bytes also "64KiB" and "1.5 GiB". "64KB" is refused: it has two meanings. */
gboolean quantity_parse(const char *text, Unit unit, gint64 *value, GError **error);

/* Exact: quantity_parse() gives the same value back. */
char *quantity_format(gint64 value, Unit unit);

/* Exact, and no longer than that needs: 0.1, 0.30000000000000004 or 1e+300. */
char *double_format(double value);

/* The largest double in 15 digits, as the exports of format version 1 have it. It is rounded
 * up, and so overflows. */
#define ROUNDED_LARGEST_DOUBLE "1.79769313486232e308"
#define LARGEST_DOUBLE "1.7976931348623157e308"

/* Four significant digits, or all the digits before the point. Only below 1e-9, and from 1e15 on,
 * it has an exponent. */
char *figure_format(double value);

/* With so many decimals, and from 1e15 on as figure_format() gives it. */
char *fixed_format(double value, int decimals);
/* Six significant digits: finer than any measurement here, and exact in PostgreSQL's `real`. */
double figure_round(double value);
/* Fifteen, which is all that a spreadsheet keeps. The largest doubles become infinite. */
double round_to_15_digits(double value);

/* "90s", "15m", "1.5h", "7d" or "2w", to the second. */
gboolean duration_parse(const char *text, gint64 *seconds, GError **error);
char *duration_format(gint64 seconds);

/* An ISO 8601 date or time (UTC unless it has an offset), or an age such as "90m" or "7d". */
GDateTime *time_parse(const char *text, GDateTime *now, GError **error);

/* ISO 8601 in UTC, with microseconds. */
char *time_format(gint64 time_us);

/* To the nanosecond, where GLib's monotonic clock stops at microseconds. */
double monotonic_seconds(void);
