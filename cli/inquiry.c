#include "cli/inquiry.h"

#include "analysis/questions/questions.h"
#include "base/error.h"
#include "base/files.h"
#include "cli/baseline_operand.h"
#include "cli/client.h"
#include "cli/file_source.h"
#include "record/memory_source.h"

#include <string.h>

static const struct {
    const char *path;
    Question *answer;
} ANSWERED_FROM_FILES[] = {
    {"/api/v1/compare", answer_compare}, {"/api/v1/outliers", answer_outliers},
    {"/api/v1/changes", answer_changes}, {"/api/v1/report", answer_report},
    {"/api/v1/history", answer_history}, {"/api/v1/results", answer_results},
    {CHECK_PATH, answer_check},          {TUNE_PATH, answer_tune},
};

struct Inquiry {
    const char *path;
    Client *client;
    /* In its place. */
    ObservationSource *files;
    Question *answer;
    char *baseline; /* the text of a file that an option names */
};

static gboolean read_baseline_option(Inquiry *inquiry, const Invocation *invocation, GError **error)
{
    gboolean is_check = g_str_equal(inquiry->path, CHECK_PATH);
    const char *named = option_text(invocation, is_check ? "baseline" : "scatter");
    if (!named || !baseline_operand_is_file(named, inquiry->answer != NULL))
        return TRUE;
    if (!inquiry->answer && !is_check)
        return fail(
            error, ERROR_INPUT,
            "--scatter: a farm takes a baseline's name; `gpufarm baseline import` gives it a file");
    inquiry->baseline = baseline_operand_read(named, error);
    return inquiry->baseline != NULL;
}

static FileMode file_mode(const Inquiry *inquiry, const Invocation *invocation)
{
    const char *by = option_text(invocation, "by");
    if (by && g_ascii_strcasecmp(by, DIMENSION(file)->name) == 0)
        return FILES_APART;
    /* Only a report and a ranking can do without knowing which card it was, and when. */
    return inquiry->answer == answer_report || inquiry->answer == answer_tune ? FILES_AS_CARDS
                                                                              : FILES_TOGETHER;
}

Inquiry *inquiry_open(const Invocation *invocation, const char *path, GError **error)
{
    g_autoptr(Inquiry) inquiry = g_new(Inquiry, 1);
    *inquiry = (Inquiry){path};
    for (gsize i = 0; *invocation->operands && i < G_N_ELEMENTS(ANSWERED_FROM_FILES); i++)
        if (g_str_equal(ANSWERED_FROM_FILES[i].path, path))
            inquiry->answer = ANSWERED_FROM_FILES[i].answer;
    if (!read_baseline_option(inquiry, invocation, error))
        return NULL;
    if (inquiry->answer)
        inquiry->files =
            file_source_new(invocation->operands, file_mode(inquiry, invocation), error);
    else
        inquiry->client = client_open(invocation, error);
    return inquiry->files || inquiry->client ? g_steal_pointer(&inquiry) : NULL;
}

void inquiry_free(Inquiry *inquiry)
{
    g_clear_pointer(&inquiry->client, client_free);
    g_clear_pointer(&inquiry->files, source_free);
    g_free(inquiry->baseline);
    g_free(inquiry);
}

json_t *inquiry_ask(Inquiry *inquiry, const Arguments *arguments, GError **error)
{
    if (inquiry->files) {
        inquiry->files->given_baseline = inquiry->baseline;
        CardDirectory directory = memory_source_directory(inquiry->files);
        g_autoptr(Arguments) resolved = arguments_copy(arguments);
        if (!card_names_resolve_arguments(&directory, resolved, error))
            return NULL;
        return json_thaw(inquiry->answer(inquiry->files, resolved, error));
    }
    if (!inquiry->baseline)
        return client_get(inquiry->client, inquiry->path, arguments, error);
    g_autoptr(FILE) body = fmemopen(inquiry->baseline, strlen(inquiry->baseline), "r");
    return client_post(inquiry->client, inquiry->path, arguments, body, error);
}

json_t *inquire(const Invocation *invocation, const char *path, GError **error)
{
    g_autoptr(Inquiry) inquiry = inquiry_open(invocation, path, error);
    return inquiry ? inquiry_ask(inquiry, invocation->forwarded, error) : NULL;
}
