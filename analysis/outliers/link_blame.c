/* No file says which links are NVLinks, bridges or PCIe. But in a healthy host each card has the
 * same kinds, so a card's best link is set against the other cards' best, its second against their
 * second, and so on. The cards that fall short in the most links are blamed and taken out, and the
 * rest are judged again. */
#include "analysis/outliers/link_blame.h"
#include "base/statistics.h"

#include "analysis/outliers/ranking.h"

#include <math.h>

/* In deviations, for a card whose links are mostly slow, and for one link alone. */
static const double CARD_DEVIATIONS = 3, LINK_DEVIATIONS = 6;

typedef struct {
    double *losses; /* of its links to the cards that are not blamed, the best first */
    guint count;
    gboolean is_blamed;
    /* In the round at hand. */
    guint slow_links;
    double worst_loss, worst_expected; /* of the link that falls the shortest */
} CardLinks;

typedef struct {
    LinkMatrix matrix;
    double noise, card_limit, link_limit;
    CardLinks *cards;
    double *room;     /* for the cards' `losses` */
    double *expected; /* for a card's best link, its second best, and so on */
    guint ranks;
} Host;

double link_loss(LinkMatrix matrix, guint a, guint b)
{
    return fmax(matrix.losses[a * matrix.cards + b], matrix.losses[b * matrix.cards + a]);
}

/* The deviation of the figures about those of their own kind. */
static double noise_within_kinds(LinkMatrix matrix)
{
    static const double DEVIATION_PER_MEDIAN = 1.48;
    gsize cells = (gsize)matrix.cards * matrix.cards, count = 0;
    g_autofree double *losses = g_new(double, cells), *distances = g_new(double, cells);
    for (gsize i = 0; i < cells; i++)
        if (!isnan(matrix.losses[i]))
            losses[count++] = matrix.losses[i];
    sort_doubles(losses, count);
    for (gsize start = 0, end = 1; start < count; start = end++) {
        while (end < count && losses[end] - losses[end - 1] < SMALL_LOSS)
            end++;
        for (gsize i = start; i < end; i++)
            distances[i] = fabs(losses[i] - losses[(start + end) / 2]);
    }
    return count ? DEVIATION_PER_MEDIAN * median_of(distances, count) : 0;
}

/* The same from each link's two directions. A bad card may spoil two thirds of the links. */
static double noise_between_directions(LinkMatrix matrix)
{
    static const double DEVIATION_PER_TERTILE = 1.64;
    g_autofree double *differences = g_new(double, (gsize)matrix.cards *matrix.cards);
    gsize count = 0;
    for (guint a = 0; a < matrix.cards; a++) {
        for (guint b = 0; b < a; b++) {
            differences[count] =
                fabs(matrix.losses[a * matrix.cards + b] - matrix.losses[b * matrix.cards + a]);
            count += !isnan(differences[count]);
        }
    }
    sort_doubles(differences, count);
    return count ? DEVIATION_PER_TERTILE * differences[(count - 1) / 3] : 0;
}

static void sort_links(Host *host)
{
    host->ranks = 0;
    for (guint a = 0; a < host->matrix.cards; a++) {
        CardLinks *card = &host->cards[a];
        card->losses = host->room + (gsize)a * host->matrix.cards;
        card->count = card->slow_links = 0;
        for (guint b = 0; b < host->matrix.cards && !card->is_blamed; b++)
            if (!host->cards[b].is_blamed && !isnan(link_loss(host->matrix, a, b)))
                card->losses[card->count++] = link_loss(host->matrix, a, b);
        sort_doubles(card->losses, card->count);
        host->ranks = MAX(host->ranks, card->count);
    }
}

/* What most cards reach at that rank, unless some lead them by far. */
static double expected_at(const Host *host, guint rank)
{
    g_autofree double *losses = g_new(double, host->matrix.cards);
    gsize count = 0;
    for (guint a = 0; a < host->matrix.cards; a++)
        if (rank < host->cards[a].count)
            losses[count++] = host->cards[a].losses[rank];
    sort_doubles(losses, count);
    gsize middle = (count - 1) / 2;
    /* One fast link has two ends, and so counts for one card. Among three cards, one slow link
     * leaves only one that has it all. */
    for (gsize best = count == 3 ? 1 : 2; best <= middle; best++)
        if (losses[middle] - losses[best - 1] >= lead_needed(MAX(best - 1, 1), count))
            return losses[best - 1];
    return losses[middle];
}

static gboolean is_near(const Host *host, guint a, guint b, double limit)
{
    return a == b || (!host->cards[b].is_blamed && link_loss(host->matrix, a, b) < limit);
}

/* Whether the card is one of a block whose links are all better than `limit` within, and worse to
 * the outside, as behind one PCIe switch. Blocks may differ in size, and no card explains one. */
