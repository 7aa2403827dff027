#include "release/converge.h"

#include "base/log.h"
#include "base/text.h"
#include "net/http_url.h"
#include "release/swap.h"

#include <string.h>

struct convergence {
    struct github *github;
    struct destination *to;
    struct content *content;
    bool clobber;
    bool may_have_stored; /* an upload under the final name ended without a clear answer */
    bool vacant;          /* a failed swap may have left nothing under the name */
    struct converged result;
    /* The write in hand. Writes are not repeated blindly: the whole attempt is, on this call's count. */
    struct github_call write;
};

/* What the release has under the name, and under its two suffixes. */
struct copies {
    struct asset current;
    struct asset spare;
    struct asset aside;
};

static void convergence_clear(struct convergence *job)
{
    github_call_clear(&job->write);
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
    const char *template = json_text_or(job->to->release->json, "upload_url", "");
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

/* A different asset is damage if the checksum beside it is ours, or if our own unanswered upload left it. */
static bool is_garbled(struct convergence *job, bool *garbled, struct error *err)
{
    enum claim claim = CLAIM_ABSENT;
    char claimed[SHA256_HEX_SIZE] = "";
    if (!asset_read_claim(job->github, job->to->assets, job->content->name, &claim, claimed, err) ||
        !content_hash(job->content, err))
        return false;
    *garbled = claim == CLAIM_FOUND ? text_equal(claimed, job->content->sha256) : job->may_have_stored;
    if (*garbled)
        log_info("'%s' is damaged in the release; sending it again", job->content->name);
    return true;
}

/* Deletes the asset if there is one, and forgets it. */
static bool drop(struct convergence *job, struct asset *asset, struct error *err)
{
    if (asset->id && !asset_delete(job->github, asset, err))
        return false;
    *asset = (struct asset){.name = ""};
    return true;
}

static bool drop_leftovers(struct convergence *job, struct copies *copies, struct error *err)
{
    return job->to->release->immutable || (drop(job, &copies->spare, err) && drop(job, &copies->aside, err));
}

static bool send_first_copy(struct convergence *job, struct copies *copies, struct error *err)
{
    if (!send_content(job, "", &copies->current, err))
        return false;
    job->result.id = copies->current.id;
    return drop_leftovers(job, copies, err);
}

static bool put_in_place(struct convergence *job, struct copies *copies, bool spare_is_ready, struct error *err)
{
    bool replacing = copies->current.finished;
    if (!drop(job, replacing ? &copies->aside : &copies->current, err))
        return false;
    if (!spare_is_ready && !replacing)
        return send_first_copy(job, copies, err);
    if (!spare_is_ready &&
        (!drop(job, &copies->spare, err) || !send_content(job, ASSET_SPARE_SUFFIX, &copies->spare, err)))
        return false;
    struct asset *old = replacing ? &copies->current : &copies->aside;
    job->result.id = copies->spare.id;
    if (!swap_in(job->github, &job->write, job->content->name, old, &copies->spare, &job->vacant, err))
        return false;
    auto_free char *aside = xformat("%s%s", job->content->name, ASSET_ASIDE_SUFFIX);
    return drop(job, &(struct asset){.id = old->id, .name = aside}, err);
}

/* Undoes half of somebody else's swap, so that what it set aside is not replaced without --clobber. */
static bool take_back(struct convergence *job, struct copies *copies, struct error *err)
{
    if (!drop(job, &copies->current, err) || !swap_back(job->github, &copies->aside, job->content->name, err))
        return false;
    copies->current = copies->aside;
    copies->current.name = job->content->name;
    copies->aside = (struct asset){.name = ""};
    return true;
}

static bool check_mutable(const struct convergence *job, struct error *err)
{
    if (!job->to->release->immutable)
        return true;
    error_set(err, STATUS_NETWORK, "cannot %s: the release '%s' is immutable", job->write.doing, job->to->release->tag);
    return error_hint(err, "a published immutable release cannot be changed; release a new version");
}

static struct copies find_copies(const struct convergence *job)
{
    const json_t *assets = job->to->assets;
    const char *name = job->content->name;
    return (struct copies){asset_find(assets, name, ""), asset_find(assets, name, ASSET_SPARE_SUFFIX),
                           asset_find(assets, name, ASSET_ASIDE_SUFFIX)};
}

/* What an earlier listing shows as left over may be the finished work of another job by now. */
static bool look(struct convergence *job, bool afresh, struct copies *copies, struct error *err)
{
    *copies = find_copies(job);
    bool settled = !copies->spare.id && !copies->aside.id && (!copies->current.id || copies->current.finished);
    if ((afresh || !settled) && !asset_list(job->github, job->to->release, &job->to->assets, err))
        return false;
    *copies = find_copies(job);
    job->vacant &= !copies->current.finished;
    return true;
}

static bool change(struct convergence *job, struct copies *copies, bool spare_is_ready, struct error *err)
{
    bool replacing = copies->current.finished;
    bool garbled = false;
    if (!check_mutable(job, err) || (replacing && !job->clobber && !is_garbled(job, &garbled, err)))
        return false;
    if (replacing && !job->clobber && !garbled) {
        job->result = (struct converged){.outcome = ASSET_CONFLICT};
        return true;
    }
    if (job->result.outcome == ASSET_UNCHANGED)
        job->result.outcome = replacing || copies->aside.finished ? ASSET_REPLACED : ASSET_UPLOADED;
    return github_would(job->github, "%s '%s'", replacing ? "replace" : "upload", job->content->name) ||
           put_in_place(job, copies, spare_is_ready, err);
}

static bool attempt(struct convergence *job, bool afresh, struct error *err)
{
    github_call_clear(&job->write);
    struct copies copies;
    bool spare_is_ready = false;
    if (!look(job, afresh, &copies, err) || !holds_content(job, &copies.spare, &spare_is_ready, err))
        return false;
    bool half_swapped = copies.aside.finished && !copies.current.finished;
    if (half_swapped && !spare_is_ready && !(check_mutable(job, err) && take_back(job, &copies, err)))
        return false;
    bool equal = false;
    if (!holds_content(job, &copies.current, &equal, err))
        return false;
    if (!equal)
        return change(job, &copies, spare_is_ready, err);
    job->result.id = copies.current.id;
    return drop_leftovers(job, &copies, err);
}

bool converge_asset(struct destination *to, struct content *content, bool clobber, struct converged *result,
                    struct error *err)
{
    auto_free char *doing = xformat("upload '%s'", content->name);
    CLEANUP(convergence_clear)
    struct convergence job = {.github = to->github,
                              .to = to,
                              .content = content,
                              .clobber = clobber,
                              .write = {.doing = doing, .on_404 = GITHUB_404_MAY_PASS}};
    for (bool afresh = false; !attempt(&job, afresh, err); afresh = true) {
        if (github_retry(to->github, &job.write, err))
            continue;
        if (job.vacant)
            log_warn("the old '%s' may be left as '%s%s'; the same command finishes replacing it", content->name,
                     content->name, ASSET_ASIDE_SUFFIX);
        return false;
    }
    *result = job.result;
    return content_hash(content, err);
}

bool converge_text(struct destination *to, const char *name, const char *text, struct converged *result,
                   struct error *err)
{
    auto_content struct content content = CONTENT_INIT;
    content_set_text(&content, name, text);
    return converge_asset(to, &content, true, result, err);
}
