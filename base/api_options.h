/* The options that commands forward and that only the coordinator's handlers read. The others are
 * declared beside their readers, in record/, spec/, analysis/ and formats/. */
#pragma once

#include "base/option.h"

extern const Option DRAIN_OPTIONS[], TOKEN_CREATE_OPTIONS[], TOKEN_REVOKE_OPTIONS[],
    SPEC_BODY_OPTIONS[], FILE_OPTIONS[], SUBMIT_OPTIONS[], JOB_LIST_OPTIONS[], TASK_LIST_OPTIONS[],
    RETRY_OPTIONS[], SCHEDULE_OPTIONS[], RUN_LIST_OPTIONS[], RUN_CHOICE_OPTIONS[],
    EXCLUDE_OPTIONS[], LABEL_OPTIONS[], PRUNE_OPTIONS[], ALERT_LIST_OPTIONS[], ACK_OPTIONS[],
    RECEIVER_OPTIONS[], CHECK_AGAINST_OPTIONS[], IDEMPOTENCY_OPTIONS[];

#define IDEMPOTENCY_KEY "idempotency_key"
