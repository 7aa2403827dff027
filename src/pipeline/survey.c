#include "pipeline/survey.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "pipeline/compile.h"
#include "pipeline/lost_labels.h"
#include "pipeline/patch.h"
#include "pipeline/workspace.h"
#include "plan/local.h"

#include <string.h>

#define SURVEY_LOG "bump.log"

static bool check_revision(const struct plan *plan, const char *revision, struct error *err)
{
    if (!plan->spec.git)
        return error_set(err, STATUS_USAGE, "the source is a folder, which has no revisions") ||
               error_hint(err, "check it as it is with 'xlabuild docker --analyze-only'");
    return (text_only(revision, TEXT_ALNUM "_./+-") && strchr(TEXT_ALNUM "_", revision[0])) ||
           error_set(err, STATUS_USAGE, "'%.80s' is not a commit, tag or branch", revision);
}

/* The first line of .bazelversion that is a plain version, or NULL. */
static char *wanted_bazel(const char *workspace)
{
    auto_free char *path = path_join(workspace, ".bazelversion");
    auto_free char *text = fs_is_file(path) ? fs_read_line(path) : NULL;
    auto_strlist struct strlist lines = strlist_pieces(text ? text : "", "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        auto_free char *line = text_trimmed(lines.items[i]);
        if (text_only(line, TEXT_ALNUM ".-") && strchr(TEXT_DIGITS, line[0]) && !text_ends(line, ".x"))
            return steal(line);
    }
    log_info("this revision names no exact Bazel version in .bazelversion, so the recipe's stays");
    return NULL;
}

/* Each goes on top of those before it that applied. Those are appended to `applied`. */
static bool try_patches(const struct plan *plan, const struct strlist *patches, const char *repository,
                        const char *folder, struct strlist *applied, json_t *report, struct error *err)
{
    for_each (patch, *patches) {
        auto_error struct error refusal = {0};
        if (patch_apply(plan, *patch, folder, &refusal))
            strlist_add(applied, *patch);
        else if (refusal.status != STATUS_BUILD)
            return error_move(err, &refusal);
        json_array_append_new(json_at(report, "patches"),
                              json_pack("{ss ss? so}", "patch", *patch, "repository", repository, "error",
                                        json_from_text(refusal.message)));
    }
    return true;
}

/* Needs git alone. */
static bool survey_source(const struct plan *plan, struct strlist *applied, json_t *report, struct error *err)
{
    auto_build struct build build = BUILD_INIT;
    auto_free char *workspace = workspace_path(plan);
    auto_strlist struct strlist missing = {0};
    if (!build_open(&build, plan, 0, err) || !workspace_reset(plan, err) ||
        !workspace_add_source(plan, build.commit, &build.inputs, &missing, err))
        return false;
    auto_free char *bazel = wanted_bazel(workspace);
    json_set_text(report, "commit", build.commit);
    json_set_text(report, "bazel", bazel ? bazel : json_text(report, "previous_bazel"));
    json_object_set_new(report, "patches", json_array());
    return try_patches(plan, &plan->spec.patches, NULL, workspace, applied, report, err);
}

static bool survey_with_bazel(const struct plan *plan, json_t *report, struct error *err)
{
    auto_build struct build build = BUILD_INIT;
    json_auto_t *lost = json_array();
    if (!build_open(&build, plan, 0, err) || !build_begin(&build, SURVEY_LOG, err) || !build_prepare(&build, err) ||
        !lost_labels_find(&build, lost, err))
        return false;
    json_object_set(report, "lost_labels", lost);
    for_each (entry, plan->spec.repositories) {
        auto_free char *copy = NULL;
        auto_strlist struct strlist applied = {0};
        if (!compile_copy_repository(&build, entry->repository, &copy, err) ||
            !try_patches(plan, &entry->patches, entry->repository, copy, &applied, report, err))
            return false;
    }
    return true;
}

bool survey_revision(struct recipe *recipe, const struct build_options *options, const struct variant *variant,
                     const char *revision, json_t *report, struct error *err)
{
    /* Under another name it has a slot of its own, so it neither waits for a build nor disturbs its output tree. */
    auto_free char *name = xformat("%s-bump", recipe->name);
    struct recipe renamed = *recipe;
    renamed.name = name;
    auto_plan struct plan plan = {0};
    if (!plan_locally(&renamed, options, variant, &plan, err) || !check_revision(&plan, revision, err))
        return false;
    json_set_text(report, "previous_commit", json_text(recipe->json, "source.revision"));
    json_set_text(report, "previous_bazel", plan.spec.bazel.version);
    plan.spec.revision = revision;
    auto_strlist struct strlist applied = {0};
    if (!survey_source(&plan, &applied, report, err))
        return false;

    /* Another Bazel means another plan. */
    plan_clear(&plan);
    if (json_text(recipe->json, "bazel.version"))
        json_set_text(json_at(recipe->json, "bazel"), "version", json_text(report, "bazel"));
    if (!plan_locally(&renamed, options, variant, &plan, err))
        return false;
    plan.spec.revision = json_text(report, "commit");
    plan.spec.downloads.count = 0;
    strlist_clear(&plan.spec.patches);
    strlist_add_list(&plan.spec.patches, &applied);
    return survey_with_bazel(&plan, report, err);
}
