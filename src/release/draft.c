#include "release/draft.h"

#include "base/log.h"
#include "base/signals.h"
#include "base/text.h"

/* How long the list of releases may lag, and how often to look, in retry delays: 3 minutes and 1 s by default. */
enum { DELAYS_OF_LAG = 720, DELAYS_PER_LOOK = 4 };

bool draft_discard(struct github *github, json_int_t id, const struct release *kept, struct error *err)
{
    /* What the list said of it may be stale. */
    auto_release struct release duplicate = {0};
    if (!release_find_by_id(github, id, &duplicate, err))
        return false;
    if (!duplicate.draft || !text_equal(duplicate.tag, kept->tag))
        return true;
    const char *notes = json_text_or(duplicate.json, "body", "");
    auto_free char *url = github_url(github, "/releases/%" JSON_INTEGER_FORMAT, id);
    auto_free char *assets_url = xformat("%s/assets", url);
    auto_github_call struct github_call assets = {
        .doing = "list a duplicate draft's assets", .request.url = assets_url, .on_404 = GITHUB_404_IS_ABSENT};
    if (!github_list(github, &assets, err))
        return false;
    if (!assets.value)
        return true;
    if (json_array_size(assets.value) || (*notes && !text_equal(notes, json_text(kept->json, "body")))) {
        log_warn("the draft %" JSON_INTEGER_FORMAT
                 " has the tag '%s' too, and is not empty; using %" JSON_INTEGER_FORMAT,
                 id, kept->tag, kept->id);
        return true;
    }
    auto_github_call struct github_call deletion = {.doing = "delete a duplicate draft",
                                                    .request = {.method = "DELETE", .url = url},
                                                    .on_404 = GITHUB_404_IS_ABSENT};
    return github_would(github, "delete the empty duplicate draft %" JSON_INTEGER_FORMAT, id) ||
           github_run(github, &deletion, err);
}

static json_t *describe_draft(const char *tag, const struct draft_details *details)
{
    json_t *body = json_pack("{sb sb}", "draft", true, "prerelease", details->prerelease);
    json_set_text(body, "tag_name", tag);
    json_set_text(body, "name", details->title ? details->title : tag);
    if (details->notes)
        json_set_text(body, "body", details->notes);
    if (details->commit)
        json_set_text(body, "target_commitish", details->commit);
    return body;
}

/* An attempt that seemed to fail may have made the draft, so each new one looks first. */
static bool create(struct github *github, const char *tag, const struct draft_details *details, struct release *made,
                   struct error *err)
{
    auto_free char *url = github_url(github, "/releases");
    json_auto_t *body = describe_draft(tag, details);
    auto_github_call struct github_call call = {
        .doing = "create the draft", .request = {.method = "POST", .url = url}, .json = body};
    while (!github_attempt(github, &call, err)) {
        if (!github_retry(github, &call, err) || !release_find(github, tag, made, err))
            return false;
        if (made->id)
            return true;
    }
    return release_read(call.value, made, err);
}

static void add_twin(struct release *release, const struct release *twin)
{
    if (!release->twins)
        release->twins = json_array();
    for (size_t i = 0; i < json_array_size(release->twins); i++)
        if (json_count(json_array_get(release->twins, i), "id") == twin->id)
            return;
    json_array_append(release->twins, twin->json);
}

/* Once the list shows our draft or an older one, it shows every draft that could beat ours. */
static bool settle(struct github *github, const struct release *made, struct release *release, struct error *err)
{
    double delay = http_retry_delay(&github->http.settings);
    double deadline = clock_seconds() + DELAYS_OF_LAG * delay;
    for (int looks = 1; release_find(github, made->tag, release, err); looks++) {
        if (release->id && release->id != made->id)
            add_twin(release, made);
        if (release->id && (release->id <= made->id || !release->draft))
            return true;
        if (clock_seconds() > deadline)
            return error_set(err, STATUS_NETWORK, "GitHub made the draft '%s', but does not list it", made->tag) ||
                   error_hint(err, "run the same command again, or add --release-id %" JSON_INTEGER_FORMAT, made->id);
        if (!signals_sleep(delay * (looks < DELAYS_PER_LOOK ? looks : DELAYS_PER_LOOK), err))
            return false;
    }
    return false;
}

bool draft_ensure(struct github *github, const struct release_choice *choice, const struct draft_details *details,
                  struct release *release, struct error *err)
{
    if (choice->id)
        return release_require(github, choice, release, err);
    if (!release_find(github, choice->tag, release, err))
        return false;
    if (!release->id && !github_would(github, "create the draft '%s' in '%s'", choice->tag, github->repository)) {
        auto_release struct release made = {0};
        if (!create(github, choice->tag, details, &made, err) || !settle(github, &made, release, err))
            return false;
        if (release->id == made.id)
            log_info("created the draft '%s' in '%s'", choice->tag, github->repository);
    }
    for (size_t i = 0; i < json_array_size(release->twins); i++)
        if (!draft_discard(github, json_count(json_array_get(release->twins, i), "id"), release, err))
            return false;
    return true;
}
