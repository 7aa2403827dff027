#include "release/swap.h"

#include "base/log.h"
#include "base/text.h"

/* Returns whether the name is in use now. A 422 means that the spare has it, although its reply was lost. */
static bool undo(struct github *github, const struct asset *holder, const char *name)
{
    int status = github->last_status;
    auto_error struct error ignored = {0};
    auto_github_call struct github_call call = {.doing = "undo a rename"};
    bool in_use = asset_rename(github, &call, holder, name, &ignored) || github->last_status == 422;
    github->last_status = status;
    return in_use;
}

bool swap_in(struct github *github, struct github_call *call, const char *name, const struct asset *holder,
             const struct asset *spare, bool *vacant, struct error *err)
{
    if (!github_pause(github, err))
        return false;
    auto_free char *aside = xformat("%s%s", name, ASSET_ASIDE_SUFFIX);
    github->http.finishing = true;
    bool is_free = !text_equal(holder->name, name) || asset_rename(github, call, holder, aside, err);
    bool untouched = !holder->id || (!is_free && github->last_status / 100 == 4);
    bool swapped = is_free && asset_rename(github, call, spare, name, err);
    *vacant = !swapped && !untouched && !undo(github, holder, name);
    github->http.finishing = false;
    return swapped;
}

bool swap_back(struct github *github, const struct asset *aside, const char *name, struct error *err)
{
    if (github_would(github, "rename '%s' to '%s'", aside->name, name))
        return true;
    auto_free char *doing = xformat("rename '%s' to '%s'", aside->name, name);
    auto_github_call struct github_call call = {.doing = doing, .on_404 = GITHUB_404_MAY_PASS};
    while (!asset_rename(github, &call, aside, name, err))
        if (!github_retry(github, &call, err))
            return false;
    log_info("gave '%s' back the name that an unfinished replacement took from it", name);
    return true;
}
