/* A limit on the rate of requests from each sender. Any thread may use it. */
#pragma once

#include <glib.h>

/* A sender that has been quiet may use this many seconds' worth at once. */
enum { LIMITER_BURST_S = 5 };

typedef struct Limiter Limiter;

Limiter *limiter_new(double per_second);
void limiter_free(Limiter *limiter);

/* FALSE if the sender has to wait. A request is let through, whatever it costs, unless the ones
 * before it have used up the allowance. */
gboolean limiter_take(Limiter *limiter, const char *sender, double cost, gint64 now_us);
/* Whether anything was taken for this sender lately. */
gboolean limiter_knows(Limiter *limiter, const char *sender);
