#include "release/converge.h"

#include "base/http_url.h"
#include "base/log.h"
#include "base/text.h"
#include "release/asset.h"

#include <string.h>

struct convergence {
    struct github *github;
    const struct release *release;
    struct content *content;
    bool clobber;
    bool may_have_stored; /* an upload under the final name ended without a clear answer */
    enum outcome outcome;
    /* The write in hand. Writes are not repeated blindly: the whole attempt is, on this call's count. */
    struct github_call write;
    json_t *assets;
};

static void convergence_clear(struct convergence *job)
{
    github_call_clear(&job->write);
    json_decref(job->assets);
}

static bool holds_content(struct convergence *job, struct asset *asset, bool *equal, struct error *err)
{
    *equal = false;
    if (!asset->finished || asset->size != job->content->file.size)
        return true;
    if (!asset_hash(job->github, asset, err) || !content_hash(job->content, err))
        return false;
    *equal = text_equal(asset->sha256, job->content->sha256);
    return true;
}

static bool find_upload_url(const struct convergence *job, const char *name, char **url, struct error *err)
{
    const char *template = json_text_or(job->release->json, "upload_url", "");
    auto_free char *base = xstrndup(template, strcspn(template, "{"));
    if (!github_owns(job->github, base)) {
        auto_free char *shown = http_url_redact(base);
        error_set(err, STATUS_NETWORK, "refusing to send the token to '%s', which is not on the API's host", shown);
        return error_hint(err, "give --api-url the host name under which the server knows itself");
    }
    auto_free char *escaped = http_url_escape(name);
    *url = xformat("%s?name=%s", base, escaped);
    return true;
}

/* Deletes what was stored unless it is right. */
static bool check_stored(struct convergence *job, const char *name, struct asset *stored, struct error *err)
{
    if (!stored->id)
        return github_doubt(&job->write, "the reply does not describe an asset", err);
    bool renamed = !text_equal(stored->name, name);
    bool equal = false;
    auto_error struct error changed = {0};
    bool hashed = content_hash(job->content, &changed);
    if (hashed && !renamed && !holds_content(job, stored, &equal, err))
        return false;
    if (equal)
        return true;
    if (!asset_delete(job->github, stored, err))
        return false;
    job->may_have_stored = false;
    if (!hashed)
        return error_move(err, &changed);
    if (!renamed)
        return github_doubt(&job->write, "GitHub stored other bytes than were sent", err);
    error_set(err, STATUS_NETWORK, "GitHub changed the name '%s' to '%s'", name, stored->name);
    return error_hint(err, "rename the file");
}

static bool send_content(struct convergence *job, const char *suffix, struct asset *stored, struct error *err)
{
    struct content *content = job->content;
    auto_free char *name = xformat("%s%s", content->name, suffix);
    auto_free char *url = NULL;
    if (!find_upload_url(job, name, &url, err))
        return false;
    job->write.json = NULL;
    job->write.request = (struct http_request){.method = "POST",
                                               .url = url,
                                               .body = content->text,
                                               .file = content->text ? NULL : &content->file,
                                               .label = "uploading"};
    bool sent = github_attempt(job->github, &job->write, err);
    job->may_have_stored |= !*suffix && job->github->last_status / 100 != 4;
    *stored = asset_read(job->write.value);
    return sent && check_stored(job, name, stored, err);
}

static bool give_final_name(struct convergence *job, const struct asset *spare, struct error *err)
{
    auto_free char *url = asset_url(job->github, spare);
    json_auto_t *body = json_pack("{ss}", "name", job->content->name);
    job->write.request = (struct http_request){.method = "PATCH", .url = url};
    job->write.json = body;
    if (!github_attempt(job->github, &job->write, err))
        return false;
    return text_equal(json_text(job->write.value, "name"), job->content->name) ||
           github_doubt(&job->write, "the replacement did not get its name", err);
}

/* A different asset is damage if the checksum beside it is ours, or if our own unanswered upload left it. */
static bool is_garbled(struct convergence *job, bool *garbled, struct error *err)
{
    enum claim claim = CLAIM_ABSENT;
    char claimed[SHA256_HEX_SIZE] = "";
    if (!asset_read_claim(job->github, job->assets, job->content->name, &claim, claimed, err) ||
        !content_hash(job->content, err))
        return false;
    *garbled = claim == CLAIM_FOUND ? text_equal(claimed, job->content->sha256) : job->may_have_stored;
    if (*garbled)
        log_info("'%s' is damaged in the release; sending it again", job->content->name);
    return true;
}

static bool put_in_place(struct convergence *job, const struct asset *current, struct asset *spare, struct error *err)
{
    struct github *github = job->github;
    bool spare_is_ready = false;
    if (!holds_content(job, spare, &spare_is_ready, err))
        return false;
    if (spare->id && !spare_is_ready && !asset_delete(github, spare, err))
        return false;
    if (current->finished && !spare_is_ready && !send_content(job, ASSET_SPARE_SUFFIX, spare, err))
        return false;
    if (current->id && !asset_delete(github, current, err))
        return false;
    struct asset stored;
    return current->finished || spare_is_ready ? give_final_name(job, spare, err) : send_content(job, "", &stored, err);
}

static bool check_mutable(const struct convergence *job, struct error *err)
{
    if (!job->release->immutable)
        return true;
    error_set(err, STATUS_NETWORK, "cannot %s: the release '%s' is immutable", job->write.doing, job->release->tag);
    return error_hint(err, "a published immutable release cannot be changed; release a new version");
}

static bool attempt(struct convergence *job, struct error *err)
{
    github_call_clear(&job->write);
    if (!asset_list(job->github, job->release, &job->assets, err))
        return false;
    struct asset current = asset_find(job->assets, job->content->name, "");
    struct asset spare = asset_find(job->assets, job->content->name, ASSET_SPARE_SUFFIX);
    bool equal = false;
    if (!holds_content(job, &current, &equal, err))
        return false;
    if (equal)
        return !spare.id || job->release->immutable || asset_delete(job->github, &spare, err);
    if (!check_mutable(job, err))
        return false;

    bool garbled = false;
    if (current.finished && !job->clobber && !is_garbled(job, &garbled, err))
        return false;
    if (current.finished && !job->clobber && !garbled) {
        job->outcome = OUTCOME_CONFLICT;
        return true;
    }
    if (job->outcome == OUTCOME_UNCHANGED)
        job->outcome = current.finished ? OUTCOME_REPLACED : OUTCOME_UPLOADED;
    return github_would(job->github, "%s '%s'", current.finished ? "replace" : "upload", job->content->name) ||
           put_in_place(job, &current, &spare, err);
}

bool converge_asset(struct github *github, const struct release *release, struct content *content, bool clobber,
                    enum outcome *outcome, struct error *err)
{
    auto_free char *doing = xformat("upload '%s'", content->name);
    CLEANUP(convergence_clear)
    struct convergence job = {.github = github,
                              .release = release,
                              .content = content,
                              .clobber = clobber,
                              .write = {.doing = doing, .on_404 = GITHUB_404_MAY_PASS}};
    while (!attempt(&job, err))
        if (!github_retry(github, &job.write, err))
            return false;
    *outcome = job.outcome;
    return content_hash(content, err);
}

bool converge_text(struct github *github, const struct release *release, const char *name, const char *text,
                   struct error *err)
{
    auto_content struct content content = CONTENT_INIT;
    content_set_text(&content, name, text);
    enum outcome outcome = OUTCOME_UNCHANGED;
    return converge_asset(github, release, &content, true, &outcome, err);
}
