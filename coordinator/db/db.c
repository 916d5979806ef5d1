#include "coordinator/db/db.h"

#include "base/embedded.h"
#include "base/error.h"
#include "coordinator/cancellation.h"
#include "coordinator/db/errors.h"
#include "coordinator/db/wait.h"

#include <poll.h>
#include <string.h>

extern const EmbeddedFile query_files[], migration_files[];

typedef enum { TEXT, BINARY } Format;

static const char UNKNOWN_SETTING[] = "42704";

struct Db {
    char *url;
    DbWorkload workload;
    int lock_timeout_s; /* 0 for none */
    PGconn *connection;
    char *session;        /* a random mark, which this connection has left in its session */
    GHashTable *prepared; /* the names of queries, on this connection */
    guint connections;
    gboolean in_transaction;
    /* What db_start() has sent, and its result once that is whole. */
    const char *started_query;
    PGresult *started_result;
};

Db *db_new(const char *url, DbWorkload workload)
{
    Db *db = g_new(Db, 1);
    *db = (Db){.url = g_strdup(url),
               .workload = workload,
               .lock_timeout_s = workload == DB_TRANSACTIONAL ? 1 : 0,
               .prepared = g_hash_table_new(g_str_hash, g_str_equal)};
    return db;
}

void db_free(Db *db)
{
    PQfinish(db->connection);
    g_free(db->url);
    g_free(db->session);
    g_hash_table_unref(db->prepared);
    g_free(db);
}

void db_disconnect(Db *db)
{
    g_clear_pointer(&db->connection, PQfinish);
}

void db_set_lock_timeout(Db *db, int seconds)
{
    db->lock_timeout_s = seconds;
}

GAsyncQueue *db_pool_new(const char *url, int size, int lock_timeout_s)
{
    GAsyncQueue *pool = g_async_queue_new_full((GDestroyNotify)db_free);
    for (int i = 0; i < size; i++) {
        Db *db = db_new(url, DB_ANALYTIC);
        db_set_lock_timeout(db, lock_timeout_s);
        g_async_queue_push(pool, db);
    }
    return pool;
}

gboolean db_check_url(const char *url, GError **error)
{
    PQconninfoOption *settings = PQconninfoParse(url, NULL);
    gboolean is_valid = settings != NULL;
    /* A / or @ in a password pushes the rest of it into these, which errors also quote. */
    for (const PQconninfoOption *setting = settings; is_valid && setting->keyword; setting++)
        if (setting->val &&
            g_strv_contains((const char *[]){"host", "port", "dbname", NULL}, setting->keyword))
            is_valid = !*setting->val || !strchr(setting->val + 1, '@');
    PQconninfoFree(settings);
    return is_valid ||
           fail(error, ERROR_INPUT,
                "it should read like postgresql://USER:PASSWORD@HOST/DATABASE, with any "
                "@, / or %% in the password written as %%40, %%2F or %%25");
}

const char *db_format_integer(char *buffer, gint64 value)
{
    g_snprintf(buffer, DB_INTEGER_BYTES, "%" G_GINT64_FORMAT, value);
    return buffer;
}

char *db_integer_array(const GArray *values)
{
    GString *text = g_string_new("{");
    for (guint i = 0; i < values->len; i++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i ? "," : "",
                               g_array_index(values, gint64, i));
    return g_string_free(g_string_append_c(text, '}'), FALSE);
}

char *db_integer_set(GHashTable *values)
{
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(gint64));
    GHashTableIter iter;
    gpointer value;
    for (g_hash_table_iter_init(&iter, values); g_hash_table_iter_next(&iter, &value, NULL);)
        g_array_append_vals(array, &(gint64){(gint64)GPOINTER_TO_SIZE(value)}, 1);
    return db_integer_array(array);
}

const char *db_query_text(const char *query)
{
    const EmbeddedFile *file = embedded_find(query_files, query);
    if (!file)
        g_error("there is no query %s.sql", query);
    return file->data;
}

static PGresult *execute(const Db *db, const char *sql)
{
    PQsendQuery(db->connection, sql);
    return await_last_result(db->connection);
}

static int count_migrations(void)
{
    int count = 0;
    while (migration_files[count].name)
        count++;
    return count;
}

static gboolean configure_session(Db *db, GError **error)
{
    g_free(db->session);
    db->session = g_uuid_string_random();
    const char *args[] = {DB_BOOLEAN(db->workload == DB_TRANSACTIONAL),
                          DB_INTEGER(db->lock_timeout_s), db->session, GPUFARM_VERSION,
                          DB_INTEGER(count_migrations())};
    PQsendQueryParams(db->connection, db_query_text("configure_session"), G_N_ELEMENTS(args), NULL,
                      args, NULL, NULL, TEXT);
    g_autoptr(PGresult) result = await_last_result(db->connection);
    if (!check_result(db->connection, result, error))
        return FALSE;
    const char *encoding = PQgetvalue(result, 0, PQfnumber(result, "encoding"));
    return g_str_equal(encoding, "UTF8") ||
           fail(error, ERROR_INPUT, "the database's encoding is %s; create it as UTF8", encoding);
}

