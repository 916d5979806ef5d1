/* A spec as it was handed in, with its options. Jobs and schedules store it, so that it can be
 * handed in again. */
#pragma once

#include "base/json.h"
#include "spec/spec.h"

typedef struct {
    SpecText spec;
    Arguments *options; /* what spec_read() takes as overrides */
    /* For spec_check_against(), and not stored. */
    gint64 base_job; /* 0 for none */
    const char *tolerance;
} Submission;

/* With no text, files or options yet. */
Submission *submission_new(const char *source);
void submission_free(Submission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_free)

/* The stored form, a JSON object: "source" names the spec, "text" holds its bytes in Base64 unless
 * it is a suite or a benchmark, "files" the text of its kernels, and "options" arrays of text. */
char *submission_to_text(const Submission *submission);
Submission *submission_from_text(const char *stored);

/* The same for two that ask for the same job, whichever folder their spec was in. */
char *submission_hash(const Submission *submission);

/* For people to read: the schema JobSpec of docs/openapi.yaml. */
json_t *submission_describe(const Submission *submission);
