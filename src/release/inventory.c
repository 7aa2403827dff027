#include "release/inventory.h"

#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "recipe/variant.h"

void inventory_clear(struct inventory *inventory)
{
    for (size_t i = 0; i < inventory->count; i++) {
        free(inventory->items[i].name);
        free(inventory->items[i].variant);
    }
    free(inventory->items);
    json_decref(inventory->assets);
    *inventory = (struct inventory){0};
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_OK] = "ok",
        [VERDICT_MISSING] = "missing",
        [VERDICT_UNFINISHED] = "unfinished",
        [VERDICT_NO_CHECKSUM] = "no checksum",
        [VERDICT_MISMATCH] = "checksum mismatch",
        [VERDICT_MISLISTED] = "checksum mismatch",
    };
    return names[verdict];
}

/* Takes over `name` and `variant`. */
static void add_item(struct inventory *inventory, char *name, char *variant)
{
    inventory->items = xgrow(inventory->items, &inventory->capacity, inventory->count + 1, sizeof *inventory->items);
    inventory->items[inventory->count++] =
        (struct inventory_item){.name = name, .variant = variant, .asset = asset_find(inventory->assets, name, "")};
}

static bool has_item(const struct inventory *inventory, const char *name)
{
    for (size_t i = 0; i < inventory->count; i++)
        if (text_equal(inventory->items[i].name, name))
            return true;
    return false;
}

static bool list_items(struct inventory *inventory, const struct recipe *recipe, struct error *err)
{
    auto_free struct released_variant *released = NULL;
    size_t count = 0;
    if (!variant_list_released(recipe, &released, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        add_item(inventory, variant_archive_name(recipe, &released[i].variant), variant_name(&released[i].variant));
    for (size_t i = 0; i < json_array_size(inventory->assets); i++) {
        struct asset asset = asset_read(json_array_get(inventory->assets, i));
        auto_free char *final_name = asset_final_name(asset.name);
        bool is_list = text_equal(final_name ? final_name : asset.name, CHECKSUM_LIST_NAME);
        bool is_sidecar = asset.finished && text_ends(asset.name, CHECKSUM_SIDECAR_SUFFIX);
        if (!is_list && !is_sidecar && !has_item(inventory, asset.name))
            add_item(inventory, xstrdup(asset.name), NULL);
    }
    return true;
}

static bool judge(struct inventory_item *item, const json_t *assets, struct github *github, bool draft, bool hash_all,
                  struct error *err)
{
    struct asset *asset = &item->asset;
    auto_free char *final_name = asset_final_name(item->name);
    if (!asset->finished || final_name) {
        item->verdict = asset->id ? VERDICT_UNFINISHED : VERDICT_MISSING;
        return true;
    }
    enum claim claim = CLAIM_ABSENT;
    if (!asset_read_claim(github, assets, item->name, &claim, item->claimed, err) ||
        (hash_all && !asset_hash(github, asset, err)))
        return false;
    if (claim == CLAIM_ABSENT)
        item->verdict = item->variant && draft ? VERDICT_NO_CHECKSUM : VERDICT_OK;
    else if (claim == CLAIM_DAMAGED || (*asset->sha256 && !text_equal(asset->sha256, item->claimed)))
        item->verdict = VERDICT_MISMATCH;
    return true;
}

bool inventory_take(struct inventory *inventory, struct github *github, const struct release *release,
                    const struct recipe *recipe, bool hash_all, struct error *err)
{
    if (json_array_size(release->twins))
        log_warn("%zu drafts have the tag '%s'; using the oldest, or choose one with --release-id",
                 json_array_size(release->twins) + release->draft, release->tag);
    if (!asset_list(github, release, &inventory->assets, err) || !list_items(inventory, recipe, err))
        return false;
    for (size_t i = 0; i < inventory->count; i++)
        if (!judge(&inventory->items[i], inventory->assets, github, release->draft, hash_all, err))
            return false;
    return true;
}

static bool compare_item(struct inventory_item *item, const struct checksum_list *list, struct github *github,
                         struct error *err)
{
    if (item->verdict != VERDICT_OK && item->verdict != VERDICT_NO_CHECKSUM)
        return true;
    const char *listed = checksum_list_find(list, item->name);
    if (!listed) {
        log_warn("%s lacks '%s'; 'xlabuild release publish' adds it", CHECKSUM_LIST_NAME, item->name);
        return true;
    }
    if (!*item->claimed && !asset_hash(github, &item->asset, err))
        return false;
    if (!text_equal(listed, *item->claimed ? item->claimed : item->asset.sha256))
        item->verdict = VERDICT_MISLISTED;
    return true;
}

bool inventory_compare_list(struct inventory *inventory, struct github *github, struct error *err)
{
    struct asset file = asset_find(inventory->assets, CHECKSUM_LIST_NAME, "");
    if (!file.finished)
        return true;
    auto_checksum_list struct checksum_list list = {0};
    if (!asset_read_checksums(github, &file, &list, err)) {
        if (err->status != STATUS_CHECK)
            return false;
        log_warn("%s", err->message);
        error_clear(err);
        add_item(inventory, xstrdup(CHECKSUM_LIST_NAME), NULL);
        inventory->items[inventory->count - 1].verdict = VERDICT_MISLISTED;
        return true;
    }
    for (size_t i = 0; i < inventory->count; i++)
        if (!compare_item(&inventory->items[i], &list, github, err))
            return false;
    for (size_t i = 0; i < list.count; i++) {
        const char *name = path_basename(list.entries[i].name);
        if (*name && !asset_find(inventory->assets, name, "").id)
            log_warn("%s lists '%s', which the release lacks", CHECKSUM_LIST_NAME, name);
    }
    return true;
}

bool inventory_check(const struct inventory *inventory, unsigned tolerated, struct error *err)
{
    auto_strbuf struct strbuf faults = {0};
    bool damaged = false;
    bool mislisted = false;
    for_each (item, *inventory) {
        if (item->verdict == VERDICT_OK || (tolerated & VERDICT_BIT(item->verdict)))
            continue;
        damaged |= item->verdict == VERDICT_MISMATCH;
        mislisted |= item->verdict == VERDICT_MISLISTED;
        strbuf_addf(&faults, "\n  %s: %s%s", item->name, verdict_name(item->verdict),
                    item->verdict == VERDICT_MISLISTED ? " in " CHECKSUM_LIST_NAME : "");
    }
    if (!faults.length)
        return true;
    if (!damaged && !mislisted)
        return error_set(err, STATUS_FAILURE, "the release is incomplete:%s", faults.data);
    error_set(err, STATUS_CHECK, "the release is damaged:%s", faults.data);
    if (!damaged)
        return error_hint(err,
                          "if the files are the right ones, 'xlabuild release publish' writes %s again, and "
                          "publishes a draft",
                          CHECKSUM_LIST_NAME);
    return error_hint(err, "send those files again with 'xlabuild release upload --clobber FILE...'");
}

bool inventory_checksums(const struct inventory *inventory, struct checksum_list *list, struct error *err)
{
    for_each (item, *inventory)
        if (item->verdict == VERDICT_OK || item->verdict == VERDICT_NO_CHECKSUM)
            checksum_list_add(list, item->name, item->asset.sha256);
    checksum_list_sort(list);
    if (list->count)
        return true;
    error_set(err, STATUS_FAILURE, "the release is empty");
    return error_hint(err, "add files with 'xlabuild release upload'");
}
