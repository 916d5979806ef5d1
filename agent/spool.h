/* Reports on their way to the farm, oldest first. Each is a file that is on disk before it is sent
 * and is removed only after the coordinator's commit. */
#pragma once

#include "common/arena.h"
#include "proto/agent.pb-c.h"

typedef struct Spool Spool;

Spool *spool_open(const char *state_dir, GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

gboolean spool_add(Spool *spool, const Pb__Report *report, GError **error);

/* NULL if the spool is empty. Sets aside any file on the way that cannot be read. */
Pb__Report *spool_oldest(Spool *spool, Arena *arena);
void spool_remove_oldest(Spool *spool);
/* For a report that will never be accepted. It moves to the folder `rejected`, where it holds up
 * nothing and is still there for a person to look at. */
void spool_set_oldest_aside(Spool *spool, const char *reason);

gsize spool_length(const Spool *spool);
/* Adds the id of each attempt that has a report here. */
void spool_list_attempts(const Spool *spool, Arena *arena, Pb__Poll *poll);
