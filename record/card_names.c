#include "record/card_names.h"

#include "base/compare.h"
#include "base/error.h"

#include <string.h>

enum { MOST_CANDIDATES_NAMED = 4 };

/* gpu101:3, gpu101 GPU 3, gpu101:gpu3; and without a host, 3 or GPU 3. */
static const char PLACE[] = "^(?:|(.+?)(?:\\s*:\\s*|\\s+))(?:GPU\\s*)?(\\d{1,4})$";
/* lspci leaves out the domain, nvidia-smi writes it with eight digits, and an Xid has no function.
 */
static const char SLOT[] =
    "^(.+?)[: ](?:(?:0000)?([0-9a-f]{4}):)?([0-9a-f]{2}:[0-9a-f]{2})(?:\\.([0-7]))?$";
/* With the dots of one that was cut short for display. */
static const char UUID_START[] = "^((?:[a-z]+-)?[0-9a-f]{4}[-0-9a-f]*)(?:\\.\\.\\.|…)?$";
/* gpu101 GPU-d1792016, as card_name() writes one without an index; but not gpu101 GPU 3. */
static const char HOST_AND_UUID[] = "^\\S+ +(?!(?:GPU\\s*)?\\d+$)(\\S.*)$";

char *card_name(const char *host, gint64 index, const char *device)
{
    if (host && index >= 0)
        return g_strdup_printf("%s GPU %" G_GINT64_FORMAT, host, index);
    return host ? g_strconcat(host, " ", device, NULL) : g_strdup(device);
}

char *slot_name(const char *host, const char *pci)
{
    return host && pci ? g_strconcat(host, ":", pci, NULL) : NULL;
}

const char *device_pci(const Pb__Device *device)
{
    return field_string(fields_find(FIELDS_OF(device, properties), "pci"));
}

