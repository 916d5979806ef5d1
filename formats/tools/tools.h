/* Readers of other tools' files. Each names its benchmarks after its tool, so that their figures
 * are never pooled with gpufarm's own. */
#pragma once

#include "formats/tools/findings.h"

gboolean nvbench_read(const json_t *document, Findings *findings, GError **error);
/* `report` is what the document holds under "nvbandwidth". */
gboolean nvbandwidth_read(const json_t *report, Findings *findings, GError **error);
gboolean gpu_benches_read(const char *text, Findings *findings, GError **error);
