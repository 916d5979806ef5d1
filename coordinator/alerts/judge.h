/* A thread that judges the cards with new results, and keeps the alerts true to what is wrong. Of
 * several coordinators, the one that holds a lock does it. */
#pragma once

#include <glib.h>

typedef struct Judge Judge;

Judge *judge_start(const char *database_url, int lease_s);
void judge_stop(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_stop)