static gboolean is_in_block(const Host *host, guint card, double limit)
{
    guint size = 0;
    for (guint member = 0; member < host->matrix.cards; member++) {
        if (!is_near(host, card, member, limit))
            continue;
        size++;
        for (guint other = 0; other < host->matrix.cards; other++)
            if (is_near(host, member, other, limit) != is_near(host, card, other, limit))
                return FALSE;
    }
    return size > 1;
}

static double worst_link(const Host *host, guint card)
{
    double worst = NAN;
    for (guint other = 0; other < host->matrix.cards; other++)
        worst = fmax(worst, link_loss(host->matrix, card, other));
    return worst;
}

/* How many of the card's good links may be out of sight: those that were not measured, and those to
 * a blamed card, unless they are as bad as can be. */
static guint hidden_links(const Host *host, guint card)
{
    guint to_blamed = 0;
    double slowest_kind = host->expected[host->ranks - 1];
    for (guint other = 0; other < host->matrix.cards; other++) {
        double loss = link_loss(host->matrix, card, other);
        if (host->cards[other].is_blamed &&
            (loss < slowest_kind + host->card_limit || loss < worst_link(host, other) - GROSS_LOSS))
            to_blamed++;
    }
    return MAX(to_blamed, host->ranks - host->cards[card].count);
}

static void count_slow_links(Host *host, guint index)
{
    CardLinks *card = &host->cards[index];
    guint hidden = hidden_links(host, index), a_little = 0, by_far = 0;
    card->worst_loss = card->worst_expected = 0;
    for (guint rank = 0; rank < card->count; rank++) {
        double loss = card->losses[rank];
        double expected = host->expected[MIN(rank + hidden, host->ranks - 1)];
        if (loss - expected < host->card_limit || is_in_block(host, index, (loss + expected) / 2))
            continue;
        a_little++;
        by_far += loss - expected >= host->link_limit;
        if (loss - expected > card->worst_loss - card->worst_expected) {
            card->worst_loss = loss;
            card->worst_expected = expected;
        }
    }
    card->slow_links = a_little >= 2 && a_little * 2 >= card->count ? a_little : by_far;
}

/* Of links that are equally slow, the one at fault leads to a card that lacks one too. Bridges join
 * neighbours. */
static guint far_end(const Host *host, guint card)
{
    guint chosen = card;
    double least = INFINITY, cards = host->matrix.cards;
    for (guint other = 0; other < host->matrix.cards; other++) {
        double unlike = fabs(link_loss(host->matrix, card, other) - host->cards[card].worst_loss);
        if (host->cards[other].is_blamed || !(unlike <= host->card_limit))
            continue;
        double doubt = host->cards[other].slow_links > 0 ? card ^ other : 2 * cards + unlike;
        if (doubt < least) {
            least = doubt;
            chosen = other;
        }
    }
    return chosen;
}

/* Returns whether any card was blamed. */
static gboolean blame_worst(Host *host, GArray *blamed)
{
    sort_links(host);
    for (guint rank = 0; rank < host->ranks; rank++)
        host->expected[rank] = expected_at(host, rank);
    guint most = 0, before = blamed->len;
    for (guint i = 0; i < host->matrix.cards; i++) {
        if (host->cards[i].count > 0)
            count_slow_links(host, i);
        most = MAX(most, host->cards[i].slow_links);
    }
    for (guint i = 0; i < host->matrix.cards && most > 0; i++) {
        const CardLinks *card = &host->cards[i];
        if (card->slow_links < most)
            continue;
        guint other = far_end(host, i);
        LinkBlame blame = {
            .card = i,
            .other = other,
            .expected = card->worst_expected,
            .deviations = (link_loss(host->matrix, i, other) - card->worst_expected) / host->noise,
            .slow_links = most,
            .links = card->count,
            .is_shared = most == 1 && host->cards[other].slow_links == 1,
        };
        g_array_append_val(blamed, blame);
    }
    for (guint i = before; i < blamed->len; i++)
        host->cards[g_array_index(blamed, LinkBlame, i).card].is_blamed = TRUE;
    return most > 0;
}

GArray *blame_links(LinkMatrix matrix, double min_loss)
{
    double noise = MAX(noise_within_kinds(matrix), noise_between_directions(matrix));
    noise = MAX(noise, LEAST_NOISE);
    g_autofree CardLinks *cards = g_new0(CardLinks, matrix.cards);
    g_autofree double *room = g_new(double, (gsize)matrix.cards *matrix.cards);
    g_autofree double *expected = g_new0(double, matrix.cards);
    Host host = {
        .matrix = matrix,
        .noise = noise,
        .card_limit = MAX(min_loss, CARD_DEVIATIONS * noise),
        .link_limit = MAX(min_loss + MIN(min_loss, SMALL_LOSS), LINK_DEVIATIONS * noise),
        .cards = cards,
        .room = room,
        .expected = expected,
    };
    GArray *blamed = g_array_new(FALSE, FALSE, sizeof(LinkBlame));
    while (blame_worst(&host, blamed))
        continue;
    return blamed;
}
