/* How slow is each level of memory, and how large? */
#include "analysis/report/questions.h"

/* Every GPU's L1 is hit below the first of these footprints, and no L2 is. Every L2 is hit below
 * the second, and no L1 above it. No cache holds the third. */
static const double WITHIN_L1 = 64 * KiB, WITHIN_L2 = 1 * MiB, BEYOND_CACHES = 512 * MiB;

/* Latency by footprint, as two sweeps. The levels are found in `cycles`; `ns` may be empty. */
typedef struct {
    GArray *cycles, *ns;
} LatencyCurve;

static void latency_curve_clear(LatencyCurve *curve)
{
    g_array_unref(curve->cycles);
    g_array_unref(curve->ns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LatencyCurve, latency_curve_clear)

static GArray *chase_in(Answer *answer, const char *metric)
{
    return sweep_along(answer, SERIES("latency.global", metric), "footprint", PLAIN_CHASE);
}

static GArray *levels_in(const GArray *sweep)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(CurvePoint));
    for (guint i = 0; i < sweep->len; i++) {
        Step step = g_array_index(sweep, Step, i);
        g_array_append_vals(points, &(CurvePoint){step.x.value, step.y.value}, 1);
    }
    return levels_find(points);
}

static Amount latency_of(Answer *answer, const GArray *sweep, const Level *level)
{
    return sweep_median(answer, sweep, level->flat_first, level->flat_last);
}

static Amount footprint_at(const GArray *sweep, double bytes)
{
    for (guint i = 0; i < sweep->len; i++)
        if (g_array_index(sweep, Step, i).x.value == bytes)
            return g_array_index(sweep, Step, i).x;
    return NO_AMOUNT;
}

typedef enum { L1, L2, L2_FAR, BEYOND_L2, DRAM, DRAM_DISTANT, NO_LEVEL } LevelKind;

static const struct {
    const char *stored, *label, *noun, *spoken;
} LEVEL_NAMES[] = {
    {"L1", "L1", "L1", "L1"},
    {"L2", "L2", "L2", "L2"},
    {"L2-far", "Far L2", "far L2", "Far L2"},
    {"beyond-L2", "Next level", "next level", "A further level, which may be a cache or DRAM,"},
    {"DRAM", "DRAM", "DRAM", "DRAM"},
    {"DRAM-distant", "Wide DRAM", "wide DRAM", "DRAM over a wider footprint"},
};

/* Where the size of L2 is not known, as in other tools' files. */
static LevelKind classify_by_curve(const Level *level, LevelKind before)
{
    if (before == NO_LEVEL || before == L1)
        return level->outgrown || level->first <= WITHIN_L2 ? L2 : DRAM;
    if (before == DRAM || before == DRAM_DISTANT)
        return DRAM_DISTANT;
    /* The far part ends at twice the near one's size, which a coarse sweep puts too low. */
    double growth = before == L2 ? level->last / level[-1].last : INFINITY;
    if (!level->outgrown)
        return growth <= 3 ? BEYOND_L2 : DRAM;
    if (growth <= 4)
        return L2_FAR;
    return level->last < BEYOND_CACHES ? BEYOND_L2 : DRAM;
}

/* By where a level lies, not by its place in the list: a sweep may have skipped some. `before` is
 * the kind of level[-1]. */
static LevelKind classify(const Answer *answer, const Level *level, LevelKind before)
{
    double l2_bytes = device_property(answer, "l2_bytes");
    if (level->first <= WITHIN_L1 && level->last <= WITHIN_L2 && before == NO_LEVEL)
        return L1;
    if (isnan(l2_bytes))
        return classify_by_curve(level, before);
    if (level->first >= l2_bytes || level->last > 1.5 * l2_bytes)
        return before == DRAM || before == DRAM_DISTANT ? DRAM_DISTANT : DRAM;
    return before == L2 || before == L2_FAR || level->first > 0.5 * l2_bytes ? L2_FAR : L2;
}

