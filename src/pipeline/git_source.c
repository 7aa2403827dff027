#include "pipeline/git_source.h"

#include "base/fs.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/tree.h"
#include "pipeline/git.h"
#include "pipeline/submodules.h"

#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { COMMIT_LENGTH = 40, FETCH_ATTEMPTS = 3 };

/* The source, or one of its submodules. */
struct checkout {
    const char *url;
    const char *commit;
    const char *to;
    bool foreign_address;
};

static bool unreachable(const char *url, struct error *err)
{
    if (err->status == STATUS_FAILURE)
        error_status(err, STATUS_NETWORK);
    error_context(err, "cannot fetch from '%s'", url);
    return error_hint(err, "check the address, the revision and the network, then run the same command again");
}

static bool is_commit(const char *revision)
{
    return strlen(revision) == COMMIT_LENGTH && text_only(revision, TEXT_DIGITS "abcdefABCDEF");
}

/* In git's own order: a tag's commit, a plain tag, a branch, a full ref. */
static char *pick_ref(const char *listing, const char *name)
{
    static const char *const forms[][2] = {
        {"refs/tags/", "^{}"}, {"refs/tags/", ""}, {"refs/heads/", ""}, {"", "^{}"}, {"", ""}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        auto_free char *line_end = xformat("\t%s%s%s\n", forms[i][0], name, forms[i][1]);
        const char *found = strstr(listing, line_end);
        if (found && found - listing >= COMMIT_LENGTH)
            return xstrndup(found - COMMIT_LENGTH, COMMIT_LENGTH);
    }
    return NULL;
}

bool git_source_resolve(const struct plan *plan, char **commit, struct error *err)
{
    const char *url = plan->spec.git;
    const char *name = plan->spec.revision;
    if (is_commit(name)) {
        *commit = text_lower(xstrdup(name));
        return true;
    }
    if (plan->options->offline)
        return error_set(err, STATUS_NETWORK, "cannot tell offline which commit '%s' is", name) ||
               error_hint(err, "name the commit by its 40 digits, or drop --offline");
    auto_strbuf struct strbuf listing = {0};
    auto_free char *peeled = xformat("%s^{}", name);
    if (!git_run((struct git){plan, .output = &listing}, WORDS("ls-remote", "--", url, name, peeled), err))
        return unreachable(url, err);
    *commit = pick_ref(strbuf_text(&listing), name);
    if (*commit)
        return true;
    error_set(err, STATUS_USAGE, "'%s' has no tag or branch '%s'", url, name);
    return error_hint(err, "check the name; a commit needs all 40 digits");
}

static bool fetch(struct git git, const char *url, const char *commit, struct error *err)
{
    if (git.plan->options->offline)
        return error_set(err, STATUS_NETWORK, "the cache lacks commit %s of '%s'", commit, url) ||
               error_hint(err, PLAN_OFFLINE_HINT);
    log_info("fetching commit %s of '%s'", commit, url);
    auto_free char *refspec = xformat("%s:refs/xlabuild/whole", commit);
    git.label = "fetching the source";
    for (int attempt = 1;; attempt++) {
        if (!tree_remove(git.repository, err) || !git_run(git, WORDS("init", "-q", "--bare", "--template="), err))
            return false;
        if (git_run(git, WORDS("fetch", "-q", "--depth=1", "--no-tags", "--", url, refspec), err))
            return true;
        bool broke_off = strstr(err->message, "RPC failed") || strstr(err->message, "early EOF") ||
                         strstr(err->message, "returned error: 5");
        if (!broke_off || attempt == FETCH_ATTEMPTS)
            break;
        log_warn("%s; trying again", err->message);
        if (!signals_sleep(attempt, err))
            break;
    }
    auto_error struct error ignored = {0};
    tree_remove(git.repository, &ignored);
    return unreachable(url, err);
}

