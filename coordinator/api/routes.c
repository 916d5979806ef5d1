#include "coordinator/api/routes.h"

#include "common/error.h"
#include "common/yaml_tree.h"

#include <string.h>

#define FILTERS "job benchmark metric param model arch host device driver since until"
#define SELECTOR "kind model arch host device label"
#define PAGING "after limit"

static const Route ROUTES[] = {
    {"GET", "/healthz", "", handle_health, .needs_no_token = TRUE},
    {"GET", "/api/v1/benchmarks", "", handle_benchmarks},
    {"GET", "/api/v1/devices", SELECTOR, handle_devices},
    {"GET", "/api/v1/jobs", PAGING, handle_jobs},
    {"POST", "/api/v1/jobs", "source dry_run name param spread " SELECTOR, handle_submit,
     .max_body_bytes = YAML_MAX_BYTES},
    {"GET", "/api/v1/jobs/{id}", "", handle_job},
    {"GET", "/api/v1/jobs/{id}/tasks", "", handle_tasks},
    {"GET", "/api/v1/results", FILTERS " " PAGING, handle_results},
    {"GET", "/api/v1/compare",
     FILTERS " by baseline baseline_since baseline_until runs fail_on_regression strict",
     handle_compare},
    {"GET", "/api/v1/outliers", FILTERS " runs min_size fail_on_any strict", handle_outliers},
    {"GET", "/api/v1/changes", FILTERS " each min_size fail_on_any strict", handle_changes},
    {"GET", "/api/v1/report", FILTERS " by", handle_report},
    {"GET", "/api/v1/export", FILTERS, .open_stream = open_export},
    {"POST", "/api/v1/import", "source recorded", handle_import, .max_body_bytes = 64 * GiB},
};

static gboolean path_matches(const char *pattern, const char *path, gint64 *id)
{
    const char *slot = strstr(pattern, "{id}");
    if (!slot)
        return g_str_equal(pattern, path);
    gsize before = slot - pattern;
    if (strncmp(pattern, path, before) != 0 || !g_ascii_isdigit(path[before]))
        return FALSE;
    char *rest;
    *id = g_ascii_strtoll(path + before, &rest, 10);
    return g_str_equal(slot + strlen("{id}"), rest);
}

const Route *route_find(const char *method, const char *path, gint64 *path_id, GError **error)
{
    for (const Route *route = ROUTES; route < ROUTES + G_N_ELEMENTS(ROUTES); route++)
        if (g_str_equal(route->method, method) && path_matches(route->path, path, path_id))
            return route;
    fail(error, ERROR_NOT_FOUND, "there is no route %.10s %.200s", method, path);
    return NULL;
}