/* The groups of the pattern from [1] on, of which the last may be left off; NULL with no match. */
static GStrv split(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static gboolean is_same(const char *known, const char *typed)
{
    return known && typed && g_ascii_strcasecmp(known, typed) == 0;
}

static gboolean uuid_starts_with(const char *device, const char *start)
{
    const char *dash = strchr(device, '-');
    return g_ascii_strncasecmp(device, start, strlen(start)) == 0 ||
           (dash && g_ascii_strncasecmp(dash + 1, start, strlen(start)) == 0);
}

/* From the weakest match to the strongest. */
typedef enum { NO_MATCH, BY_UUID_START, BY_PLACE, BY_SERIAL, BY_UUID } Match;

/* Keeps the cards that the name matches best. */
static Match keep_matches(GArray *cards, const char *name, const char *own_host)
{
    g_auto(GStrv) place = split(PLACE, name);
    g_auto(GStrv) start = split(UUID_START, name);
    Match best = NO_MATCH;
    guint kept = 0;
    for (guint i = 0; i < cards->len; i++) {
        KnownCard card = g_array_index(cards, KnownCard, i);
        Match match = NO_MATCH;
        if (is_same(card.device, name))
            match = BY_UUID;
        else if (is_same(card.serial, name))
            match = BY_SERIAL;
        else if (place && is_same(card.host, *place[1] ? place[1] : own_host) &&
                 card.index == g_ascii_strtoll(place[2], NULL, 10))
            match = BY_PLACE;
        else if (start && uuid_starts_with(card.device, start[1]))
            match = BY_UUID_START;
        kept = match > best ? 0 : kept;
        best = MAX(best, match);
        if (match == best && match != NO_MATCH)
            g_array_index(cards, KnownCard, kept++) = card;
    }
    g_array_set_size(cards, kept);
    return best;
}

static gboolean are_slices_of_one_card(const KnownCard *a, const KnownCard *b)
{
    return g_str_has_prefix(a->device, "MIG-") && g_str_has_prefix(b->device, "MIG-") &&
           is_same(a->host, b->host) && is_same(a->pci, b->pci);
}

static int last_seen_first(gconstpointer left, gconstpointer right)
{
    const KnownCard *a = left, *b = right;
    int order = COMPARE(b->seen_us, a->seen_us);
    return order ? order : strcmp(a->device, b->device);
}

/* A place means the card that was there last. */
static void drop_earlier_cards(GArray *cards)
{
    const KnownCard *all = &g_array_index(cards, KnownCard, 0);
    for (guint i = cards->len; i-- > 1;)
        if (all[i].seen_us < all->seen_us && !are_slices_of_one_card(&all[i], all))
            g_array_remove_index(cards, i);
}

static gboolean check_one_card(const GArray *cards, const char *name, Match match, GError **error)
{
    const KnownCard *all = &g_array_index(cards, KnownCard, 0);
    gboolean is_one = TRUE;
    g_autoptr(GString) list = g_string_new(all->device);
    for (guint i = 1; i < cards->len; i++) {
        is_one &= match != BY_UUID_START && are_slices_of_one_card(&all[i], all);
        if (i < MOST_CANDIDATES_NAMED)
            g_string_append_printf(list, ", %s", all[i].device);
    }
    return is_one || fail(error, ERROR_INPUT, "'%.80s' could mean %u devices: %s%s", name,
                          cards->len, list->str, cards->len > MOST_CANDIDATES_NAMED ? ", ..." : "");
}

/* A card, or the slices of one, or none. */
static GArray *look_up(const CardDirectory *directory, const char *name, GError **error)
{
    g_autoptr(GArray) cards = g_array_new(FALSE, FALSE, sizeof(KnownCard));
    if (!strpbrk(name, "*?") && !directory->list(name, cards, directory->data, error))
        return NULL;
    Match match = keep_matches(cards, name, directory->own_host);
    g_array_sort(cards, last_seen_first);
    if (match == BY_PLACE)
        drop_earlier_cards(cards);
    /* A board keeps its serial when MIG is turned on or off, and UUIDs may differ in case alone. */
    gboolean may_be_ambiguous = match == BY_PLACE || match == BY_UUID_START;
    if (may_be_ambiguous && !check_one_card(cards, name, match, error))
        return NULL;
    return g_steal_pointer(&cards);
}

static GArray *find_cards(const CardDirectory *directory, const char *name, GError **error)
{
    g_autoptr(GArray) cards = look_up(directory, name, error);
    g_auto(GStrv) words = cards && cards->len == 0 ? split(HOST_AND_UUID, name) : NULL;
    return words ? look_up(directory, words[1], error) : g_steal_pointer(&cards);
}

static gboolean add_devices(const CardDirectory *directory, const char *name, GStrvBuilder *found,
                            GError **error)
{
    g_autoptr(GArray) cards = find_cards(directory, name, error);
    for (guint i = 0; cards && i < cards->len; i++)
        g_strv_builder_add(found, g_array_index(cards, KnownCard, i).device);
    if (cards && cards->len == 0)
        g_strv_builder_add(found, name);
    return cards != NULL;
}

static gboolean add_slot(const CardDirectory *directory, const char *name, GStrvBuilder *found,
                         GError **error)
{
    g_autofree char *slot = NULL;
    g_auto(GStrv) parts = split(SLOT, name);
    if (parts) {
        slot = g_strdup_printf("%s:%s:%s.%s", parts[1], *parts[2] ? parts[2] : "0000", parts[3],
                               parts[4] ? parts[4] : "0");
    } else {
        g_autoptr(GArray) cards = find_cards(directory, name, error);
        if (!cards)
            return FALSE;
        const KnownCard *card = cards->len ? &g_array_index(cards, KnownCard, 0) : &(KnownCard){0};
        slot = slot_name(card->host, card->pci);
    }
    g_strv_builder_add(found, slot ? slot : name);
    return TRUE;
}

GStrv card_names_resolve(const CardDirectory *directory, const char *filter,
                         const char *const *names, GError **error)
{
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (; *names; names++) {
        if (!(g_str_equal(filter, "slot") ? add_slot : add_devices)(directory, *names, found,
                                                                    error)) {
            fail_in(error, "%s", filter);
            return NULL;
        }
    }
    return g_strv_builder_end(found);
}

static gboolean resolve_argument(const CardDirectory *directory, Arguments *arguments,
                                 const char *name, const char *filter, GError **error)
{
    g_auto(GStrv) found =
        card_names_resolve(directory, filter, argument_values(arguments, name), error);
    for (GStrv value = found; value && *value; value++)
        (value == found ? arguments_set : arguments_add)(arguments, name, *value);
    return found != NULL;
}

gboolean card_names_resolve_arguments(const CardDirectory *directory, Arguments *arguments,
                                      GError **error)
{
    for (const char *const *filter = (const char *[]){"device", "slot", NULL}; *filter; filter++) {
        if (!resolve_argument(directory, arguments, *filter, *filter, error))
            return FALSE;
        /* In `compare --by` this dimension, --baseline names one of its values too. */
        if (is_same(*filter, argument_text(arguments, "by")) &&
            !resolve_argument(directory, arguments, "baseline", *filter, error))
            return FALSE;
    }
    return TRUE;
}
