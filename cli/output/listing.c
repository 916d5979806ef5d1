#include "cli/output/listing.h"

#include "base/text.h"
#include "cli/inquiry.h"
#include "cli/output/terminal.h"
#include "formats/csv/write.h"

enum { PAGE_ROWS = 5000 };

typedef struct {
    const Layout *layout;
    Format format;
    GStrv columns;
    json_t *held; /* for a table */
    gsize count;
} Listing;

gboolean format_read_up_to(const Invocation *invocation, Format last, Format *format,
                           GError **error)
{
    const char *names[] = {"table", "csv", "json", "markdown", "html", NULL};
    names[last + 1] = NULL;
    const char *name = option_text(invocation, "format");
    int index = name ? text_lookup("format", name, names, error) : FORMAT_TABLE;
    *format = MAX(index, 0);
    return index >= 0;
}

gboolean format_read(const Invocation *invocation, Format *format, GError **error)
{
    return format_read_up_to(invocation, FORMAT_JSON, format, error);
}

void print_json(const json_t *value)
{
    g_autofree char *text = json_to_text(value);
    puts(text);
}

static Listing *listing_new(const Layout *layout, Format format)
{
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){layout, format, g_strsplit(layout->csv_columns, " ", -1), json_array(), 0};
    return listing;
}

static void print_opening(const Listing *listing)
{
    g_autofree char *header = g_strjoinv(",", listing->columns);
    if (listing->format == FORMAT_CSV)
        puts(header);
    if (listing->format == FORMAT_JSON)
        putchar('[');
}

static void listing_add(Listing *listing, const json_t *rows)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    json_t *row;
    gsize i;
    json_array_foreach (rows, i, row) {
        if (listing->count++ == 0)
            print_opening(listing);
        if (listing->format == FORMAT_TABLE) {
            json_array_append(listing->held, row);
        } else if (listing->format == FORMAT_JSON) {
            g_autofree char *text = json_to_text(row);
            printf("%s\n%s", listing->count > 1 ? "," : "", text);
        } else {
            csv_append_row(csv, (const char *const *)listing->columns, row);
        }
    }
    print_data(stdout, csv->str, csv->len);
}

static void print_table(const Layout *layout, const json_t *rows)
{
    if (!layout->fill_line) {
        layout->print_table(rows);
        return;
    }
    g_autoptr(Table) table = table_new();
    for (gsize i = 0; i < json_array_size(rows); i++)
        layout->fill_line(table_add_line(table), json_array_get(rows, i));
    table_print(table);
}

/* Not called after an error, so JSON stays unclosed and cannot pass for a whole answer. */
static void listing_finish(Listing *listing)
{
    if (listing->count == 0)
        print_opening(listing);
    if (listing->format == FORMAT_JSON)
        puts(listing->count ? "\n]" : "]");
    else if (listing->format == FORMAT_TABLE && listing->count)
        print_table(listing->layout, listing->held);
    else if (listing->format == FORMAT_TABLE)
        say(stderr, "%s", listing->layout->if_empty);
    /* So that what is said next on standard error comes after it. */
    fflush(stdout);
}

static void listing_free(Listing *listing)
{
    g_strfreev(listing->columns);
    json_decref(listing->held);
    g_free(listing);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

void listing_print(const Layout *layout, Format format, const json_t *rows)
{
    g_autoptr(Listing) listing = listing_new(layout, format);
    listing_add(listing, rows);
    listing_finish(listing);
}

void listing_print_no_match(const json_t *reply)
{
    const char *cause = json_text_at(reply, "no_match");
    if (cause)
        say(stderr, "%c%s.", g_ascii_toupper(*cause), cause + 1);
}

gboolean listing_fetch(const Layout *layout, const Invocation *invocation, const char *path,
                       GError **error)
{
    Format format;
    g_autoptr(json_t) reply =
        format_read(invocation, &format, error) ? inquire(invocation, path, error) : NULL;
    if (reply)
        listing_print(layout, format, json_object_get(reply, "rows"));
    return reply != NULL;
}

gboolean listing_fetch_pages(const Layout *layout, const Invocation *invocation, const char *path,
                             gint64 most, GError **error)
{
    Format format;
    if (!format_read(invocation, &format, error) ||
        !option_count(invocation, "limit", &most, error))
        return FALSE;
    g_autoptr(Inquiry) inquiry = inquiry_open(invocation, path, error);
    if (!inquiry)
        return FALSE;
    g_autoptr(Listing) listing = listing_new(layout, format);
    g_autoptr(Arguments) query = arguments_copy(invocation->forwarded);
    g_autoptr(json_t) page = NULL;
    gboolean more = TRUE;
    while (more && (gint64)listing->count < most) {
        gint64 wanted = MIN(most - (gint64)listing->count, PAGE_ROWS);
        arguments_set_integer(query, "limit", wanted);
        json_decref(page);
        page = inquiry_ask(inquiry, query, error);
        if (!page)
            return FALSE;
        listing_add(listing, json_object_get(page, "rows"));
        more = json_is_integer(json_object_get(page, "next"));
        arguments_set_integer(query, "after", json_integer_at(page, "next"));
    }
    listing_finish(listing);
    listing_print_no_match(page);
    if (more)
        say(stderr, "There are more than these %zu; raise --limit to see them.", listing->count);
    return TRUE;
}
