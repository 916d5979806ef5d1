#include "coordinator/routes/routes.h"

#include "analysis/questions/questions.h"
#include "base/api_options.h"
#include "base/error.h"
#include "base/page.h"
#include "catalogue/attachments.h"
#include "formats/options.h"
#include "spec/options.h"
#include "spec/yaml_tree.h"

#include <string.h>

#define FILTERS_AND(...) OPTION_GROUPS(FILTER_OPTIONS, __VA_ARGS__)
#define SPEC_AND(...)                                                                              \
    OPTION_GROUPS(SPEC_BODY_OPTIONS, QUEUE_OPTIONS, SPEC_OPTIONS, SELECTOR_OPTIONS, __VA_ARGS__)

static const Option ONE_DEVICE[] = {
    {"device", "DEVICE", "HOST:INDEX, a serial, or a UUID or its start", FORWARDED},
    {0},
};

const Route ROUTES[] = {
    {"GET", "/healthz", NULL, handle_health, ROLE_VIEWER, .needs_no_token = TRUE},
    {"GET", "/metrics", NULL, handle_metrics, ROLE_VIEWER,
     .text_type = "text/plain; version=0.0.4"},
    {"GET", "/api/v1/benchmarks", NULL, handle_benchmarks, ROLE_VIEWER},

    {"GET", "/api/v1/devices", OPTION_GROUPS(SELECTOR_OPTIONS), handle_devices, ROLE_VIEWER},
    {"GET", "/api/v1/device", OPTION_GROUPS(ONE_DEVICE, DEVICE_FILE_OPTIONS), handle_device_file,
     ROLE_VIEWER, .required = "device", .lane = LANE_SLOW},
    {"POST", "/api/v1/devices/drain", OPTION_GROUPS(SELECTOR_OPTIONS, DRAIN_OPTIONS), handle_drain,
     ROLE_ADMIN, .required = "reason"},
    {"POST", "/api/v1/devices/resume", OPTION_GROUPS(SELECTOR_OPTIONS), handle_resume, ROLE_ADMIN},
    {"POST", "/api/v1/devices/forget", OPTION_GROUPS(SELECTOR_OPTIONS), handle_forget, ROLE_ADMIN},
    {"GET", "/api/v1/agents", NULL, handle_agents, ROLE_VIEWER},
    {"POST", "/api/v1/agents/{id}/revoke", NULL, handle_revoke_agent, ROLE_ADMIN},
    {"GET", "/api/v1/me", NULL, handle_me, ROLE_VIEWER},
    {"POST", "/api/v1/sessions", NULL, handle_begin_session, ROLE_VIEWER, .refuses_sessions = TRUE},
    {"POST", "/api/v1/sessions/end", NULL, handle_end_session, ROLE_VIEWER},
    {"GET", "/api/v1/tokens", NULL, handle_tokens, ROLE_ADMIN},
    {"POST", "/api/v1/tokens", OPTION_GROUPS(TOKEN_CREATE_OPTIONS), handle_create_token, ROLE_ADMIN,
     .required = "name", .refuses_sessions = TRUE},
    {"POST", "/api/v1/tokens/{id}/revoke", OPTION_GROUPS(TOKEN_REVOKE_OPTIONS), handle_revoke_token,
     ROLE_ADMIN},
    {"POST", "/api/v1/reinstate", NULL, handle_reinstate, ROLE_ADMIN},

    {"GET", "/api/v1/jobs", OPTION_GROUPS(JOB_LIST_OPTIONS, PAGE_OPTIONS), handle_jobs,
     ROLE_VIEWER},
    {"POST", "/api/v1/jobs", SPEC_AND(SUBMIT_OPTIONS, IDEMPOTENCY_OPTIONS, CHECK_AGAINST_OPTIONS),
     handle_submit, ROLE_SUBMITTER, .max_body_bytes = YAML_MAX_BYTES},
    {"GET", "/api/v1/jobs/{id}", NULL, handle_job, ROLE_VIEWER},
    {"GET", "/api/v1/jobs/{id}/spec", NULL, handle_job_spec, ROLE_VIEWER},
    {"GET", "/api/v1/jobs/{id}/tasks", OPTION_GROUPS(TASK_LIST_OPTIONS), handle_tasks, ROLE_VIEWER},
    {"POST", "/api/v1/jobs/{id}/cancel", NULL, handle_cancel, ROLE_SUBMITTER},
    {"POST", "/api/v1/jobs/{id}/retry", OPTION_GROUPS(RETRY_OPTIONS, IDEMPOTENCY_OPTIONS),
     handle_retry, ROLE_SUBMITTER},
    {"POST", "/api/v1/files", OPTION_GROUPS(FILE_OPTIONS), handle_add_file, ROLE_SUBMITTER,
     .required = "sha256", .lane = LANE_IMPORT, .max_body_bytes = ATTACHMENTS_MAX_BYTES},
    {"POST", "/api/v1/files/keep", OPTION_GROUPS(FILE_OPTIONS), handle_keep_file, ROLE_SUBMITTER,
     .required = "sha256"},
    {"GET", "/api/v1/schedules", NULL, handle_schedules, ROLE_VIEWER},
    {"POST", "/api/v1/schedules", SPEC_AND(SCHEDULE_OPTIONS), handle_add_schedule, ROLE_SUBMITTER,
     .required = "every", .keeps_card_names = TRUE, .max_body_bytes = YAML_MAX_BYTES},
    {"POST", "/api/v1/schedules/{id}/remove", NULL, handle_remove_schedule, ROLE_SUBMITTER},

    {"GET", "/api/v1/facets", NULL, handle_facets, ROLE_VIEWER, .lane = LANE_SLOW},
    {"GET", "/api/v1/results", FILTERS_AND(PAGE_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_results, .lane = LANE_SLOW},
    {"GET", "/api/v1/results/settled", FILTERS_AND(PAGE_OPTIONS), handle_settled_results,
     ROLE_VIEWER, .lane = LANE_SLOW},
    {"GET", "/api/v1/results/{id}", NULL, handle_result, ROLE_VIEWER},
    {"GET", "/api/v1/results/{id}/code", NULL, handle_result_code, ROLE_VIEWER},
    {"GET", "/api/v1/series", FILTERS_AND(SERIES_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_series, .lane = LANE_SLOW},
    {"GET", "/api/v1/history", FILTERS_AND(HISTORY_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_history, .lane = LANE_SLOW},
    {"GET", "/api/v1/runs", FILTERS_AND(RUN_LIST_OPTIONS, PAGE_OPTIONS), handle_runs, ROLE_VIEWER,
     .lane = LANE_SLOW},
    {"POST", "/api/v1/runs/exclude", OPTION_GROUPS(RUN_CHOICE_OPTIONS, EXCLUDE_OPTIONS),
     handle_exclude, ROLE_ADMIN, .required = "reason", .lane = LANE_SLOW},
    {"POST", "/api/v1/runs/restore", OPTION_GROUPS(RUN_CHOICE_OPTIONS), handle_restore, ROLE_ADMIN,
     .lane = LANE_SLOW},
    {"POST", "/api/v1/runs/label", OPTION_GROUPS(LABEL_OPTIONS), handle_label, ROLE_ADMIN,
     .required = "host", .lane = LANE_SLOW},
    {"POST", "/api/v1/prune", FILTERS_AND(PRUNE_OPTIONS), handle_prune, ROLE_ADMIN,
     .required = "until", .lane = LANE_SLOW},

    {"GET", "/api/v1/baselines", NULL, handle_baselines, ROLE_VIEWER},
    {"POST", "/api/v1/baselines", FILTERS_AND(BASELINE_NAME_OPTIONS, BASELINE_USE_OPTIONS),
     handle_create_baseline, ROLE_ADMIN, .required = "name", .lane = LANE_SLOW},
    {"GET", "/api/v1/baselines/export", OPTION_GROUPS(BASELINE_NAME_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_baseline},
    {"POST", "/api/v1/baselines/import", OPTION_GROUPS(BASELINE_NAME_OPTIONS, BASELINE_USE_OPTIONS),
     handle_import_baseline, ROLE_ADMIN, .max_body_bytes = BASELINE_MAX_BYTES},
    {"POST", "/api/v1/baselines/use", OPTION_GROUPS(BASELINE_NAME_OPTIONS), handle_use_baseline,
     ROLE_ADMIN, .required = "name"},
    {"POST", "/api/v1/baselines/remove", OPTION_GROUPS(BASELINE_NAME_OPTIONS),
     handle_remove_baseline, ROLE_ADMIN, .required = "name"},

    {"GET", "/api/v1/alerts", OPTION_GROUPS(ALERT_LIST_OPTIONS, PAGE_OPTIONS), handle_alerts,
     ROLE_VIEWER},
    {"POST", "/api/v1/alerts/{id}/ack", OPTION_GROUPS(ACK_OPTIONS), handle_ack, ROLE_ADMIN,
     .required = "reason"},
    {"GET", "/api/v1/receivers", NULL, handle_receivers, ROLE_ADMIN},
    {"POST", "/api/v1/receivers", OPTION_GROUPS(RECEIVER_OPTIONS), handle_add_receiver, ROLE_ADMIN,
     .required = "name", .max_body_bytes = RECEIVER_URL_MAX_BYTES},
    {"POST", "/api/v1/receivers/{id}/test", NULL, handle_test_receiver, ROLE_ADMIN,
     .lane = LANE_SLOW},
    {"POST", "/api/v1/receivers/{id}/remove", NULL, handle_remove_receiver, ROLE_ADMIN},

    {"GET", "/api/v1/check", FILTERS_AND(CHECK_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_check, .lane = LANE_SLOW},
    {"POST", "/api/v1/check", FILTERS_AND(CHECK_OPTIONS), handle_check_by_file, ROLE_VIEWER,
     .lane = LANE_SLOW, .max_body_bytes = BASELINE_MAX_BYTES},
    {"GET", "/api/v1/compare", FILTERS_AND(COMPARE_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_compare, .lane = LANE_SLOW},
    {"GET", "/api/v1/outliers", FILTERS_AND(OUTLIERS_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_outliers, .lane = LANE_SLOW},
    {"GET", "/api/v1/changes", FILTERS_AND(CHANGES_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_changes, .lane = LANE_SLOW},
    {"GET", "/api/v1/tune", FILTERS_AND(TUNE_OPTIONS), NULL, ROLE_VIEWER, .question = answer_tune,
     .lane = LANE_SLOW},
    {"GET", "/api/v1/report", FILTERS_AND(REPORT_OPTIONS), NULL, ROLE_VIEWER,
     .question = answer_report, .lane = LANE_SLOW},
    {"GET", "/api/v1/export", FILTERS_AND(EXPORT_OPTIONS), NULL, ROLE_VIEWER,
     .open_stream = open_export, .lane = LANE_SLOW},
    {"POST", "/api/v1/import", OPTION_GROUPS(IMPORT_OPTIONS), handle_import, ROLE_SUBMITTER,
     .lane = LANE_IMPORT, .max_body_bytes = 64 * GiB},
    {"GET", "/api/v1/imports", NULL, handle_imports, ROLE_VIEWER},
    {0},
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
    for (const Route *route = ROUTES; route->path; route++)
        if (g_str_equal(route->method, method) && path_matches(route->path, path, path_id))
            return route;
    fail(error, ERROR_NOT_FOUND, "there is no route %.10s %.200s", method, path);
    return NULL;
}

GStrv route_argument_names(const Route *route)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    FOR_EACH_OPTION (option, route->options) {
        g_autofree char *name = option_argument_name(option);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}
