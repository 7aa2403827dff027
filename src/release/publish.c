#include "release/publish.h"

#include "base/log.h"
#include "base/text.h"
#include "release/converge.h"

static bool leave_out_gaps(struct github *github, const struct release *release, const struct inventory *inventory,
                           struct error *err)
{
    for (size_t i = 0; i < inventory->count; i++) {
        const struct inventory_item *item = &inventory->items[i];
        if (item->verdict != VERDICT_OK)
            log_warn("'%s': %s", item->name, verdict_name(item->verdict));
        if (item->verdict == VERDICT_UNFINISHED && !release->immutable && !asset_delete(github, &item->asset, err))
            return false;
    }
    return true;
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
    auto_inventory struct inventory inventory = {0};
    if (!inventory_take(&inventory, github, release, recipe, true, err))
        return false;
    if (!inventory_check(&inventory, options->allow_partial ? VERDICTS_OF_PARTIAL_RELEASE : 0, err))
        return error_hint(err, "upload those with 'xlabuild release upload', or publish anyway with --allow-partial");
    if (!inventory_checksums(&inventory, checksums, err) || !leave_out_gaps(github, release, &inventory, err))
        return false;

    auto_strbuf struct strbuf text = {0};
    checksum_list_format(checksums, &text);
    if (!converge_text(github, release, CHECKSUM_LIST_NAME, text.data, err))
        return false;
    if (!release->draft) {
        log_info("'%s' is published already", release->tag);
        return true;
    }
    return github_would(github, "publish '%s' in '%s'", release->tag, github->repository) ||
           make_public(github, release, options->latest, err);
}
