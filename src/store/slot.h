/*
 * The record of a slot's last good build, in its state.json.
 *
 * A record counts only while the archive has the recorded checksum, so no crash
 * can leave a false one.
 */
#pragma once

#include "base/sha256.h"
#include "plan/plan.h"

#define SLOT_STATE "state.json"
#define SLOT_LOG "build.log"

struct slot_record {
    char fingerprint[SHA256_HEX_SIZE];
    char sha256[SHA256_HEX_SIZE];
    uint64_t size;
    bool untested; /* by --no-test */
};

/*
 * True when the plan's archive is there, whole, and was built from these inputs.
 * If it was retired for a build that then failed, it is brought back. It is never
 * current if this build or the recorded one has an `uncovered` input (outside.h).
 */
bool slot_is_current(const struct plan *plan, const char *fingerprint, const char *uncovered,
                     struct slot_record *record);

bool slot_write(const struct plan *plan, const struct slot_record *record, const char *uncovered, struct error *err);

/* Moves an outdated archive to previous/ in the slot, so that it is neither lost nor taken for the new one. */
bool slot_retire(const struct plan *plan, struct error *err);

/*
 * The same for a run that failed before it knew its fingerprint, and holds no lock. The plan may be one
 * that failed. A preview, an analysis and an archive that another run is building are left alone.
 */
void slot_retire_unjudged(const struct plan *plan);

/* The lock of whoever may move or replace the plan's archive. */
NEVER_NULL char *slot_lock_path(const struct plan *plan);

/* Where an archive waits for its audit, and stays if it fails. */
NEVER_NULL char *slot_unchecked_path(const struct plan *plan);
