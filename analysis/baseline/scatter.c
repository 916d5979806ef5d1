#include "analysis/baseline/scatter.h"

#include "analysis/role.h"

/* A few runs in a row agree more closely than runs do over months. */
static const Scatter LEAST = {0.001, 0.002};
/* What holds for a health figure on a card that nobody has recorded. */
static const Scatter OF_ANY_CARD = {0.003, 0.01}, OF_ANY_HOST_LINK = {0.03, 0.07};
/* A link's own runs tell its scatter once they are this many, down to this. */
enum { TELLING_RUNS = 3 };
static const double LEAST_OF_HOST_LINK = 0.01;

Scatter scatter_worse(Scatter a, Scatter b)
{
    return (Scatter){MAX(a.runs, b.runs), MAX(a.cards, b.cards)};
}

static Scatter first_known(Scatter a, Scatter b)
{
    return (Scatter){a.runs > 0 ? a.runs : b.runs, a.cards > 0 ? a.cards : b.cards};
}

static Scatter scatter_of(const Pb__BaselineLine *line)
{
    return (Scatter){line->has_run_scatter ? MAX(line->run_scatter / 100, LEAST.runs) : 0,
                     line->has_card_scatter ? MAX(line->card_scatter / 100, LEAST.cards) : 0};
}

static Scatter look_up(const Baseline *baseline, Series series, const char *model, SeriesRole role)
{
    Scatter own = {0}, alike = {0};
    gsize count;
    const ModelLine *lines = baseline_lines(baseline, series, &count);
    for (gsize i = 0; i < count; i++) {
        const Pb__BaselineLine *line = lines[i].line;
        gboolean is_about_benchmark = !lines[i].model;
        if ((is_about_benchmark && (role == ROLE_HEALTH || role == ROLE_HOST_LINK)) ||
            !line_fits(line, series))
            continue;
        /* The host link's scatter is the hosts', and a user's figure has no like. */
        if (role != ROLE_HOST_LINK && model_line_fits(&lines[i], series, model))
            own = scatter_worse(own, scatter_of(line));
        else if (role != ROLE_FOREIGN)
            alike = scatter_worse(alike, scatter_of(line));
    }
    Scatter behind =
        baseline->behind ? look_up(baseline->behind, series, model, role) : (Scatter){0};
    /* A farm's baseline may have seen few of a benchmark's series. */
    return first_known(own, role == ROLE_SPEED ? scatter_worse(alike, behind)
                                               : first_known(alike, behind));
}

Scatter baseline_scatter(const Baseline *baseline, Series series, const char *model)
{
    SeriesRole role = series_role(series, NULL);
    Scatter known = look_up(baseline, series, model, role);
    if (role == ROLE_HEALTH)
        return first_known(known, OF_ANY_CARD);
    return role == ROLE_HOST_LINK ? first_known(known, OF_ANY_HOST_LINK) : known;
}

Scatter scatter_given_runs(Scatter known, Series series, gsize own_runs)
{
    if (series_role(series, NULL) == ROLE_HOST_LINK)
        known.runs =
            own_runs >= TELLING_RUNS ? LEAST_OF_HOST_LINK : MAX(known.runs, OF_ANY_HOST_LINK.runs);
    return known;
}