/* Appends to `folders` git's list of the commit's folders and submodules. */
static bool write_files(const struct plan *plan, const struct checkout *wanted, struct strbuf *folders,
                        struct error *err)
{
    auto_free char *repository = cache_path(plan->slot.cache, CACHE_GIT, "%s", wanted->commit);
    auto_free char *lock_path = cache_path(plan->slot.cache, CACHE_LOCKS, "git-%s", wanted->commit);
    auto_free char *index = path_join(plan->slot.work, GIT_INDEX);
    auto_lock struct lock lock = LOCK_INIT;
    if (!lock_acquire(&lock, lock_path, LOCK_EXCLUSIVE, "fetching the same source", err) ||
        !fs_make_parent(repository, err))
        return false;
    struct git git = {plan, repository, wanted->to, "writing the source"};
    struct git fetching = {plan, repository, .foreign_address = wanted->foreign_address};
    const char *const *checkout = WORDS("--work-tree=.", "read-tree", "--reset", "-u", "refs/xlabuild/whole");
    auto_error struct error cached = {0};
    utimes(repository, NULL);
    unlink(index);
    /* A repository that is missing, half fetched or damaged fails here, and is fetched afresh. */
    if (!git_run(git, checkout, &cached)) {
        if (cached.status != STATUS_FAILURE || strstr(cached.message, "No space left"))
            return error_move(err, &cached);
        if (!fetch(fetching, wanted->url, wanted->commit, err) || !git_run(git, checkout, err))
            return false;
    }
    return git_run((struct git){plan, repository, .output = folders},
                   WORDS("ls-tree", "-r", "-d", "-z", "refs/xlabuild/whole"), err);
}

static bool is_local(const char *url)
{
    return text_starts(url, "file://") || url[strcspn(url, ":/")] != ':';
}

/* Where case is ignored, a link of the parent's can stand in the submodule's place. */
static bool check_place(const char *parent, const char *path, struct error *err)
{
    auto_free char *place = path_join(parent, path);
    auto_free char *real_parent = realpath(parent, NULL);
    auto_free char *real = realpath(place, NULL);
    return (real && real_parent && path_is_under(real, real_parent)) ||
           error_set(err, STATUS_USAGE, "its place is no folder of the source");
}

static bool check_out(const struct plan *plan, const struct checkout *wanted, struct strlist *missing,
                      struct error *err);

/* A build may well do without one, so only a failure on this machine is an error. */
static bool add_submodule(const struct plan *plan, const struct checkout *parent, const char *commit, const char *path,
                          struct strlist *missing, struct error *err)
{
    auto_free char *to = path_join(parent->to, path);
    auto_free char *url = NULL;
    auto_error struct error failure = {0};
    bool foreign = parent->foreign_address || !is_local(parent->url);
    if (check_place(parent->to, path, &failure) &&
        submodules_address(plan, parent->to, parent->url, path, &url, &failure) &&
        (!url || check_out(plan, &(struct checkout){url, commit, to, foreign}, missing, &failure)))
        return true;
    if (failure.status != STATUS_NETWORK && failure.status != STATUS_USAGE) {
        error_move(err, &failure);
        return error_context(err, "the submodule '%s'", path);
    }
    log_warn("the submodule '%s' stays empty: %s", path, failure.message);
    if (failure.status == STATUS_NETWORK)
        strlist_add(missing, path);
    return true;
}

static bool check_out(const struct plan *plan, const struct checkout *wanted, struct strlist *missing,
                      struct error *err)
{
    auto_strbuf struct strbuf folders = {0};
    if (!write_files(plan, wanted, &folders, err))
        return false;
    for (size_t at = 0; at < folders.length; at += strlen(folders.data + at) + 1) {
        const char *entry = text_after(folders.data + at, "160000 commit ");
        const char *tab = entry ? strchr(entry, '\t') : NULL;
        auto_free char *commit = tab ? xstrndup(entry, (size_t)(tab - entry)) : NULL;
        if (commit && !add_submodule(plan, wanted, commit, tab + 1, missing, err))
            return false;
    }
    return true;
}

bool git_source_checkout(const struct plan *plan, const char *commit, const char *to, struct strlist *missing,
                         struct error *err)
{
    return check_out(plan, &(struct checkout){plan->spec.git, commit, to}, missing, err);
}
