/* Is an archive what its name says, and will it load? */
#pragma once

#include "audit/contents.h"
#include "audit/findings.h"

/* Start from {0}. */
struct audit_report {
    struct contents contents;
    struct findings findings;
};

/* `path` is any form of contents.h. A bad archive, even a damaged one, yields findings. This fails only when the audit
 * cannot be made. */
bool audit_archive(const char *path, const struct audit_policy *policy, struct audit_report *report, struct error *err);

void audit_report_clear(struct audit_report *report);
#define auto_audit_report CLEANUP(audit_report_clear)

/* The newest version such as "2.34" that a library needs of a family such as "GLIBC", or NULL. */
const char *newest_version_needed(const struct library_facts *facts, const char *family);
