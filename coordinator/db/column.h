/* An array for a query to unnest, in PostgreSQL's binary form. For bulk rows: as JSON, printing and
 * parsing their numbers would cost more than storing them. */
#pragma once

#include <glib.h>

/* The values are those of pg_type.dat. */
typedef enum { DB_BIGINTS = 20, DB_TEXTS = 25, DB_REALS = 700, DB_DOUBLES = 701 } DbColumnType;

typedef GByteArray DbColumn;

DbColumn *db_column_new(DbColumnType type);
void db_column_free(DbColumn *column);
gint64 db_column_length(const DbColumn *column);

/* NULL adds SQL's NULL, to a column of any type. */
void db_column_add_text(DbColumn *column, const char *text);
void db_column_add_bigint(DbColumn *column, gint64 value);
/* To DB_REALS or DB_DOUBLES; SQL's NULL unless it is `known`. */
void db_column_add_number(DbColumn *column, gboolean known, double value);
