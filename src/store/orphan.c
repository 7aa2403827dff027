#include "store/orphan.h"

#include "base/fs.h"
#include "base/json.h"
#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "engine/container.h"
#include "store/places.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define NOTE_SUFFIX ".running"

static char *note_path(const char *work)
{
    return xformat("%s" NOTE_SUFFIX, work);
}

bool orphan_note(const char *work, const char *program, const char *container, struct error *err)
{
    auto_free char *path = note_path(work);
    json_auto_t *note = json_pack("{ss* ss*}", "engine", program, "container", container);
    auto_free char *text = json_pretty(note);
    return fs_write(path, text, strlen(text), 0644, err);
}

void orphan_forget(const char *work)
{
    auto_free char *path = note_path(work);
    unlink(path);
}

/* Process ids are reused, so this also asks whether the process runs a script of this folder. */
static bool runs_step(const char *pid, const char *work)
{
    auto_free char *command = process_output(WORDS("ps", "-ww", "-o", "args=", "-p", pid));
    auto_free char *script = xformat("/%s/step-", path_basename(work));
    return command && strstr(command, script);
}

static void stop_on_host(const char *work)
{
    auto_free char *pid_file = path_join(work, "pid");
    auto_free char *pid = fs_read_line(pid_file);
    uint64_t number = 0;
    if (!pid || !parse_count(pid, &number) || number < 2 || !runs_step(pid, work))
        return;
    log_info("stopping the build that a killed run left behind (process %s)", pid);
    kill((pid_t)number, SIGTERM);
    for (int tries = 0; tries < 600 && runs_step(pid, work); tries++)
        usleep(100 * 1000);
}

/* All of these can hold a password. */
static void remove_private_files(const char *work)
{
    auto_strlist struct strlist paths = {0};
    for (const char *const *pattern = WORDS(WORK_CREDENTIALS, WORK_EVENTS, "step-*.sh"); *pattern; pattern++)
        fs_glob(work, *pattern, &paths);
    for (size_t i = 0; i < paths.count; i++)
        unlink(paths.items[i]);
}

void orphan_stop(const char *work)
{
    auto_free char *path = note_path(work);
    json_auto_t *note = json_read_state(path);
    const char *program = json_text(note, "engine");
    const char *container = json_text(note, "container");
    if (note && !container)
        stop_on_host(work);
    else if (container && text_starts(container, "xlabuild-") && text_among(program, engine_names) &&
             container_remove(program, container))
        log_info("stopped the container '%s', which a killed run left behind", container);
    remove_private_files(work);
    unlink(path);
}

void orphan_stop_all(const char *cache)
{
    auto_free char *folder = path_join(cache, cache_part_names[CACHE_WORK]);
    auto_strlist struct strlist notes = {0};
    fs_glob(folder, "*" NOTE_SUFFIX, &notes);
    for_each (note, notes) {
        (*note)[strlen(*note) - strlen(NOTE_SUFFIX)] = '\0';
        orphan_stop(*note);
    }
}
