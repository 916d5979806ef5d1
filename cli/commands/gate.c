#include "analysis/questions/candidate.h"
#include "base/error.h"
#include "cli/client.h"
#include "cli/gate/rounds.h"
#include "cli/output/gate_table.h"
#include "cli/output/listing.h"
#include "cli/output/notes.h"
#include "cli/output/progress.h"
#include "cli/output/rows.h"
#include "cli/spec_operand.h"
#include "spec/check_against.h"
#include "spec/options.h"

enum { USUAL_ROUNDS = 10, MOST_ROUNDS = 100 };
static const double USUAL_LIMIT = 0.03;

static gboolean read_judging(const Invocation *invocation, Rounds *rounds, GError **error)
{
    const Arguments *options = invocation->options;
    rounds->limit = USUAL_LIMIT;
    rounds->most_rounds = USUAL_ROUNDS;
    rounds->mode = option_given(invocation, "strict") ? GATE_STRICT : GATE_ON;
    if (!argument_share(options, "fail-on-regression", &rounds->limit, error))
        return FALSE;
    if (!argument_integer(options, "rounds", 2, MOST_ROUNDS, &rounds->most_rounds, error))
        return FALSE;
    if (option_given(invocation, "budget"))
        return fail(error, ERROR_INPUT, "--budget: a gate measures every point in full");
    if (!tolerance_check(option_text(invocation, "tolerance"), error))
        return FALSE;
    g_autoptr(Arguments) metrics = arguments_new();
    for (const char *const *metric = option_values(invocation, "metric"); *metric; metric++)
        arguments_add(metrics, "metric", *metric);
    rounds->metrics = filter_parse(metrics, error);
    return rounds->metrics != NULL;
}

static gboolean read_specs(const Invocation *invocation, Rounds *rounds, GError **error)
{
    static const char *const OWN_TAGS[] = {[BASE] = "base-tag", [CANDIDATE] = "candidate-tag"};
    if (!invocation->operands[CANDIDATE])
        return fail(error, ERROR_INPUT, "gate: CANDIDATE is missing; it takes two specs");
    for (int side = BASE; side < BOTH; side++) {
        if (!spec_operand_read(invocation->operands[side], &rounds->specs[side], error))
            return FALSE;
        rounds->options[side] = arguments_copy(invocation->forwarded);
        for (const char *const *tag = option_values(invocation, OWN_TAGS[side]); *tag; tag++)
            arguments_add(rounds->options[side], "tag", *tag);
    }
    return TRUE;
}

static Site *open_site(const Invocation *invocation, GError **error)
{
    if (!option_given(invocation, "local") && client_has_farm(invocation))
        return farm_site_new(invocation, error);
    if (!option_given(invocation, "dir"))
        return local_site_new(invocation);
    fail(error, ERROR_INPUT, "give --local or --dir, and not both");
    return NULL;
}

static char *summarise(const CandidateVerdict *verdict, double limit, const GError *shortfall)
{
    static const char *const OTHERS[CANDIDATE_STATES] = {
        [CANDIDATE_SKIPPED] = "skipped",           [CANDIDATE_NEW] = "new",
        [CANDIDATE_INCONCLUSIVE] = "inconclusive", [CANDIDATE_SUSPECT] = "suspect",
        [CANDIDATE_MISSING] = "with missing data", [CANDIDATE_WRONG] = "with wrong output"};
    const gsize *counts = verdict->counts;
    gsize compared = 0;
    for (guint i = 0; i < verdict->rows->len; i++) {
        const CompareRow *ratio = g_array_index(verdict->rows, CandidateRow, i).ratio;
        compared += ratio && ratio->baseline_runs > 0;
    }
    GString *text = g_string_new("nothing could be compared");
    if (compared > 0)
        g_string_printf(text, "%zu of %zu figure%s worse by %g%% or more",
                        counts[CANDIDATE_REGRESSION], compared, compared == 1 ? " is" : "s are",
                        100 * limit);
    else if (counts[CANDIDATE_WRONG] > 0)
        g_string_truncate(text, 0);
    for (int state = CANDIDATE_STATES; state-- > 0;)
        if (OTHERS[state] && counts[state] > 0)
            g_string_append_printf(text, "%s%zu %s", text->len ? ", " : "", counts[state],
                                   OTHERS[state]);
    if (shortfall && verdict->outcome != GATE_TRIPPED)
        g_string_append_printf(text, "; %s", shortfall->message);
    return g_string_free(text, FALSE);
}

