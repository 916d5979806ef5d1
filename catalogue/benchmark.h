/* How a benchmark declares itself. Validation, help, the API's catalogue and the reference page
 * all come from these descriptors. */
#pragma once

#include "base/units.h"
#include "proto/runner.pb-c.h"

typedef struct {
    const char *name;
    const char *purpose;
    const char *defaults;       /* a sweep, as a spec would write it */
    const char *const *choices; /* if set, the fields below do not apply */
    gint64 min, max;
    Unit unit;
    gint64 step; /* values round to a multiple of this; 0 means 1 */
    gboolean power_of_two;
} Param;

typedef enum {
    LOWER = PB__FIGURE__BETTER__LOWER,
    HIGHER = PB__FIGURE__BETTER__HIGHER,
    NEITHER = PB__FIGURE__BETTER__NEITHER,
} Better;

typedef struct {
    const char *name;
    const char *unit;
    Better better;
    const char *purpose;
} Metric;

typedef struct {
    const char *param;
    const char *values; /* a sweep */
} ParamValues;

/* Figures that repeat on a healthy card, so that a change in one means trouble. All others only
 * inform: they also follow where memory lands, the compiler, or the load on the host. */
typedef struct {
    const char *metric;
    enum { OF_CARD, OF_HOST_LINK } of;
    const ParamValues *where; /* a parameter that is not named may have any value */
    const char *library_fact; /* if they follow a library too, the fact that has its version */
} HealthFigures;

typedef struct {
    const char *name;
    /* Change it with anything that changes what the figures mean. Versions are never pooled. */
    const char *version;
    const char *purpose;
    const char *method;
    Pb__Device__Kind kind;
    int min_arch;       /* 90 for sm_90; 0 for any */
    gboolean exclusive; /* needs the host to itself */
    gboolean is_load;   /* works the device for a given time, and checks that it stays right */
    const Param *params;
    const Metric *metrics;
    const HealthFigures *health; /* NULL if all its figures only inform */
    const Pb__Kernel *kernel;    /* if it is a user's own */
    const Pb__Tool *tool;        /* if it runs a command */
} Benchmark;

/* The version of a kernel or a tool is the start of a hash. */
enum { HASHED_VERSION_DIGITS = 12 };

#define ON_GPU PB__DEVICE__KIND__GPU
#define ON_HOST PB__DEVICE__KIND__HOST
#define PARAMS(...) ((const Param[]){__VA_ARGS__, {0}})
#define METRICS(...) ((const Metric[]){__VA_ARGS__, {0}})
#define HEALTH(...) ((const HealthFigures[]){__VA_ARGS__, {0}})
#define WHERE(...) ((const ParamValues[]){__VA_ARGS__, {0}})
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A program that knows the built-in benchmarks hands their list over first of all, so that nothing
 * but main() depends on kernels/. Both lists end with NULL. */
void catalogue_use(const Benchmark *const *benchmarks);
const Benchmark *const *catalogue_benchmarks(void);

/* By its exact name, or NULL. */
const Benchmark *catalogue_get(const char *name);
/* By a name that a person typed. */
const Benchmark *catalogue_find(const char *name, GError **error);

/* Its tasks then belong to hosts' own devices. */
gboolean benchmark_takes_all_cards(const Benchmark *benchmark);

/* NULL-terminated. Free the array alone. */
const char **benchmark_param_names(const Benchmark *benchmark);
/* NULL if the benchmark has no such parameter. */
const Param *benchmark_param(const Benchmark *benchmark, const char *name);

/* "4KiB to 1GiB", "a power of two, 1 to 32", "read, write, copy". */
char *param_describe_range(const Param *param);

const char *device_kind_name(Pb__Device__Kind kind);
const char *better_name(Better better);
