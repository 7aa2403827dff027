/*
 * The record of a slot's last good build, in its state.json.
 *
 * A record counts only while the archive has the recorded checksum, so no crash
 * can leave a false one.
 */
#pragma once

#include "base/sha256.h"
#include "store/slot.h"

#include <stdint.h>

struct slot_record {
    char fingerprint[SHA256_HEX_SIZE];
    char sha256[SHA256_HEX_SIZE];
    uint64_t size;
    bool untested; /* by --no-test */
};

/*
 * True when the slot's archive is there, whole, and was built from these inputs.
 * If it was retired for a build that then failed, it is brought back. It is never
 * current if this build or the recorded one has an `uncovered` input .
 */
bool slot_is_current(const struct slot *slot, const char *fingerprint, const char *uncovered,
                     struct slot_record *record);

bool slot_write(const struct slot *slot, const struct slot_record *record, const struct strlist *run_env,
                const char *uncovered, struct error *err);

/* Moves an outdated archive to previous/ in the slot, so that it is neither lost nor taken for the new one. */
bool slot_retire(const struct slot *slot, struct error *err);

/* The same for a run that failed before it knew its fingerprint, and holds no lock. One that another run is building
 * stays. */
void slot_retire_unjudged(const struct slot *slot);
