/* One archive's part of `audit --json`. */
#pragma once

#include "audit/audit.h"

json_t *audit_json(const char *path, const struct audit_policy *policy, const struct audit_report *report, bool passed);
