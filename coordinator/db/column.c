#include "coordinator/db/column.h"

#include <string.h>

/* The 32-bit words before the elements. */
enum { DIMENSIONS, HAS_NULLS, TYPE, LENGTH, FIRST_INDEX, HEADER_WORDS };

static guint32 *header_of(const DbColumn *column)
{
    return (guint32 *)(gpointer)column->data;
}

DbColumn *db_column_new(DbColumnType type)
{
    guint32 header[HEADER_WORDS] = {[DIMENSIONS] = GUINT32_TO_BE(1),
                                    [HAS_NULLS] = GUINT32_TO_BE(1),
                                    [TYPE] = GUINT32_TO_BE(type),
                                    [FIRST_INDEX] = GUINT32_TO_BE(1)};
    return g_byte_array_append(g_byte_array_new(), (const guint8 *)header, sizeof header);
}

void db_column_free(DbColumn *column)
{
    g_byte_array_unref(column);
}

gint64 db_column_length(const DbColumn *column)
{
    return GUINT32_FROM_BE(header_of(column)[LENGTH]);
}

static void add(DbColumn *column, const void *value, gsize size)
{
    guint32 announced = value ? GUINT32_TO_BE(size) : G_MAXUINT32;
    g_byte_array_append(column, (const guint8 *)&announced, sizeof announced);
    g_byte_array_append(column, value, value ? size : 0);
    header_of(column)[LENGTH] = GUINT32_TO_BE(db_column_length(column) + 1);
}

void db_column_add_text(DbColumn *column, const char *text)
{
    add(column, text, text ? strlen(text) : 0);
}

void db_column_add_bigint(DbColumn *column, gint64 value)
{
    add(column, &(gint64){GINT64_TO_BE(value)}, sizeof value);
}

void db_column_add_number(DbColumn *column, gboolean known, double value)
{
    union {
        float number;
        guint32 bits;
    } single = {(float)value};
    union {
        double number;
        gint64 bits;
    } wide = {value};
    if (!known)
        add(column, NULL, 0);
    else if (GUINT32_FROM_BE(header_of(column)[TYPE]) == DB_REALS)
        add(column, &(guint32){GUINT32_TO_BE(single.bits)}, sizeof single);
    else
        db_column_add_bigint(column, wide.bits);
}