/* Migrations tell of their progress this way. */
static void log_notice(void *unused G_GNUC_UNUSED, const PGresult *notice)
{
    const char *message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
    if (g_strcmp0(PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED), "INFO") == 0)
        g_message("%s", message);
    else
        g_warning("PostgreSQL: %s", message);
}

static gboolean reconnect(Db *db, GError **error)
{
    /* Before the URL, so that it can override them. libpq's own defaults wait for ever. */
    const char *keys[] = {
        "connect_timeout",           "tcp_user_timeout", "keepalives_idle", "target_session_attrs",
        "fallback_application_name", "dbname",           "client_encoding", NULL};
    const char *values[] = {"5", "20000", "10", "read-write", "gpufarm", db->url, "UTF8", NULL};
    PQfinish(db->connection);
    db->connection = PQconnectdbParams(keys, values, TRUE);
    PQsetNoticeReceiver(db->connection, log_notice, NULL);
    db->connections++;
    g_hash_table_remove_all(db->prepared);
    if (PQstatus(db->connection) == CONNECTION_OK ? configure_session(db, error)
                                                  : check_result(db->connection, NULL, error))
        return TRUE;
    g_clear_pointer(&db->connection, PQfinish);
    return FALSE;
}

/* libpq notices a closed connection only by reading: once for the server's error message, and once
 * more for the end of the stream. */
static gboolean is_connected(const Db *db)
{
    return db->connection && PQconsumeInput(db->connection) && PQconsumeInput(db->connection) &&
           PQstatus(db->connection) == CONNECTION_OK;
}

/* A connection takes one query at a time. */
static void await_started(Db *db)
{
    if (db->started_query && !db->started_result)
        db->started_result = await_last_result(db->connection);
}

static gboolean ensure_connected(Db *db, GError **error)
{
    if (!cancellation_check(error))
        return FALSE;
    await_started(db);
    /* Reconnecting inside a transaction would commit its second half alone. */
    if (db->in_transaction || is_connected(db))
        return TRUE;
    return reconnect(db, error);
}

static gboolean prepare(Db *db, const char *query, GError **error)
{
    if (g_hash_table_contains(db->prepared, query))
        return TRUE;
    PQsendPrepare(db->connection, query, db_query_text(query), 0, NULL);
    g_autoptr(PGresult) result = await_last_result(db->connection);
    if (!check_result(db->connection, result, error))
        return FALSE;
    g_hash_table_add(db->prepared, (gpointer)g_intern_string(query));
    return TRUE;
}

static gboolean send_query(Db *db, const char *query, DbArgs args, Format format, GError **error)
{
    if (!ensure_connected(db, error))
        return FALSE;
    if (db->workload == DB_TRANSACTIONAL && !prepare(db, query, error))
        return FALSE;
    if (db->workload == DB_TRANSACTIONAL)
        PQsendQueryPrepared(db->connection, query, args.count, args.values, NULL, NULL, format);
    else
        PQsendQueryParams(db->connection, db_query_text(query), args.count, NULL, args.values, NULL,
                          NULL, format);
    return TRUE;
}

/* Takes the result over, and returns it if it is no error. */
static PGresult *checked(const Db *db, const char *query, PGresult *result, GError **error)
{
    if (check_result(db->connection, result, error))
        return result;
    PQclear(result);
    if (error && error_code(*error) == ERROR_FAILED)
        fail_in(error, "%s.sql", query);
    return NULL;
}

static PGresult *run_query(Db *db, const char *query, DbArgs args, Format format, GError **error)
{
    if (!send_query(db, query, args, format, error))
        return NULL;
    return checked(db, query, await_last_result(db->connection), error);
}

PGresult *db_execute_as_text(Db *db, const char *query, DbArgs args, GError **error)
{
    return run_query(db, query, args, TEXT, error);
}

gboolean db_run(Db *db, const char *query, DbArgs args, GError **error)
{
    g_autoptr(PGresult) result = run_query(db, query, args, TEXT, error);
    return result != NULL;
}

DbRows *db_select(Db *db, const char *query, DbArgs args, GError **error)
{
    PGresult *result = run_query(db, query, args, BINARY, error);
    return result ? db_rows_new(result, query) : NULL;
}

DbRows *db_select_one(Db *db, const char *query, DbArgs args, GError **error)
{
    g_autoptr(DbRows) rows = db_select(db, query, args, error);
    if (!rows || db_next(rows))
        return g_steal_pointer(&rows);
    fail(error, ERROR_FAILED, "%s.sql gave no row", query);
    return NULL;
}

