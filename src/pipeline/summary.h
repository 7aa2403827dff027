/* What a finished build has to say. */
#pragma once

#include "pipeline/pipeline.h"

/* A few lines on stderr, and under GitHub Actions the step's summary. */
void summary_show(const struct plan *plan, const struct build_report *report);

/* The caller releases it. */
NEVER_NULL json_t *summary_json(const struct plan *plan, const struct build_report *report);
