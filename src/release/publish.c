#include "release/publish.h"

#include "base/log.h"
#include "base/text.h"
#include "release/converge.h"
#include "release/swap.h"

/* Undoes each replacement that stopped half way, so that the release has what it had before. */
static bool undo_swaps(struct github *github, const struct release *release, struct error *err)
{
    json_auto_t *assets = NULL;
    if (!asset_list(github, release, &assets, err))
        return false;
    for (size_t i = 0; i < json_array_size(assets); i++) {
        struct asset asset = asset_read(json_array_get(assets, i));
        auto_free char *name = asset_final_name(asset.name);
        if (asset.finished && text_ends(asset.name, ASSET_ASIDE_SUFFIX) && !asset_find(assets, name, "").id &&
            !swap_back(github, &asset, name, err))
            return false;
    }
    return true;
}

static bool leave_out_gaps(struct github *github, const struct release *release, const struct inventory *inventory,
                           struct error *err)
{
    for_each (item, *inventory) {
        auto_free char *name = asset_final_name(item->name);
        if (name && item->asset.finished && !asset_find(inventory->assets, name, "").finished) {
            log_warn("keeping '%s', because nothing whole is named '%s'; upload that file again", item->name, name);
            continue;
        }
        if (item->verdict != VERDICT_OK)
            log_warn("'%s': %s", item->name, verdict_name(item->verdict));
        if (item->verdict == VERDICT_UNFINISHED && !release->immutable && !asset_delete(github, &item->asset, err))
            return false;
    }
    return true;
}

static bool write_list(struct github *github, const struct release *release, const struct checksum_list *checksums,
                       struct error *err)
{
    auto_strbuf struct strbuf text = {0};
    checksum_list_format(checksums, &text);
    struct destination to = {.github = github, .release = release};
    bool written = asset_list(github, release, &to.assets, err) &&
                   converge_text(&to, CHECKSUM_LIST_NAME, text.data, &(struct converged){0}, err);
    json_decref(to.assets);
    return written;
}

/* The tag goes with every update, because GitHub can take it from a draft if it does not. */
static bool make_public(struct github *github, struct release *release, const char *latest, struct error *err)
{
    auto_free char *tag = xstrdup(release->tag);
    auto_free char *url = github_url(github, "/releases/%" JSON_INTEGER_FORMAT, release->id);
    json_auto_t *body = json_pack("{sb}", "draft", false);
    json_set_text(body, "tag_name", tag);
    if (!json_is_true(json_at(release->json, "prerelease")))
        json_set_text(body, "make_latest", latest);
    auto_github_call struct github_call call = {
        .doing = "publish the release", .request = {.method = "PATCH", .url = url}, .json = body};
    if (!github_run(github, &call, err) || !release_read(call.value, release, err))
        return false;
    if (release->draft || !text_equal(release->tag, tag))
        return error_set(err, STATUS_NETWORK, "GitHub did not publish '%s': it has a %s with the tag '%s'", tag,
                         release->draft ? "draft" : "release", release->tag);
    log_info("published '%s' in '%s'", tag, github->repository);
    return true;
}

bool publish_release(struct github *github, struct release *release, const struct recipe *recipe,
                     const struct publish_options *options, struct checksum_list *checksums, struct error *err)
{
    if (options->allow_partial && !release->immutable && !undo_swaps(github, release, err))
        return false;
    auto_inventory struct inventory inventory = {0};
    if (!inventory_take(&inventory, github, release, recipe, true, err))
        return false;
    if (!inventory_check(&inventory, options->allow_partial ? VERDICTS_OF_PARTIAL_RELEASE : 0, err))
        return error_hint(err, "upload those with 'xlabuild release upload', or publish anyway with --allow-partial");
    if (!inventory_checksums(&inventory, checksums, err) || !leave_out_gaps(github, release, &inventory, err) ||
        !write_list(github, release, checksums, err))
        return false;
    if (!release->draft) {
        log_info("'%s' is published already", release->tag);
        return true;
    }
    return github_would(github, "publish '%s' in '%s'", release->tag, github->repository) ||
           make_public(github, release, options->latest, err);
}
