/* Rows of the `measurements` view, as `results` and `run` show them. */
#pragma once

#include "cli/output/listing.h"

extern const Layout FIGURES_LAYOUT;
