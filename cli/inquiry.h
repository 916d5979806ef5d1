/* Gets the replies of one route: from the farm or, for a command that was given files, from the
 * same analysis run on those. */
#pragma once

#include "base/json.h"
#include "cli/command.h"

#define CHECK_PATH "/api/v1/check"
#define TUNE_PATH "/api/v1/tune"

typedef struct Inquiry Inquiry;

Inquiry *inquiry_open(const Invocation *invocation, const char *path, GError **error);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)

json_t *inquiry_ask(Inquiry *inquiry, const Arguments *arguments, GError **error);

/* Opens one, and asks it once with the forwarded options. */
json_t *inquire(const Invocation *invocation, const char *path, GError **error);
