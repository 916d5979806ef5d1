/* What the files of the doctor need of each other. */
#pragma once

#include "agent/options.h"

typedef enum {
    TOPIC_DRIVER,
    TOPIC_TOOLKIT,
    TOPIC_DEVICES,
    TOPIC_NVML,
    TOPIC_COORDINATOR,
    TOPIC_TOKEN,
    TOPIC_SPOOL,
    TOPIC_COUNT,
} Topic;

typedef enum { GRADE_OK, GRADE_SKIPPED, GRADE_WARNING, GRADE_FAULT } Grade;

typedef struct Findings Findings;

/* `mend` is NULL where there is nothing to do. */
void findings_add(Findings *findings, Topic topic, Grade grade, const char *mend,
                  const char *format, ...) G_GNUC_PRINTF(5, 6);

/* `folder` is the agent's own, or NULL if the settings name none. */
void check_devices(Findings *findings, const Options *options, const char *folder);
void check_farm(Findings *findings, const Options *options, const char *folder);
void check_storage(Findings *findings, const Options *options, const char *folder);
