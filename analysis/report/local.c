/* Where should a thread keep its own data? */
#include "analysis/report/questions.h"

/* From the easiest to use to the hardest. */
typedef enum { REGISTERS, SHARED, LOCAL, INTERLEAVED, CONTIGUOUS, NO_HOME } Home;
static const struct {
    const char *param, *spoken, *label;
} HOMES[] = {
    {"registers", "registers", "registers"},
    {"shared", "shared memory", "shared"},
    {"local", "local memory", "local"},
    {"interleaved", "interleaved global memory", "global, interleaved"},
    {"contiguous", "contiguous global memory", "global, contiguous"},
};
/* Homes closer than this are tied, and the easier is named. Where an array's pages fall in L2 moves
 * its rate by a tenth between healthy cards. */
static const double MARGIN = 1.2;

typedef struct {
    const char *param, *spoken, *label;
} Indexing;
static const Indexing UNROLLED = {"unrolled", "indices known at compile time", "Unrolled"},
                      UNIFORM = {"uniform", "a run-time index", "Run-time index"},
                      BY_LANE = {"lane", "another index in each lane", "Index by lane"};

static const Observation *figure_of(Answer *answer, Home home, double elements,
                                    const Indexing *indexing)
{
    return highest_figure(answer, SERIES("local.array", "updates"),
                          "home=%s elements=%.0f width=4 index=%s", HOMES[home].param, elements,
                          indexing->param);
}

static Amount updates(Answer *answer, Home home, double elements, const Indexing *indexing)
{
    return cite(answer, figure_of(answer, home, elements, indexing));
}

static gboolean can_hold(const Answer *answer, Home home, double elements)
{
    enum { SMALLEST_BLOCK = 128 };
    if (home == SHARED)
        return elements * sizeof(float) * SMALLEST_BLOCK <
               device_property(answer, "shared_bytes_per_sm");
    return home != REGISTERS || elements < 255;
}

/* NO_HOME unless every home that can hold the array was run. */
static Home best_home(Answer *answer, double elements, const Indexing *indexing)
{
    double rates[NO_HOME], best = 0;
    for (Home home = 0; home < NO_HOME; home++) {
        rates[home] = updates(answer, home, elements, indexing).value;
        if (isnan(rates[home]) && can_hold(answer, home, elements))
            return NO_HOME;
        best = fmax(best, rates[home]);
    }
    Home home = 0;
    while (home < NO_HOME && !(rates[home] * MARGIN > best))
        home++;
    return home;
}

/* The sizes for which one home is the best, up to `last`. */
typedef struct {
    Home home;
    Amount last;
} Range;

static GArray *find_ranges(Answer *answer, const Indexing *indexing, guint *sizes_judged)
{
    g_autoptr(GArray) sizes = sweep_along(answer, SERIES("local.array", "updates"), "elements",
                                          "home=local width=4 index=%s", indexing->param);
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    *sizes_judged = 0;
    for (guint i = 0; i < sizes->len; i++) {
        double elements = g_array_index(sizes, Step, i).x.value;
        Home home = best_home(answer, elements, indexing);
        if (home == NO_HOME)
            continue;
        Range range = {home,
                       cite_param(answer, figure_of(answer, home, elements, indexing), "elements")};
        ++*sizes_judged;
        if (ranges->len > 0 && g_array_index(ranges, Range, ranges->len - 1).home == range.home)
            g_array_set_size(ranges, ranges->len - 1);
        g_array_append_val(ranges, range);
    }
    return ranges;
}

/* The last home has no limit: its range ends only because the sweep does. */
static const char *show_ranges(Answer *answer, const GArray *ranges, guint sizes_judged)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < ranges->len; i++) {
        Range range = g_array_index(ranges, Range, i);
        const char *size =
            i == 0 ? show_count(answer, range.last, "float") : show(answer, range.last, AS_COUNT);
        g_string_append_printf(text, "%s%s ", i ? ", then " : "", HOMES[range.home].spoken);
        if (i + 1 < ranges->len)
            g_string_append_printf(text, "up to %s", size);
        else
            g_string_append_printf(text, "(tried %s %s)", sizes_judged > 1 ? "to" : "only for",
                                   size);
    }
    return arena_adopt(answer->arena, g_string_free(text, FALSE));
}