gboolean db_start(Db *db, const char *query, DbArgs args, GError **error)
{
    if (!send_query(db, query, args, BINARY, error))
        return FALSE;
    db->started_query = query;
    return TRUE;
}

gboolean db_keep_receiving(Db *db, GError **error)
{
    /* The second call moves what has come from libpq's buffer into the result. */
    if (db->started_query && PQconsumeInput(db->connection))
        PQisBusy(db->connection);
    return cancellation_check(error);
}

DbRows *db_collect(Db *db, GError **error)
{
    await_started(db);
    const char *query = g_steal_pointer(&db->started_query);
    PGresult *result = checked(db, query, g_steal_pointer(&db->started_result), error);
    return result ? db_rows_new(result, query) : NULL;
}

gboolean db_copy(Db *db, const char *query, CopyData *rows, GError **error)
{
    if (!ensure_connected(db, error))
        return FALSE;
    PQsendQuery(db->connection, db_query_text(query));
    g_autoptr(PGresult) result = await_copy(db->connection, copy_finish(rows));
    return check_result(db->connection, result, error);
}

gboolean db_script(Db *db, const char *sql, GError **error)
{
    if (!ensure_connected(db, error))
        return FALSE;
    g_autoptr(PGresult) result = execute(db, sql);
    return check_result(db->connection, result, error);
}

/* A pooler may give each transaction another session, which lacks the settings that make a commit
 * durable. So each transaction looks for this connection's mark first. */
static gboolean check_begun(const Db *db, const PGresult *mark, GError **error)
{
    if (result_has_sqlstate(mark, UNKNOWN_SETTING))
        return fail_session_lost(error);
    if (!check_result(db->connection, mark, error))
        return FALSE;
    return g_strcmp0(PQgetvalue(mark, 0, 0), db->session) == 0 || fail_session_lost(error);
}

gboolean db_begin(Db *db, GError **error)
{
    if (!ensure_connected(db, error))
        return FALSE;
    g_autoptr(PGresult) mark = execute(db, db_query_text("begin_transaction"));
    db->in_transaction = check_begun(db, mark, error);
    if (!db->in_transaction)
        g_clear_pointer(&db->connection, PQfinish);
    return db->in_transaction;
}

gboolean db_finish(Db *db, gboolean ok, GError **error)
{
    if (!db->in_transaction)
        return FALSE;
    db->in_transaction = FALSE;
    DbRows *unwanted = db->started_query ? db_collect(db, NULL) : NULL;
    g_clear_pointer(&unwanted, db_rows_free);
    gboolean commits = ok && cancellation_check(error);
    g_autoptr(PGresult) result = execute(db, commits ? "COMMIT" : "ROLLBACK");
    if (!commits || !check_result(db->connection, result, error))
        return FALSE;
    /* COMMIT of a failed transaction also succeeds; only its tag tells. */
    return g_str_equal(PQcmdStatus(result), "COMMIT") ||
           fail(error, ERROR_FAILED, "PostgreSQL rolled the transaction back");
}

gboolean db_check_sessions(const char *url, GError **error)
{
    /* A pooler that hands out the session it used last shows the first the second's mark. One that
     * takes its sessions in turn shows it none. */
    g_autoptr(Db) first = db_new(url, DB_ANALYTIC);
    g_autoptr(Db) second = db_new(url, DB_ANALYTIC);
    Db *const order[] = {first, second, first};
    for (gsize i = 0; i < G_N_ELEMENTS(order); i++)
        if (!db_begin(order[i], error) || !db_finish(order[i], TRUE, error))
            return FALSE;
    return TRUE;
}

gboolean db_savepoint(Db *db, GError **error)
{
    return db_script(db, "SAVEPOINT step", error);
}

gboolean db_roll_back_to_savepoint(Db *db, const GError *step_error, GError **error)
{
    if (error_code(step_error) == ERROR_UNAVAILABLE)
        return fail(error, ERROR_UNAVAILABLE, "%s", step_error->message);
    return db_script(db, "ROLLBACK TO step", error);
}

static gboolean take_notifications(Db *db)
{
    gboolean any = FALSE;
    for (PGnotify *notification; (notification = PQnotifies(db->connection)); any = TRUE)
        PQfreemem(notification);
    return any;
}

gboolean db_await_notification(Db *db, int timeout_ms)
{
    /* Any query may have read some already, which leaves the socket quiet. */
    if (take_notifications(db))
        return TRUE;
    struct pollfd socket = {.fd = PQsocket(db->connection), .events = POLLIN};
    poll(&socket, 1, timeout_ms);
    return is_connected(db) && take_notifications(db);
}

guint db_connection_count(const Db *db)
{
    return db->connections;
}
