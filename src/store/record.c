#include "store/record.h"

#include "base/fs.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/time.h>

enum { STATE_FORMAT = 1 };

/* From any slot, because those of a target's modes can share the archive's path. */
static bool bring_back(const struct slot *slot, const char *sha256)
{
    auto_free char *slots = path_dirname(slot->folder);
    auto_free char *pattern = xformat("*/" SLOT_PREVIOUS "/%s", path_basename(slot->archive));
    auto_strlist struct strlist retired = {0};
    fs_glob(slots, pattern, &retired);
    for (size_t i = 0; i < retired.count; i++)
        if (sha256_file_matches(retired.items[i], sha256))
            return rename(retired.items[i], slot->archive) == 0;
    return false;
}

bool slot_is_current(const struct slot *slot, const char *fingerprint, const char *uncovered,
                     struct slot_record *record)
{
    auto_free char *path = path_join(slot->folder, SLOT_STATE);
    json_auto_t *state = json_read_state(path);
    record->size = (uint64_t)json_count(state, "size");
    record->untested = json_is_true(json_at(state, "untested"));
    if (json_count(state, "format") != STATE_FORMAT || !text_equal(json_text(state, "fingerprint"), fingerprint) ||
        !sha256_parse(fingerprint, record->fingerprint) ||
        !sha256_parse(json_text_or(state, "sha256", ""), record->sha256))
        return false;
    uncovered = uncovered ? uncovered : json_text(state, "uncovered");
    if (uncovered)
        log_info("Bazel runs again, because the fingerprint cannot cover %s", uncovered);
    return !uncovered && (sha256_file_matches(slot->archive, record->sha256) || bring_back(slot, record->sha256));
}

bool slot_write(const struct slot *slot, const struct slot_record *record, const struct strlist *run_env,
                const char *uncovered, struct error *err)
{
    auto_free char *path = path_join(slot->folder, SLOT_STATE);
    json_auto_t *state =
        json_pack("{si ss ss ss sI so}", "format", STATE_FORMAT, "archive", path_basename(slot->archive), "fingerprint",
                  record->fingerprint, "sha256", record->sha256, "size", (json_int_t)record->size, "run_env",
                  json_from_list(run_env));
    if (uncovered)
        json_set_text(state, "uncovered", uncovered);
    if (record->untested)
        json_object_set_new(state, "untested", json_true());
    /* What `env` chooses a slot by. */
    json_set_text(state, "recipe", slot->key.recipe->name);
    json_set_text(state, "mode", slot->key.mode);
    json_set_text(state, "rocm_version", slot->key.rocm_version);
    json_auto_t *before = json_read_state(path);
    /* `env` goes by the record's time. Touching it spares an unchanged build the wait for the disk. */
    return (json_equal(before, state) && utimes(path, NULL) == 0) || json_write_file(path, state, err);
}

static bool move_aside(const struct slot *slot, const char *why, struct error *err)
{
    if (!fs_exists(slot->archive))
        return true;
    auto_free char *previous = xformat("%s/" SLOT_PREVIOUS "/%s", slot->folder, path_basename(slot->archive));
    log_info("%s; it moves to '%s'", why, previous);
    return fs_make_parent(previous, err) && fs_rename(slot->archive, previous, err);
}

bool slot_retire(const struct slot *slot, struct error *err)
{
    return move_aside(slot, "the archive is out of date", err);
}

void slot_retire_unjudged(const struct slot *slot)
{
    if (!slot->archive || !fs_exists(slot->archive))
        return;

    auto_lock_remove struct lock lock = LOCK_INIT;
    auto_error struct error failure = {0};
    bool taken = false;
    if (!lock_try(&lock, slot->lock, &taken, &failure) ||
        (taken &&
         !move_aside(slot, "the archive may be out of date, and comes back if a run finds it is not", &failure)))
        log_warn("'%s' may be out of date: %s", slot->archive, failure.message);
}
