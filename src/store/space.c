#include "store/space.h"

#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "host/machine.h"

#include <string.h>

/* A program that finds the disk full often removes a little before it ends. */
#define AS_GOOD_AS_FULL MIB

static const char make_room[] =
    "free some space ('xlabuild cache prune --max-size SIZE'), or use another --cache-dir; finished work is kept";

bool space_check(const char *path, uint64_t min_free, struct error *err)
{
    uint64_t free_bytes = 0;
    if (!machine_free_disk(path, &free_bytes) || free_bytes >= min_free)
        return true;
    error_set(err, STATUS_HOST, "the disk of '%s' is nearly full: %s is free, and --min-free is %s", path,
              format_size(free_bytes).text, format_size(min_free).text);
    return error_hint(err, "%s", make_room);
}

/* As the end of an error, and not as words in a command or a source line that is quoted. */
bool space_line_reports_full_disk(const char *line)
{
    for (const char *const *text =
             WORDS("No space left on device", "no space left on device", "Disk quota exceeded", "disk quota exceeded");
         *text; text++) {
        const char *found = strstr(line, *text);
        if (found && found - line >= 2 && (found[-1] == '(' || strchr(":]", found[-2])) &&
            strchr(").", found[strlen(*text)]))
            return true;
    }
    return false;
}

bool space_check_after_failure(const struct slot *slot, const struct engine *engine, bool reported, struct error *err)
{
    auto_strlist struct strlist paths = {0};
    auto_strbuf struct strbuf others = {0};
    strlist_add(&paths, slot->cache);
    /* The user may have made these links, to other disks. */
    static const enum cache_part mounted[] = {CACHE_WORK, CACHE_TOOLCHAINS, CACHE_REPOSITORIES};
    for (size_t i = 0; i < COUNT_OF(mounted); i++)
        strlist_add_owned(&paths, path_join(slot->cache, cache_part_names[mounted[i]]));
    strlist_add(&paths, slot->folder);
    bool elsewhere = engine && (engine->in_vm || engine->remote);
    if (!elsewhere)
        strlist_add(&paths, engine && text_starts(engine->storage, "/") ? engine->storage : "/tmp");
    for (size_t i = 0; i < paths.count; i++) {
        uint64_t free_bytes = 0;
        if ((i && machine_same_disk(paths.items[i], slot->cache)) || !machine_free_disk(paths.items[i], &free_bytes))
            continue;
        if (free_bytes < AS_GOOD_AS_FULL)
            return error_set(err, STATUS_HOST, "the disk of '%s' is full: %s is free", paths.items[i],
                             format_size(free_bytes).text) ||
                   error_hint(err, "%s",
                              path_is_under(paths.items[i], slot->cache)
                                  ? make_room
                                  : "free some space there; finished work is kept");
        strbuf_addf(&others, "\n  %s is free for '%s'", format_size(free_bytes).text, paths.items[i]);
    }
    if (!reported)
        return true;
    if (elsewhere)
        strbuf_addf(&others, "\n  '%s system df' shows the engine's own disk", engine->program);
    error_set(err, STATUS_HOST, "a disk or a quota was full during the build; now%s", strbuf_text(&others));
    return error_hint(err, "%s", make_room);
}