static void add_advice(GPtrArray *notes, const CandidateVerdict *verdict, gint64 rounds)
{
    notes_add(notes,
              "Each was measured in %" G_GINT64_FORMAT
              " rounds, in turn on the same cards. A change has its 95%% interval.",
              rounds);
    if (verdict->counts[CANDIDATE_WRONG] > 0)
        notes_add(notes, "If the outputs may differ by that much, give --tolerance.");
    if (!verdict->is_settled)
        notes_add(notes, "The runs scatter too much to settle every figure; --rounds allows more.");
}

static void print_answer(const CandidateVerdict *verdict, const char *headline, gint64 rounds,
                         Format format)
{
    static const Layout LAYOUT = {
        "benchmark version baseline_version params baseline_params model metric unit value "
        "baseline_value ratio low high verdict devices runs gate output resources instructions "
        "reason flags"};
    g_autoptr(json_t) rows = candidate_rows_to_json(verdict);
    if (format == FORMAT_CSV || format == FORMAT_JSON) {
        listing_print(&LAYOUT, format, rows);
        return;
    }
    const Medium *medium = format == FORMAT_MARKDOWN ? &MARKDOWN : &TERMINAL;
    g_autoptr(GPtrArray) notes = notes_new();
    medium->heading(headline);
    gate_table_print(rows, medium, notes);
    add_advice(notes, verdict, rounds);
    if (format == FORMAT_MARKDOWN) {
        putchar('\n');
        notes_print_markdown(notes);
    } else {
        notes_say(notes);
    }
    fflush(stdout);
}

static gboolean judge(Rounds *rounds, Site *site, Format format, GError **error)
{
    static const char *const OPENINGS[] = {
        [GATE_PASSED] = "Passed", [GATE_INCOMPLETE] = "Not settled", [GATE_TRIPPED] = "Failed"};
    g_autoptr(CandidateVerdict) verdict = rounds_measure(rounds, site, error);
    progress_erase();
    if (!verdict)
        return FALSE;
    GateOutcome outcome = MAX(verdict->outcome, site->shortfall ? GATE_INCOMPLETE : GATE_PASSED);
    g_autofree char *summary = summarise(verdict, rounds->limit, site->shortfall);
    g_autofree char *headline = g_strdup_printf("%s: %s.", OPENINGS[outcome], summary);
    print_answer(verdict, headline, rounds->rounds, format);
    if (outcome == GATE_TRIPPED)
        return fail(error, ERROR_GATE, "the gate tripped: %s", summary);
    if (outcome == GATE_INCOMPLETE)
        return fail(error, ERROR_FAILED, "the gate cannot pass: %s", summary);
    return TRUE;
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Format format;
    if (!format_read_up_to(invocation, FORMAT_MARKDOWN, &format, error))
        return FALSE;
    g_auto(Rounds) rounds = {0};
    if (!read_judging(invocation, &rounds, error))
        return FALSE;
    if (!read_specs(invocation, &rounds, error))
        return FALSE;
    Site *site = open_site(invocation, error);
    if (!site)
        return FALSE;
    gboolean passed = judge(&rounds, site, format, error);
    gboolean kept = site->methods->close(site, passed ? error : NULL);
    return passed && kept;
}

const Command gate_command = {
    .name = "gate",
    .operands = "BASE CANDIDATE",
    .summary = "Measure two specs in turn, and fail if the second is slower or wrong",
    .details =
        "Both run on the same cards, and the outputs of their kernels must agree. It exits 3 for\n"
        "a regression or a wrong output, and 1 if it cannot tell. It measures on the farm at\n"
        "$GPUFARM_URL or on that of `gpufarm up`; with neither, on this machine.",
    .example = "gpufarm gate main/scale.yaml scale.yaml --format markdown >comment.md",
    .options = OPTION_GROUPS(
        OPTIONS({"fail-on-regression", "PERCENT", "The loss that trips it (3%)"},
                {"metric", "PATTERN", "Judge only these (a kernel's time and cold_time)", REPEATS},
                {"tolerance", "NUMBER", "How far outputs may differ (by their type)"},
                {"rounds", "COUNT", "Measure each this often at most (10)"},
                {"strict", NULL, "Exit 1 if anything stays inconclusive"},
                {"base-tag", "NAME=VALUE", "Give the base's runs this tag", REPEATS},
                {"candidate-tag", "NAME=VALUE", "Give the candidate's runs this tag", REPEATS},
                {"local", NULL, "Measure on this machine, even if there is a farm"},
                {"output", "FILE", "Also keep the results", LOCAL, 'o'},
                {"format", "FORMAT", "table (the default), markdown, csv or json"}),
        QUEUE_OPTIONS, SPEC_OPTIONS, SELECTOR_OPTIONS, DIR_OPTION),
    .run = run,
};
