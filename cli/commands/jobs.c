#include "base/api_options.h"
#include "cli/new_job.h"
#include "cli/output/cells.h"
#include "cli/output/job_status.h"
#include "cli/output/listing.h"
#include "cli/output/rows.h"

enum { USUAL_JOBS = 50 };

static void fill_line(Line *line, const json_t *job)
{
    line_copy(line, job, KEYS("id", "name", "owner", "state"));
    line_set(line, "submitted", cell_time(json_text_at(job, "submitted")));
    line_set(line, "took", job_duration(job));
    line_copy(line, job, KEYS("points", "measured", "unsupported", "failed", "missing", "tags"));
}

static gboolean run(const Invocation *invocation, GError **error)
{
    Layout layout = {
        JOB_COLUMNS, .fill_line = fill_line,
        .if_empty =
            *arguments_names(invocation->forwarded)
                ? "No job matches. A pattern has to match the whole text, as 'nightly*' does."
                : "No jobs yet. `gpufarm submit quick --wait` runs one."};
    return listing_fetch_pages(&layout, invocation, JOBS_PATH, USUAL_JOBS, error);
}

const Command jobs_command = {
    .name = "jobs",
    .summary = "List jobs, newest first",
    .example = "gpufarm jobs --limit 10\n"
               "  gpufarm jobs --name 'nightly*' --owner ci --state failed --tag commit=3f2a",
    .options =
        OPTION_GROUPS(JOB_LIST_OPTIONS, OPTIONS({"limit", "COUNT", "Show at most this many (50)"}),
                      FORMAT_OPTION, DIR_OPTION),
    .run = run,
};
