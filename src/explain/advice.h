/* What a kind's rule says beyond its patterns. */
#pragma once

#include "explain/rules.h"

/* In both, "{}" stands for the pattern's capture. */
NEVER_NULL char *advice_summary(const struct failure_kind *kind);
NEVER_NULL char *advice_fix(const struct rules *rules, const struct failure_kind *kind, sign_set signs);

/* Whether a warning of the kind `cause` explains a later error of the kind `symptom`. */
bool advice_explains(const struct failure_kind *cause, const struct failure_kind *symptom);
