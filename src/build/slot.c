#include "build/slot.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/time.h>

enum { STATE_FORMAT = 1 };

static char *path_in(const struct plan *plan, const char *folder)
{
    return xformat("%s/%s/%s", plan->slot_folder, folder, path_basename(plan->archive));
}

bool slot_is_current(const struct plan *plan, const char *fingerprint, struct slot_record *record)
{
    auto_free char *path = path_join(plan->slot_folder, SLOT_STATE);
    json_auto_t *state = json_read_state(path);
    record->size = (uint64_t)json_count(state, "size");
    if (json_count(state, "format") != STATE_FORMAT || !text_equal(json_text(state, "fingerprint"), fingerprint) ||
        !sha256_parse(fingerprint, record->fingerprint) ||
        !sha256_parse(json_text_or(state, "sha256", ""), record->sha256))
        return false;
    if (sha256_file_matches(plan->archive, record->sha256))
        return true;
    auto_free char *previous = path_in(plan, "previous");
    return sha256_file_matches(previous, record->sha256) && rename(previous, plan->archive) == 0;
}

bool slot_write(const struct plan *plan, const struct slot_record *record, struct error *err)
{
    auto_free char *path = path_join(plan->slot_folder, SLOT_STATE);
    json_auto_t *state =
        json_pack("{si ss ss ss sI so}", "format", STATE_FORMAT, "archive", path_basename(plan->archive), "fingerprint",
                  record->fingerprint, "sha256", record->sha256, "size", (json_int_t)record->size, "run_env",
                  json_from_list(&plan->run_env));
    /* What `env` chooses a slot by. */
    json_set_text(state, "recipe", plan->recipe->name);
    json_set_text(state, "mode", plan->mode);
    json_set_text(state, "rocm_version", json_text(plan->settings, "variables.rocm_version"));
    json_auto_t *before = json_read_state(path);
    /* `env` goes by the record's time. Touching it spares an unchanged build the wait for the disk. */
    return (json_equal(before, state) && utimes(path, NULL) == 0) || json_write_file(path, state, err);
}

bool slot_retire(const struct plan *plan, struct error *err)
{
    if (!fs_exists(plan->archive))
        return true;
    auto_free char *previous = path_in(plan, "previous");
    log_info("the archive is out of date; it moves to '%s'", previous);
    return fs_make_parent(previous, err) && fs_rename(plan->archive, previous, err);
}

char *slot_unchecked_path(const struct plan *plan)
{
    return path_in(plan, "unchecked");
}
