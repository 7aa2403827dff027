#include "store/slot.h"

#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>

/* The target, and whatever else would make two builds collide. */
static char *name_for(const struct slot_key *key)
{
    auto_strlist struct strlist parts = {0};
    if (!text_equal(key->recipe->name, RECIPE_DEFAULT))
        strlist_add(&parts, key->recipe->name);
    strlist_add(&parts, key->variant.target);
    if (key->rocm_version && text_only(key->rocm_version, TEXT_ALNUM "._"))
        strlist_add(&parts, key->rocm_version);
    if (key->foreign)
        strlist_add(&parts, key->variant.platform.arch);
    if (!text_equal(key->mode, "opt"))
        strlist_add(&parts, key->mode);
    return strlist_join(&parts, "-");
}

void slot_locate(const struct store *store, const struct slot_key *key, struct slot *slot)
{
    const char *version = key->recipe->version;
    bool shared = key->on_host && !store->output_dir;
    auto_free char *file = variant_archive_name(key->recipe, &key->variant);
    auto_free char *output = store_output(store);
    auto_free char *slots = shared ? store_shared(store, version, SHARED_SLOTS) : xstrdup(output);
    *slot = (struct slot){.key = *key, .name = name_for(key), .cache = store_cache(store)};
    slot->folder = path_join(slots, slot->name);
    auto_free char *archives =
        shared ? store_shared(store, version, SHARED_BUILD) : xformat("%s/" SLOT_ARCHIVES, slot->folder, version);
    slot->archive = path_join(archives, file);
    slot->unchecked = xformat("%s/unchecked/%s", slot->folder, file);
    /* In XLA_CACHE_DIR, every build of a target writes the same file. */
    slot->lock = xformat("%s/.%s.lock", slots, shared ? key->variant.target : slot->name);
    slot->work = cache_path(slot->cache, CACHE_WORK, "%s%s", slot->name, key->on_host ? ".host" : "");
    strlist_push(&slot->own_folders, slot->cache, output, slots, archives);
}

void slot_clear(struct slot *slot)
{
    char *texts[] = {slot->name, slot->folder, slot->archive, slot->unchecked, slot->lock, slot->cache, slot->work};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    strlist_clear(&slot->own_folders);
    *slot = (struct slot){0};
}

char *slot_file(const struct slot *slot, const char *name)
{
    return path_join(slot->folder, name);
}

char *slot_digests(const struct slot *slot, const char *of)
{
    return xformat("%s.%s-digests", slot->work, of);
}
