/*
 * Writing a build context into a folder of the user's.
 *
 * Each file gets a hidden sibling ".NAME.rendered" with its checksum. A later run
 * replaces a file that still has it, and keeps any other aside (base/keep.h).
 */
#pragma once

#include "plan/plan.h"

/* Refuses, with STATUS_USAGE, to replace a file that the plan reads. */
bool render_folder(const struct plan *plan, const char *folder, struct error *err);
