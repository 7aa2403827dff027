/*
 * The record of a slot's last good build, in its state.json.
 *
 * A record counts only while the archive has the recorded checksum, so no crash
 * can leave a false one.
 */
#pragma once

#include "base/sha256.h"
#include "recipe/plan.h"

#define SLOT_STATE "state.json"
#define SLOT_LOG "build.log"

struct slot_record {
    char fingerprint[SHA256_HEX_SIZE];
    char sha256[SHA256_HEX_SIZE];
    uint64_t size;
};

/*
 * True when the plan's archive is there, whole, and was built from these inputs.
 * If it was retired for a build that then failed, it is brought back.
 */
bool slot_is_current(const struct plan *plan, const char *fingerprint, struct slot_record *record);

bool slot_write(const struct plan *plan, const struct slot_record *record, struct error *err);

/* Moves an outdated archive to previous/ in the slot, so that it is neither lost nor taken for the new one. */
bool slot_retire(const struct plan *plan, struct error *err);

/* Where an archive waits for its audit, and stays if it fails. */
NEVER_NULL char *slot_unchecked_path(const struct plan *plan);
