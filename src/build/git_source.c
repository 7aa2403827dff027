#include "build/git_source.h"

#include "base/fs.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/tree.h"
#include "base/trust.h"
#include "recipe/cache_layout.h"
#include "recipe/resource.h"

#include <string.h>
#include <sys/time.h>

enum { COMMIT_LENGTH = 40, FETCH_ATTEMPTS = 3 };

struct git {
    const struct plan *plan;
    const char *repository; /* NULL: none, although a folder above may be one */
    const char *folder;     /* the work tree; may be NULL */
    const char *label;      /* for a progress line; may be NULL */
    struct strbuf *output;  /* may be NULL */
};

static bool show_progress(void *context)
{
    progress_update(context, 0);
    return true;
}

static bool run_git(struct git git, const char *const *words, struct error *err)
{
    const char *work = git.plan->work;
    auto_strlist struct strlist env = {0};
    strlist_push(&env, "GIT_TERMINAL_PROMPT=0", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR");
    strlist_addf(&env, "GIT_INDEX_FILE=%s/git-index", work);
    /* Inside some other repository, "git apply" would skip every file and report success. */
    strlist_addf(&env, "GIT_DIR=%s", git.repository ? git.repository : "/dev/null/none");
    if (git.plan->options->ca_cert)
        strlist_addf(&env, "GIT_SSL_CAINFO=%s/" TRUST_BUNDLE, work);

    /* The user's settings may route the request, but must not change the files or start anything that lingers. */
    auto_strlist struct strlist argv = {0};
    strlist_add(&argv, "git");
    for (const char *const *setting =
             WORDS("core.autocrlf=false", "core.eol=lf", "core.attributesFile=/dev/null", "core.hooksPath=/dev/null",
                   "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false", "apply.whitespace=nowarn",
                   "http.lowSpeedLimit=1000", "http.lowSpeedTime=120");
         *setting; setting++)
        strlist_push(&argv, "-c", *setting);
    strlist_add_array(&argv, words);

    auto_progress struct progress progress = {0};
    if (git.label)
        progress_start(&progress, git.label, 0, PROGRESS_ACTIONS);
    auto_process struct process process = {
        .argv = &argv, .env = &env, .folder = git.folder, .on_tick = show_progress, .context = &progress};
    if (!process_check(&process, err))
        return err->status == STATUS_HOST ? error_hint(err, "install git") : false;
    if (git.output)
        strbuf_add(git.output, strbuf_text(&process.out));
    return true;
}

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
    const char *url = json_text(plan->settings, "source.git");
    const char *name = json_text(plan->settings, "source.revision");
    if (is_commit(name)) {
        *commit = text_lower(xstrdup(name));
        return true;
    }
    if (plan->options->offline) {
        error_set(err, STATUS_NETWORK, "cannot tell offline which commit '%s' is", name);
        return error_hint(err, "name the commit by its 40 digits, or drop --offline");
    }
    auto_strbuf struct strbuf listing = {0};
    auto_free char *peeled = xformat("%s^{}", name);
    if (!run_git((struct git){plan, .output = &listing}, WORDS("ls-remote", "--", url, name, peeled), err))
        return unreachable(url, err);
    *commit = pick_ref(strbuf_text(&listing), name);
    if (*commit)
        return true;
    error_set(err, STATUS_USAGE, "'%s' has no tag or branch '%s'", url, name);
    return error_hint(err, "check the name; a commit needs all 40 digits");
}

static bool fetch(struct git git, const char *commit, struct error *err)
{
    const char *url = json_text(git.plan->settings, "source.git");
    if (git.plan->options->offline) {
        error_set(err, STATUS_NETWORK, "the cache lacks commit %s of '%s'", commit, url);
        return error_hint(err, PLAN_OFFLINE_HINT);
    }
    log_info("fetching commit %s of '%s'", commit, url);
    auto_free char *refspec = xformat("%s:refs/xlabuild/whole", commit);
    git.label = "fetching the source";
    for (int attempt = 1;; attempt++) {
        if (!tree_remove(git.repository, err) || !run_git(git, WORDS("init", "-q", "--bare", "--template="), err))
            return false;
        if (run_git(git, WORDS("fetch", "-q", "--depth=1", "--no-tags", "--", url, refspec), err))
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

bool git_source_checkout(const struct plan *plan, const char *commit, const char *to, struct error *err)
{
    auto_free char *repository = xformat("%s/" CACHE_GIT "/%s", plan->cache, commit);
    auto_free char *lock_path = xformat("%s/" CACHE_LOCKS "/git-%s", plan->cache, commit);
    auto_lock struct lock lock = LOCK_INIT;
    if (!lock_acquire(&lock, lock_path, LOCK_EXCLUSIVE, "fetching the same source", err) ||
        !fs_make_parent(repository, err))
        return false;
    struct git git = {plan, repository, to, "writing the source"};
    const char *const *checkout = WORDS("--work-tree=.", "read-tree", "--reset", "-u", "refs/xlabuild/whole");
    auto_error struct error cached = {0};
    utimes(repository, NULL);
    /* A repository that is missing, half fetched or damaged fails here, and is fetched afresh. */
    if (run_git(git, checkout, &cached))
        return true;
    if (cached.status != STATUS_FAILURE || strstr(cached.message, "No space left"))
        return error_move(err, &cached);
    return fetch((struct git){plan, repository}, commit, err) && run_git(git, checkout, err);
}

bool git_apply(const struct plan *plan, const char *patch, const char *folder, struct error *err)
{
    auto_free char *copy = path_join(plan->work, "patch");
    if (!resource_copy(patch, NULL, copy, err))
        return false;
    if (run_git((struct git){plan, .folder = folder}, WORDS("apply", "--", copy), err))
        return true;
    if (err->status == STATUS_FAILURE)
        error_status(err, STATUS_BUILD);
    error_context(err, "the patch '%s' does not apply", patch);
    return error_hint(err, "bring it up to date with this source, or take it out of the recipe");
}
