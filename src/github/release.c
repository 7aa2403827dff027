#include "github/release.h"

#include "base/text.h"
#include "net/http_url.h"

void release_clear(struct release *release)
{
    json_decref(release->json);
    json_decref(release->twins);
    *release = (struct release){0};
}

bool release_read(json_t *value, struct release *release, struct error *err)
{
    release_clear(release);
    if (json_count(value, "id") <= 0 || !json_text(value, "tag_name") || !json_is_boolean(json_at(value, "draft")))
        return error_set(err, STATUS_NETWORK, "GitHub's reply does not describe a release");
    *release = (struct release){.id = json_count(value, "id"),
                                .json = json_incref(value),
                                .tag = json_text(value, "tag_name"),
                                .page = json_text_or(value, "html_url", ""),
                                .draft = json_is_true(json_at(value, "draft")),
                                .immutable = json_is_true(json_at(value, "immutable"))};
    return true;
}

static bool get(struct github *github, const char *url, enum github_404 on_404, struct release *release,
                struct error *err)
{
    release_clear(release);
    auto_github_call struct github_call call = {.doing = "look up the release", .request.url = url, .on_404 = on_404};
    return github_run(github, &call, err) && (github->last_status == 404 || release_read(call.value, release, err));
}

static bool get_by_id(struct github *github, json_int_t id, enum github_404 on_404, struct release *release,
                      struct error *err)
{
    auto_free char *url = github_url(github, "/releases/%" JSON_INTEGER_FORMAT, id);
    return get(github, url, on_404, release, err);
}

bool release_find_by_id(struct github *github, json_int_t id, struct release *release, struct error *err)
{
    return get_by_id(github, id, GITHUB_404_IS_ABSENT, release, err);
}

bool release_find_published(struct github *github, const char *tag, struct release *release, struct error *err)
{
    auto_free char *escaped = http_url_escape(tag);
    auto_free char *url = github_url(github, "/releases/tags/%s", escaped);
    return get(github, url, GITHUB_404_IS_ABSENT, release, err);
}

static bool comes_before(const json_t *one, const json_t *other)
{
    bool draft = json_is_true(json_at(one, "draft"));
    if (draft != json_is_true(json_at(other, "draft")))
        return !draft;
    return json_count(one, "id") < json_count(other, "id");
}

/* The releases of one tag, best first. Pages can overlap when the list grows while it is read. */
static json_t *rank_candidates(const json_t *all, const char *tag)
{
    json_t *ranked = json_array();
    json_each_item (candidate, all) {
        if (!text_equal(json_text(candidate, "tag_name"), tag))
            continue;
        size_t place = 0;
        while (place < json_array_size(ranked) && comes_before(json_array_get(ranked, place), candidate))
            place++;
        if (json_count(json_array_get(ranked, place), "id") != json_count(candidate, "id"))
            json_array_insert(ranked, place, candidate);
    }
    return ranked;
}

bool release_find(struct github *github, const char *tag, struct release *release, struct error *err)
{
    if (!release_find_published(github, tag, release, err))
        return false;
    if (release->id)
        return true;
    auto_free char *url = github_url(github, "/releases");
    auto_github_call struct github_call call = {.doing = "list the releases", .request.url = url};
    if (!github_list(github, &call, err))
        return false;
    /* The list can be stale, so only a release's own address says whether and how it exists. */
    json_auto_t *candidates = rank_candidates(call.value, tag);
    while (!release->id && json_array_size(candidates)) {
        if (!release_find_by_id(github, json_count(json_array_get(candidates, 0), "id"), release, err))
            return false;
        json_array_remove(candidates, 0);
    }
    release->twins = json_incref(candidates);
    return true;
}

static bool require_by_id(struct github *github, const struct release_choice *choice, struct release *release,
                          struct error *err)
{
    if (!get_by_id(github, choice->id, GITHUB_404_MAY_PASS, release, err)) {
        if (github->last_status == 404 && err->status == STATUS_NETWORK)
            replace_text(&err->hint, xformat("check the id %" JSON_INTEGER_FORMAT " and the name '%s'; only a token "
                                             "that may write sees drafts",
                                             choice->id, github->repository));
        return false;
    }
    /* A careless update by another tool leaves a draft with a made-up tag. */
    if (release->draft && text_starts(release->tag, "untagged-"))
        release->tag = choice->tag;
    if (!choice->tag_given || text_equal(release->tag, choice->tag))
        return true;
    error_set(err, STATUS_USAGE, "release %" JSON_INTEGER_FORMAT " has the tag '%s', not '%s'", release->id,
              release->tag, choice->tag);
    return error_hint(err, "give only one of --release-id and --tag");
}

bool release_require(struct github *github, const struct release_choice *choice, struct release *release,
                     struct error *err)
{
    if (choice->id)
        return require_by_id(github, choice, release, err);
    if (!release_find(github, choice->tag, release, err))
        return false;
    if (release->id)
        return true;
    error_set(err, STATUS_NETWORK, "'%s' has no release '%s'", github->repository, choice->tag);
    return error_hint(err, "'xlabuild release draft' makes one; only a GITHUB_TOKEN that may write sees drafts");
}
