#include "tests/support/made_up.h"

#include "base/wire.h"

#include <math.h>

const Filter NO_FILTER = {.period = {NO_START, NO_END}};

Series made_up_series(ObservationSource *source, int n, Better better)
{
    g_autoptr(Arena) arena = arena_new();
    Pb__Field *param = field_new_integer(arena, "n", n);
    return (Series){pool_point(source->pool, &(Point){"made.up", "1", {&param, 1}}, NULL),
                    pool_metric(source->pool, "made.up", &(Metric){"cycles", "cycles", better})};
}

const Run *made_up_run(ObservationSource *source, Run draft)
{
    draft.kind = ON_GPU;
    draft.model = draft.model ? draft.model : "Made-up card";
    return pool_add_run(source->pool, &draft);
}

Observation made_up_figure(const Run *run, Series series, gint64 time_us, double value)
{
    return (Observation){run,
                         series.point,
                         time_us,
                         MEASURED,
                         .metric = series.metric,
                         .value = value,
                         .low = NAN,
                         .high = NAN,
                         .telemetry = {NAN, NAN, NAN}};
}

double made_up_noise(GRand *random)
{
    double radius = sqrt(-2 * log1p(-g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}
