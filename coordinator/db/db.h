/* The one gateway to PostgreSQL. A query is named by its file under sql/, and takes its
 * parameters as text. A Db serves one thread at a time, and connects when it needs to.
 *
 * Data that PostgreSQL will never take gives ERROR_INPUT, and trouble that may pass gives
 * ERROR_UNAVAILABLE. So does every call once the thread's work is cancelled (cancellation.h), and
 * the server then ends the query too. */
#pragma once

#include "coordinator/db/copy.h"
#include "coordinator/db/rows.h"

typedef struct Db Db;

typedef enum {
    /* Plans each query for its arguments, and waits for any lock. */
    DB_ANALYTIC,
    /* For many small transactions on rows that keys lead to: plans each query once, by its indexes,
     * and waits a second at most for a lock. */
    DB_TRANSACTIONAL,
} DbWorkload;

Db *db_new(const char *url, DbWorkload workload);
void db_free(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_free)

/* Ends its session, outside a transaction. The next query begins another. */
void db_disconnect(Db *db);

/* In place of the workload's own. Call it before the first query. */
void db_set_lock_timeout(Db *db, int seconds);

/* A queue of idle Dbs, for threads to share. With a timeout of 0, they wait for any lock. */
GAsyncQueue *db_pool_new(const char *url, int size, int lock_timeout_s);

/* Unlike libpq's own errors, this one never quotes the URL, which may hold a password. */
gboolean db_check_url(const char *url, GError **error);

/* Fails behind a transaction pooler. db_begin() does too, but only once sessions get mixed up. */
gboolean db_check_sessions(const char *url, GError **error);

typedef struct {
    const char *const *values; /* NULL stands for SQL's NULL */
    int count;
} DbArgs;

#define DB_ARGS(...)                                                                               \
    ((DbArgs){(const char *const[]){__VA_ARGS__},                                                  \
              sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *)})
#define DB_NO_ARGS ((DbArgs){0})
/* Lasts to the end of the enclosing block. */
#define DB_INTEGER(value) db_format_integer((char[DB_INTEGER_BYTES]){0}, value)
#define DB_BOOLEAN(value) ((value) ? "t" : "f")
#define DB_INTEGER_OR_NULL(value) ((value) ? DB_INTEGER(value) : NULL)

enum { DB_INTEGER_BYTES = 24 };
const char *db_format_integer(char *buffer, gint64 value);
/* From an array of gint64. */
char *db_integer_array(const GArray *values);
/* From the keys of a table that were made with GSIZE_TO_POINTER(). */
char *db_integer_set(GHashTable *values);

/* Discards any rows. */
gboolean db_run(Db *db, const char *query, DbArgs args, GError **error);
DbRows *db_select(Db *db, const char *query, DbArgs args, GError **error);
/* For a query that always gives one row. There is no need for db_next(). */
DbRows *db_select_one(Db *db, const char *query, DbArgs args, GError **error);
/* db_select() in two halves, so that the server works while the caller does: for one query at a
 * time, inside a transaction. Other queries wait for it. The server stalls unless the caller keeps
 * receiving, which does not wait, and fails only if the work is cancelled. */
gboolean db_start(Db *db, const char *query, DbArgs args, GError **error);
gboolean db_keep_receiving(Db *db, GError **error);
DbRows *db_collect(Db *db, GError **error);
/* For a query that copies from STDIN. */
gboolean db_copy(Db *db, const char *query, CopyData *rows, GError **error);
/* For json_rows.c. */
struct pg_result *db_execute_as_text(Db *db, const char *query, DbArgs args, GError **error);
/* Several statements, without parameters. */
gboolean db_script(Db *db, const char *sql, GError **error);
const char *db_query_text(const char *query);

gboolean db_begin(Db *db, GError **error);
/* Commits if `ok`, and otherwise rolls back. TRUE only if the work is now durable. */
gboolean db_finish(Db *db, gboolean ok, GError **error);

/* For a step that may fail without failing its whole transaction. The rollback itself fails if the
 * step's error is ERROR_UNAVAILABLE, so that the whole transaction is tried again. */
gboolean db_savepoint(Db *db, GError **error);
gboolean db_roll_back_to_savepoint(Db *db, const GError *step_error, GError **error);

/* Waits for a NOTIFY. A LISTEN ends with its connection, so repeat it when the count rises. */
gboolean db_await_notification(Db *db, int timeout_ms);
guint db_connection_count(const Db *db);
