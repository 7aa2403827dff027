#include "pipeline/image.h"

#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/tree.h"
#include "engine/container.h"
#include "plan/dockerfile.h"
#include "store/space.h"

/* The client reads the context, and Docker's snap may read little but its own folder. */
static char *context_path(const struct plan *plan, const struct engine *engine)
{
    if (!engine_confinement(engine, plan->slot.work))
        return path_join(plan->slot.work, "image");
    auto_free char *path = xformat("~/snap/docker/common/%s", path_basename(plan->image));
    auto_free char *plain = text_replace(path, ":", "-");
    return path_absolute(plain);
}

void image_command(const struct plan *plan, const struct engine *engine, struct strlist *argv)
{
    auto_free char *context = context_path(plan, engine);
    image_build_command(engine, plan->image, &plan->builder, plan->options->network, context, argv);
}

static bool build_image(struct build *build, struct error *err)
{
    const struct plan *plan = build->plan;
    if (plan->options->offline)
        return error_set(err, STATUS_NETWORK, "the engine lacks the image '%s'", plan->image) ||
               error_hint(err, PLAN_OFFLINE_HINT);
    auto_free char *context = context_path(plan, &build->engine);
    if (!dockerfile_write_context(plan, context, err))
        return false;
    log_info("building the image '%s'", plan->image);
    auto_strlist struct strlist argv = {0};
    image_command(plan, &build->engine, &argv);
    auto_free char *shown = shell_join(&argv);
    uint64_t offset = build_log_offset(build);
    log_command(shown);

    auto_watch struct watch watch = {0};
    watch_start(&watch, plan, build->deadline, "image");
    auto_process struct process process = {
        .argv = &argv, .on_line = watch_line, .on_tick = watch_tick, .context = &watch};
    bool ran = process_run(&process, err);
    auto_error struct error stays = {0};
    if (!path_is_under(context, plan->slot.work))
        tree_remove(context, &stays);
    if (!ran)
        return false;
    if (process.stopped)
        return error_move(err, &watch.reason);
    if (process.status == 0)
        return true;
    if (!space_check_after_failure(&plan->slot, &build->engine, watch.disk_reported_full, err))
        return error_context(err, "the image did not build");
    return build_fail(build, offset, "the image did not build", NULL, err);
}

bool image_ensure(struct build *build, struct error *err)
{
    const struct plan *plan = build->plan;
    char **id = &build->runner.image_id;
    if ((*id = image_id(&build->engine, plan->image)))
        return true;
    /* Targets can share an image, and whoever waited finds it built. */
    auto_free char *lock_path = cache_path(plan->slot.cache, CACHE_LOCKS, "%s", path_basename(plan->image));
    auto_lock struct lock lock = LOCK_INIT;
    if (!lock_acquire(&lock, lock_path, LOCK_EXCLUSIVE, "building the same image", err))
        return false;
    if ((*id = image_id(&build->engine, plan->image)))
        return true;
    if (!build_image(build, err))
        return false;
    if ((*id = image_id(&build->engine, plan->image)))
        return true;
    error_set(err, STATUS_HOST, "'%s' built the image '%s' but does not have it", build->engine.program, plan->image);
    return error_hint(err, "a Buildx builder may keep its images to itself: %s",
                      env_text("BUILDX_BUILDER") ? "unset BUILDX_BUILDER" : "run 'docker buildx use default'");
}
