#pragma once

#include "coordinator/routes/routes.h"

/* The call's filters, as filter_to_sql() writes them. */
char *argument_filter(const Call *call, GError **error);
