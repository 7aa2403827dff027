#include "store/volume.h"

#include "base/json.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/container.h"

#define NOTE "volume.json"

bool volume_note(const char *output, const char *program, const char *volume, struct error *err)
{
    auto_free char *path = path_join(output, NOTE);
    json_auto_t *note = json_pack("{ss ss}", "engine", program, "volume", volume);
    return json_write_file(path, note, err);
}

void volume_remove_noted(const char *output)
{
    auto_free char *path = path_join(output, NOTE);
    json_auto_t *note = json_read_state(path);
    const char *program = json_text(note, "engine");
    const char *volume = json_text(note, "volume");
    /* Outside a VM, a build can write in this folder. */
    if (!volume || !text_starts(volume, "xlabuild-") || !text_among(program, engine_names))
        return;
    auto_error struct error refusal = {0};
    if (container_remove_volume(program, volume, &refusal))
        log_info("removed the volume '%s'", volume);
    else
        log_warn("an output tree is left in a volume: %s\nrun '%s volume rm %s' when the engine answers",
                 refusal.message, program, volume);
}
