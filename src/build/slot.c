#include "build/slot.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"

enum { STATE_FORMAT = 1 };

bool slot_read(const struct plan *plan, struct slot_record *record)
{
    auto_free char *path = path_join(plan->slot_folder, SLOT_STATE);
    json_auto_t *state = json_read_state(path);
    auto_error struct error unread = {0};
    record->size = (uint64_t)json_count(state, "size");
    return json_count(state, "format") == STATE_FORMAT &&
           sha256_parse(json_text_or(state, "fingerprint", ""), record->fingerprint) &&
           sha256_file(plan->archive, record->sha256, &unread) &&
           text_equal(record->sha256, json_text(state, "sha256"));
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
    return json_write_file(path, state, err);
}

static char *path_in(const struct plan *plan, const char *folder)
{
    return xformat("%s/%s/%s", plan->slot_folder, folder, path_basename(plan->archive));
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
