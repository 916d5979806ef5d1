/* Values as they stand in a table or a CSV file. */
#pragma once

#include "base/json.h"

/* Exact. An object reads "k=v k=v", by key; an array "a b"; null is empty. */
char *cell_plain(const json_t *value);

/* For people: a whole number of up to 15 digits as it is, and any other to four digits. */
char *cell_figure(double value);
/* "+6.2%" for a ratio of 1.062. */
char *cell_change(double ratio);
/* A measured size, which has only six digits, with its unit. */
char *cell_bytes(double value);

/* With its unit, if the catalogue knows the benchmark. */
char *cell_param(const char *benchmark, const char *name, const json_t *value);
/* The names in the benchmark's own order, with any that it does not declare after them. */
GPtrArray *cell_param_names(const char *benchmark, json_t *params);
/* "footprint=8MiB operator=ca" */
char *cell_params(const char *benchmark, json_t *params);

/* The start of a device's UUID. */
char *cell_device(const char *uuid);

/* "idle", or "drained, offline" */
char *cell_device_state(const json_t *device);

/* To the second, in the user's time zone. */
char *cell_time(const char *iso_time);