Amount dram_latency_ns(Answer *answer)
{
    g_autoptr(GArray) sweep = chase_in(answer, "ns");
    g_autoptr(GArray) levels = levels_in(sweep);
    LevelKind kind = NO_LEVEL;
    for (guint i = 0; i < levels->len; i++) {
        const Level *level = &g_array_index(levels, Level, i);
        kind = classify(answer, level, kind);
        if (kind == DRAM)
            return latency_of(answer, sweep, level);
    }
    answer_needs(answer, "latency.global");
    return NO_AMOUNT;
}

typedef struct {
    Amount cycles, ns, size;
    Bracket size_bracket;
} LevelFigures;

static void describe_level(Answer *answer, LevelKind kind, LevelFigures level)
{
    add_sentence(
        answer, "%s takes %s%s%s.", LEVEL_NAMES[kind].spoken, show(answer, level.cycles, AS_CYCLES),
        isnan(level.ns.value) ? "" : phrase(answer, " (%s)", show(answer, level.ns, AS_NS)),
        isnan(level.size.value) ? ""
                                : phrase(answer, ", up to %s", show(answer, level.size, AS_BYTES)));
}

static void tabulate_level(Answer *answer, LevelKind kind, LevelFigures level)
{
    const char *name = LEVEL_NAMES[kind].label, *noun = LEVEL_NAMES[kind].noun;
    add_key_row(answer, level.cycles, AS_CYCLES, phrase(answer, "%s latency", name),
                phrase(answer, "%s latency", noun));
    add_rough_row(answer, level.size, AS_BYTES, level.size_bracket,
                  phrase(answer, "%s holds up to", name),
                  phrase(answer, "the working set that fits in %s", noun));
    if (kind == DRAM)
        add_row(answer, level.ns, AS_NS, "DRAM latency in time");
}

static void derive_level(Answer *answer, LevelKind kind, LevelFigures level)
{
    Topic topic = TOPIC("report.levels", "level", LEVEL_NAMES[kind].stored);
    derive(answer, topic, "cycles", "cycles", LOWER, level.cycles.value);
    derive(answer, topic, "ns", "ns", LOWER, level.ns.value);
    derive(answer, topic, "size", "B", HIGHER, level.size.value);
}

/* Fills in the figures of each kind of level that the curve shows, and returns how many it does. */
static guint describe_levels(Answer *answer, const LatencyCurve *curve,
                             LevelFigures found[NO_LEVEL])
{
    g_autoptr(GArray) levels = levels_in(curve->cycles);
    for (int kind = 0; kind < NO_LEVEL; kind++)
        found[kind] = (LevelFigures){NO_AMOUNT, NO_AMOUNT, NO_AMOUNT};
    LevelKind kind = NO_LEVEL;
    for (guint i = 0; i < levels->len; i++) {
        const Level *level = &g_array_index(levels, Level, i);
        LevelKind before = kind;
        kind = classify(answer, level, before);
        LevelFigures figures = {
            latency_of(answer, curve->cycles, level), latency_of(answer, curve->ns, level),
            level->outgrown ? footprint_at(curve->cycles, level->last) : NO_AMOUNT,
            sweep_bracket(curve->cycles, level->last)};
        describe_level(answer, kind, figures);
        if (kind == before)
            continue;
        found[kind] = figures;
        tabulate_level(answer, kind, figures);
        /* One flat stretch alone could be anything. */
        if (levels->len > 1)
            derive_level(answer, kind, figures);
    }
    return levels->len;
}

/* A few footprints, as in the suite `health`, show no plateau. They can still be told. */
enum { FEW_FOOTPRINTS = 8 };

static void describe_footprints(Answer *answer, const GArray *sweep, Notation notation)
{
    if (sweep->len == 0 || sweep->len > FEW_FOOTPRINTS)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < sweep->len; i++) {
        Step step = g_array_index(sweep, Step, i);
        g_string_append_printf(list, "%s%s over %s", i ? ", " : "", show(answer, step.y, notation),
                               show(answer, step.x, AS_BYTES));
    }
    add_sentence(answer, "A load takes %s. Those are too few footprints to find the levels.",
                 list->str);
}

