#include "base/log.h"
#include "base/signals.h"
#include "cli/build_command.h"
#include "cli/config.h"
#include "cli/output.h"
#include "cli/use_command.h"
#include "recipe/mix_project.h"
#include "store/built.h"

struct doctor_args {
    struct build_options build;
    bool runtime;
    const char *archive;
    const char *compiler;
};

static void examine(const struct plan *plan, struct checks *checks)
{
    auto_engine struct engine engine = {0};
    auto_error struct error silent = {0};
    bool found = !plan->options->on_host && doctor_find_engine(plan->options->engine, &engine, &silent);
    if (found)
        checks_add(checks, "engine", CHECK_OK, engine_describe(&engine), NULL);
    else if (silent.message)
        checks_add_error(checks, "engine", &silent);
    doctor_cheap_checks(plan, found ? &engine : NULL, checks);
    if (found)
        doctor_check_mounts(plan, &engine, checks);
    doctor_check_gpus(plan, checks);
}

/* `stopped` is what a problem would stop. */
static bool report(const struct variant *variant, const struct checks *checks, bool as_json, const char *stopped,
                   struct error *err)
{
    if (!signals_check(err))
        return false;
    size_t problems = checks_problems(checks);
    json_auto_t *result = json_pack("{ss ss sb so}", "target", variant->target, "platform", variant->platform.name,
                                    "ready", !problems, "checks", use_checks_json(checks));
    if (as_json)
        output_json(result);
    else
        use_print_checks(checks);
    return !problems ||
           error_set(err, STATUS_HOST, "%zu problem%s would stop %s", problems, problems == 1 ? "" : "s", stopped);
}

static bool for_build(const struct invocation *call, struct build_options *options, struct error *err)
{
    auto_recipe struct recipe recipe = {0};
    auto_plan struct plan plan = {0};
    auto_checks struct checks checks = {0};
    if (!plan_for_call(call, options, &recipe, &plan, err))
        return false;
    examine(&plan, &checks);
    auto_free char *stopped = xformat("the build of '%s'", plan.slot.name);
    return report(&plan.variant, &checks, options->json, stopped, err);
}

static bool names_gpu_option(const struct gpu_options *gpu)
{
    return gpu->gfx || gpu->rocm_version || gpu->cuda_version || gpu->cudnn_version || gpu->cuda_caps;
}

/* What a build with these options would give. Where this machine rules one out, the checks will say why. */
static bool imagine(const struct recipe *recipe, const struct variant *variant, const struct build_options *options,
                    struct runtime_host *host, struct subject *subject, struct error *err)
{
    json_auto_t *settings = variant_settings(recipe, variant);
    auto_strlist struct strlist unused = {0};
    auto_error struct error refusal = {0};
    if (!gpu_options_check_used(json_at(settings, "variables"), &options->gpu_typed, err))
        return false;
    if (options->gpu.cuda_caps)
        gpu_nvidia_capabilities(&host->facts.nvidia, &host->facts.nvidia_error);
    enum log_level level = log_set_level(LOG_QUIET);
    bool applied = gpu_settings_apply(settings, &options->gpu, runtime_host_amd(host), &unused, &refusal);
    log_set_level(level);
    if (!applied && names_gpu_option(&options->gpu))
        return error_move(err, &refusal);
    json_auto_t *info = json_pack("{sO*}", "variables", json_at(settings, "variables"));
    return subject_make(subject, recipe, variant, NULL, info, err);
}

/* The archive that is named, or that EXLA would take, or the last build, or else what a build would give. */
static bool choose_subject(const struct invocation *call, struct recipe *recipe, struct runtime_host *host,
                           struct subject *subject, struct error *err)
{
    const struct doctor_args *args = call->args;
    const struct build_options *options = &args->build;
    const char *operand = optional_operand(call);
    bool imagined = names_gpu_option(&options->gpu_typed);
    const char *path = args->archive ?: operand || imagined ? NULL : config_variable("XLA_ARCHIVE_PATH");
    if (path)
        return subject_identify(subject, recipe, options->recipe, operand, path, err);
    struct variant variant;
    if (!use_variant(recipe, operand, host, &variant, err))
        return false;
    struct built_query query = {recipe,      &variant, options->mode ?: "opt", NULL, &runtime_host_amd(host)->rocm,
                                &call->store};
    auto_built_archive struct built_archive built = {0};
    auto_error struct error none = {0};
    if (!imagined && built_find(&query, &built, &none))
        return subject_read(subject, recipe, &variant, built.path, err);
    return imagine(recipe, &variant, options, host, subject, err);
}

static bool for_runtime(const struct invocation *call, struct doctor_args *args, struct error *err)
{
    auto_recipe struct recipe recipe = {0};
    auto_runtime_host struct runtime_host host = use_host(args->compiler);
    auto_subject struct subject subject = {0};
    auto_checks struct checks checks = {0};
    auto_error struct error no_project = {0};
    complete_options(call, &args->build);
    auto_free char *by_project = NULL;
    mix_project_choose(args->build.recipe, &by_project, &no_project);
    if (!recipe_load(by_project ?: args->build.recipe, &recipe, err) ||
        !choose_subject(call, &recipe, &host, &subject, err))
        return false;
    if (subject.path)
        log_info("checking this machine against '%s'", subject.path);
    else
        log_info("checking this machine against '%s' of the recipe %s; --archive names an archive",
                 subject.variant.target, recipe.name);
    runtime_check(&subject, &host, &checks);
    auto_free char *stopped = xformat("'%s' from running here", subject.variant.target);
    return runtime_check_loading(&subject, &checks, err) &&
           report(&subject.variant, &checks, args->build.json, stopped, err);
}

static bool run(const struct invocation *call, struct error *err)
{
    struct doctor_args *args = call->args;
    return args->runtime || args->archive ? for_runtime(call, args, err) : for_build(call, &args->build, err);
}

static const struct option_spec options[] = {
    OPTION(.name = "host", .help = "Check for 'xlabuild build', without a container",
           BIND(struct build_options, on_host)),
    OPTION(.name = "runtime", .help = "Check that this machine can use the target, instead of building it",
           BIND(struct doctor_args, runtime)),
    OPTION(.name = "archive", .value = "FILE",
           .help = "The same for this archive (default: XLA_ARCHIVE_PATH, else the last build)",
           BIND(struct doctor_args, archive)),
    COMPILER_OPTION(struct doctor_args),
    JSON_OPTION(struct build_options),
    {0},
};

const struct command doctor_command = {
    .name = "doctor",
    .section = "Diagnose",
    .operands = "[TARGET]",
    .summary = "Check that this machine can finish a build, or run its result",
    .description =
        "Checks the engine, its mounts, emulation, memory, disks, programs and GPUs, and gives the fix for each "
        "problem. It exits 3 if one would stop the build. Pass the options that the build will have.\n\nWith --runtime "
        "it checks what using an archive takes: the C++ compiler, the processor, the GPU, its driver and its "
        "libraries.",
    .examples = WORDS("xlabuild doctor rocm", "xlabuild doctor cpu --host --json",
                      "xlabuild doctor --runtime  # will EXLA work here?"),
    .most_operands = 1,
    .groups = GROUPS(CONTAINER_GROUPS, {.options = options}),
    .args_size = sizeof(struct doctor_args),
    .defaults = &(const struct doctor_args){.build = {BUILD_DEFAULTS}, .compiler = DEFAULT_COMPILER},
    .run = run,
};
