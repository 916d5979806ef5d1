#include "cli/gate/rounds.h"

#include "base/error.h"
#include "base/text_set.h"

void rounds_clear(Rounds *rounds)
{
    for (int side = BASE; side < BOTH; side++) {
        spec_text_clear(&rounds->specs[side]);
        g_clear_pointer(&rounds->options[side], arguments_free);
    }
    g_clear_pointer(&rounds->metrics, filter_free);
}

static Turn turn_of(const Rounds *rounds, int side)
{
    return (Turn){&rounds->specs[side], rounds->options[side]};
}

static gboolean prepare(Rounds *rounds, Site *site, int side, GError **error)
{
    g_autofree char *tag = g_strconcat(GATE_TAG "=", GATE_TAG_VALUES[side], NULL);
    arguments_add(rounds->options[side], "tag", tag);
    arguments_set(rounds->options[side], "budget", "none");
    if (!argument_text(rounds->options[side], "repeats"))
        arguments_set(rounds->options[side], "repeats", "1");
    Turn turn = turn_of(rounds, side);
    return site->methods->validate(site, &turn, error);
}

static void target_devices(Arguments *options, const GPtrArray *devices)
{
    arguments_set(options, "spread", "each");
    arguments_set(options, "device", devices->pdata[0]);
    for (guint i = 1; i < devices->len; i++)
        arguments_add(options, "device", devices->pdata[i]);
}

/* The first turn takes whichever cards are free. All the others are held to those. */
static gboolean choose_cards(Rounds *rounds, Site *site, GError **error)
{
    Turn first = turn_of(rounds, BASE);
    if (!site->methods->measure(site, &first, 1, error))
        return FALSE;
    const GArray *observations = site->methods->observations(site);
    g_autoptr(GHashTable) answered = text_set_new();
    for (guint i = 0; i < observations->len; i++)
        g_hash_table_add(answered,
                         (gpointer)g_array_index(observations, Observation, i).run->device);
    g_autoptr(GPtrArray) devices = text_set_sorted(answered);
    if (devices->len == 0)
        return fail(error, ERROR_FAILED, "the base gave no result: %s",
                    site->shortfall ? site->shortfall->message : "it printed no figure");
    target_devices(rounds->options[BASE], devices);
    target_devices(rounds->options[CANDIDATE], devices);
    return TRUE;
}

static CandidateVerdict *measure_two_rounds(Rounds *rounds, Site *site, GError **error)
{
    Turn base = turn_of(rounds, BASE), candidate = turn_of(rounds, CANDIDATE);
    Turn turns[] = {base, candidate, candidate, base};
    gsize taken = rounds->rounds == 0; /* by choose_cards() */
    turns[1].checks_outputs = rounds->rounds == 0;
    rounds->rounds += 2;
    if (!site->methods->measure(site, turns + taken, G_N_ELEMENTS(turns) - taken, error))
        return NULL;
    return candidate_judge(site->methods->observations(site), rounds->metrics, rounds->limit,
                           rounds->mode, error);
}

CandidateVerdict *rounds_measure(Rounds *rounds, Site *site, GError **error)
{
    if (!prepare(rounds, site, BASE, error) || !prepare(rounds, site, CANDIDATE, error))
        return NULL;
    if (!choose_cards(rounds, site, error))
        return NULL;
    for (;;) {
        CandidateVerdict *verdict = measure_two_rounds(rounds, site, error);
        if (!verdict || verdict->is_settled || site->shortfall ||
            rounds->rounds + 2 > rounds->most_rounds)
            return verdict;
        candidate_verdict_free(verdict);
    }
}