static void advise_on_levels(Answer *answer, const LevelFigures levels[NO_LEVEL])
{
    if (isnan(levels[L2].size.value + levels[DRAM].cycles.value))
        return;
    gboolean is_split = !isnan(levels[L2_FAR].cycles.value);
    /* Another method may have too few footprints to show it. */
    const char *no = answer->subject->method ? "not seen" : "no";
    conclude(answer, "whether one SM sees L2 as a near and a far part", is_split ? "yes" : no);
    add_advice(answer, "Keep data that many SMs read again within %s%s: from DRAM a load is %s.",
               show(answer, levels[L2].size, AS_BYTES),
               is_split ? ", the part of L2 that is near an SM" : "",
               show(answer, quotient(answer, levels[L2].cycles, levels[DRAM].cycles), AS_SPEED));
}

/* The far plateau is slower than a far hit. If the SM's own partition has overflowed, its half of
 * the lines come from DRAM, without the crossing that half of all DRAM loads pay. */
static void explain_far_l2(Answer *answer, const LevelFigures levels[NO_LEVEL])
{
    g_autoptr(GArray) by_sm = sweep_along(answer, SERIES("latency.sm", "far"), "sm", "*");
    Amount hit = sweep_median(answer, by_sm, 0, INFINITY), two = constant(answer, 2);
    if (!add_row(answer, hit, AS_CYCLES, "One hit in the far partition of L2"))
        return;
    Amount crossing = difference(answer, hit, levels[L2].cycles);
    Amount near_dram = difference(answer, levels[DRAM].cycles, quotient(answer, crossing, two));
    Amount mix = quotient(answer, sum(answer, hit, near_dram), two);
    Amount fit = quotient(answer, mix, levels[L2_FAR].cycles);
    if (isnan(fit.value))
        return;
    add_method(answer, "Far L2 is the mean over a working set that has outgrown the SM's own "
                       "partition; a far hit is one load of a line known to be in the other.");
    if (is_faster(fit) || is_slower(fit))
        return;
    add_row(answer, mix, AS_CYCLES, "Half far hits, half near DRAM (computed)");
    add_method(answer, "The mean is what you would get if half the lines hit there and the rest "
                       "came from the near partition's DRAM, which is inferred, not counted.");
}

static void tabulate_sms(Answer *answer)
{
    g_autoptr(GArray) by_sm = sweep_along(answer, SERIES("latency.sm", "cycles"), "sm", "*");
    if (by_sm->len < 2) {
        answer_needs(answer, "latency.sm");
        return;
    }
    Amount fastest = NO_AMOUNT;
    for (guint i = 0; i < by_sm->len; i++)
        fastest = lower(fastest, g_array_index(by_sm, Step, i).y);
    add_row(answer, fastest, AS_CYCLES, "L2 from the fastest SM");
    add_row(answer, sweep_peak(by_sm).y, AS_CYCLES, "L2 from the slowest SM");
}

static void describe_shared(Answer *answer, Amount cycles)
{
    add_sentence(answer, "Shared memory takes %s.", show(answer, cycles, AS_CYCLES));
    add_key_row(answer, cycles, AS_CYCLES, "Shared memory", "shared memory latency");
}

static void describe_other_spaces(Answer *answer)
{
    SeriesName shared = SERIES("latency.shared", "cycles"),
               constants = SERIES("latency.constant", "cycles");
    Amount alone = required(answer, shared, "ways=1"),
           conflicting = required(answer, shared, "ways=32");
    describe_shared(answer, alone);
    add_row(answer, conflicting, AS_CYCLES, "Shared memory, 32-way bank conflict");
    if (device_arch(answer) >= 90)
        add_row(answer, required(answer, SERIES("latency.cluster", "cycles"), "owner=1"), AS_CYCLES,
                "Shared memory of another cluster block");
    add_row(answer, required(answer, constants, "footprint=1024"), AS_CYCLES,
            "Constant memory, indexed, over 1 KiB");
    add_row(answer, required(answer, constants, "footprint=65536"), AS_CYCLES,
            "Constant memory, indexed, over 64 KiB");
    add_row(answer, required(answer, SERIES("latency.local", "cycles"), "footprint=256"), AS_CYCLES,
            "Local memory, 256 B a thread");
}