/* Returns whether registers are ever the best. */
static gboolean describe_indexing(Answer *answer, const Indexing *indexing)
{
    guint sizes_judged;
    g_autoptr(GArray) ranges = find_ranges(answer, indexing, &sizes_judged);
    if (sizes_judged < 2)
        answer_needs(answer, "local.array");
    if (ranges->len == 0)
        return FALSE;
    const char *homes = show_ranges(answer, ranges, sizes_judged);
    if (answer->text->len == 0)
        add_sentence(answer, "%c%s, with %s.", g_ascii_toupper(*homes), homes + 1,
                     indexing->spoken);
    else if (g_str_has_suffix(answer->text->str, phrase(answer, ", %s.", homes)))
        add_sentence(answer, "The same holds with %s.", indexing->spoken);
    else
        add_sentence(answer, "With %s, %s.", indexing->spoken, homes);

    double up_to[NO_HOME] = {0};
    g_autoptr(GString) order = g_string_new(NULL);
    for (guint i = 0; i < ranges->len; i++) {
        Range range = g_array_index(ranges, Range, i);
        g_string_append_printf(order, "%s%s", i ? ", then " : "", HOMES[range.home].spoken);
        if (i + 1 == ranges->len)
            break;
        g_string_append_printf(order, " up to %.0f floats", range.last.value);
        up_to[range.home] = range.last.value;
    }
    for (Home home = 0; home < NO_HOME; home++)
        derive(answer, TOPIC("report.homes", "index", indexing->param),
               phrase(answer, "%s_up_to", HOMES[home].param), "elements", NEITHER,
               up_to[home] > 0 ? up_to[home] : NAN);
    if (sizes_judged > 1)
        conclude(answer, phrase(answer, "the best home with %s", indexing->spoken), order->str);
    return g_array_index(ranges, Range, 0).home == REGISTERS;
}

enum { TABLED_ELEMENTS = 64 };

static void tabulate_home(Answer *answer, const Indexing *indexing, Home home)
{
    add_row(answer, updates(answer, home, TABLED_ELEMENTS, indexing), AS_UPDATES, "%s, %s",
            indexing->label, HOMES[home].label);
}

/* Local memory is coalesced if it behaves more like the interleaved layout than the contiguous. */
static void describe_coalescing(Answer *answer)
{
    Amount local = updates(answer, LOCAL, TABLED_ELEMENTS, &UNIFORM),
           interleaved = updates(answer, INTERLEAVED, TABLED_ELEMENTS, &UNIFORM),
           contiguous = updates(answer, CONTIGUOUS, TABLED_ELEMENTS, &UNIFORM);
    double between = sqrt(interleaved.value * contiguous.value);
    if (!add_sentence(answer,
                      "%s: with the same index in all lanes, 64 floats there are %s a contiguous "
                      "array for each thread in global memory.",
                      if_below(answer, between, local.value, "Yes, local memory is coalesced",
                               "No, local memory is not coalesced"),
                      speed(answer, quotient(answer, local, contiguous)))) {
        answer_needs(answer, "local.array");
        return;
    }
    conclude(answer, "whether local memory is coalesced", between < local.value ? "yes" : "no");
    Amount by_lane = quotient(answer, updates(answer, LOCAL, TABLED_ELEMENTS, &BY_LANE), local);
    if (is_slower(by_lane))
        add_advice(answer, "In local memory, give all lanes of a warp the same index.");
}

void ask_arrays(Answer *answer)
{
    if (describe_indexing(answer, &UNROLLED))
        add_advice(answer, "Unroll loops over a small array fully, so that it stays in registers.");
    gboolean selects = describe_indexing(answer, &UNIFORM);
    selects |= describe_indexing(answer, &BY_LANE);
    if (selects)
        add_sentence(answer, "Registers take a run-time index only if you test every element in an "
                             "unrolled loop; a plain `a[i]` puts the array in local memory.");
    if (best_home(answer, TABLED_ELEMENTS, &UNIFORM) == SHARED)
        add_advice(answer, "If it needs a run-time index, move it to shared memory while it fits, "
                           "laid out as `a[i][threadIdx.x]`.");
    if (answer->text->len > 0)
        add_method(answer,
                   "Each thread reads, updates and writes its own floats. Homes within 20%% "
                   "are a tie, and the easier to use is named. A limit is the largest size "
                   "tried at which that home won.");
    describe_coalescing(answer);
    for (Home home = REGISTERS; home <= LOCAL; home++)
        tabulate_home(answer, &UNROLLED, home);
    for (Home home = REGISTERS; home < NO_HOME; home++)
        tabulate_home(answer, &UNIFORM, home);
    tabulate_home(answer, &BY_LANE, SHARED);
    tabulate_home(answer, &BY_LANE, LOCAL);
    if (answer->evidence->len > 0)
        add_method(answer,
                   "The table has the whole card's rate for 64 floats a thread. Interleaved "
                   "puts neighbouring threads' elements side by side.");
}