void ask_levels(Answer *answer)
{
    g_auto(LatencyCurve) curve = {chase_in(answer, "cycles"), chase_in(answer, "ns")};
    LevelFigures levels[NO_LEVEL];
    guint count = describe_levels(answer, &curve, levels);
    if (count == 0)
        describe_footprints(answer, curve.cycles, AS_CYCLES);
    if (count < 3)
        answer_needs(answer, "latency.global");
    if (answer->text->len > 0)
        add_method(answer, "One thread chases pointers at random on an idle card.%s",
                   count ? " A size is the largest footprint tried that kept the level's latency."
                         : "");
    advise_on_levels(answer, levels);
    explain_far_l2(answer, levels);
    tabulate_sms(answer);
    describe_other_spaces(answer);
}

/* For a method that names its levels itself. */
static void describe_listed_levels(Answer *answer, LevelFigures found[NO_LEVEL])
{
    for (LevelKind kind = 0; kind < NO_LEVEL; kind++) {
        const char *name = LEVEL_NAMES[kind].stored;
        Amount size = measured_at_level(answer, name, "size");
        found[kind] = (LevelFigures){measured_at_level(answer, name, "cycles"),
                                     measured_at_level(answer, name, "ns"),
                                     size,
                                     {size.value, size.value}};
        describe_level(answer, kind, found[kind]);
        tabulate_level(answer, kind, found[kind]);
        derive_level(answer, kind, found[kind]);
    }
    describe_shared(answer, measured_at_level(answer, "shared", "cycles"));
    add_row(answer, measured_at_level(answer, "constant-L1", "cycles"), AS_CYCLES,
            "Constant memory, in its L1");
    add_row(answer, measured_at_level(answer, "constant-L1.5", "cycles"), AS_CYCLES,
            "Constant memory, in its L1.5");
}

static void describe_other_curve(Answer *answer, LevelFigures found[NO_LEVEL])
{
    const OtherMethod *method = answer->subject->method;
    g_auto(LatencyCurve) curve = {
        sweep_along(answer, SERIES(method->benchmark, "cycles"), "footprint", "%s", method->curve),
        sweep_along(answer, SERIES(method->benchmark, "ns"), "footprint", "%s", method->curve)};
    if (describe_levels(answer, &curve, found) > 0)
        add_method(answer, "A size is the largest footprint tried that kept the level's latency.");
    else
        describe_footprints(answer, curve.cycles, AS_CYCLES);
    if (method->is_other_version)
        answer_needs(answer, method->benchmark);
}

void ask_other_levels(Answer *answer)
{
    const Subject *subject = answer->subject;
    const char *source = field_string(fields_find(subject->run->tags, "source"));
    const char *how = field_string(fields_find(subject->run->tags, "method"));
    add_method(answer, "%s", subject->method->description);
    if (source)
        add_method(answer, "Source: %s.", source);
    if (how)
        add_method(answer, "Method: %s.", how);
    LevelFigures levels[NO_LEVEL];
    if (subject->method->curve)
        describe_other_curve(answer, levels);
    else
        describe_listed_levels(answer, levels);
    if (answer->text->len == 0)
        add_sentence(answer, "These figures show no level.");
    advise_on_levels(answer, levels);
}

void ask_host_levels(Answer *answer)
{
    SeriesName series = SERIES("host.latency", "ns");
    g_autoptr(GArray) sweep = sweep_along(answer, series, "footprint", "*");
    g_autoptr(GArray) levels = levels_in(sweep);
    if (levels->len < 3 && sweep->len <= FEW_FOOTPRINTS)
        g_array_set_size(levels, 0);
    for (guint i = 0; i < levels->len; i++) {
        const Level *level = &g_array_index(levels, Level, i);
        add_sentence(answer, "A load takes %s up to %s.",
                     show(answer, latency_of(answer, sweep, level), AS_NS),
                     show(answer, footprint_at(sweep, level->last), AS_BYTES));
    }
    if (levels->len == 0)
        describe_footprints(answer, sweep, AS_NS);
    if (levels->len < 3)
        answer_needs(answer, "host.latency");
    Flags flags = 0;
    for (const Observation **figure = figures_where(answer, series, "*"); *figure; figure++)
        flags |= (*figure)->flags;
    if (flags & (FLAG_NOISY | FLAG_THROTTLED))
        add_sentence(answer, "Some of the curve's points were noisy.");
    if (answer->text->len > 0)
        add_method(answer, "One thread, held to one CPU, chases pointers at random.");
}
