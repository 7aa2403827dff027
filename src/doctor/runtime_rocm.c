/* The run-time checks of a ROCm target. */
#include "audit/packages.h"
#include "base/text.h"
#include "doctor/runtime.h"
#include "host/system_path.h"
#include "plan/rocm_cards.h"
#include "recipe/rocm_sonames.h"

#include <fnmatch.h>

static void check_override(const struct rocm_cards *cards, const struct runtime_host *host, struct checks *checks)
{
    auto_strlist struct strlist lines = {0};
    rocm_cards_environment(cards, &lines);
    const char *wanted = NULL;
    for_each (line, lines)
        wanted = text_after(*line, ROCM_OVERRIDE "=") ?: wanted;
    if (host->exporting || (!wanted && !host->gfx_override) || text_equal(wanted, host->gfx_override))
        return;
    checks_add(checks, "override", CHECK_WARNING,
               xformat(ROCM_OVERRIDE " is %s, and should be %s", host->gfx_override ?: "unset", wanted ?: "unset"),
               xstrdup("evaluate the lines that 'xlabuild setup' or 'xlabuild env' prints"));
}

static void check_cards(const struct subject *subject, const struct rocm_cards *cards, const struct runtime_host *host,
                        struct checks *checks)
{
    const char *built = subject_variable(subject, "gfx");
    auto_free char *targets = rocm_cards_targets(cards);
    auto_free char *lacking = rocm_cards_lacking(cards, true);
    auto_free char *unusable = rocm_cards_lacking(cards, false);
    if (!cards->count) {
        checks_add(checks, "gpu", CHECK_PROBLEM, xstrdup("the amdgpu driver shows no GPU"),
                   xstrdup("load it with 'sudo modprobe amdgpu', or choose the target cpu"));
    } else if (*lacking) {
        checks->rebuild |= !*targets;
        checks_add(checks, "gpu", *targets ? CHECK_WARNING : CHECK_PROBLEM,
                   xformat("it has no code for %s, only for %s", lacking, built),
                   xstrdup("build with --gfx native on this machine; 'xlabuild setup' does so"));
    } else if (!*targets) {
        checks_add(checks, "gpu", CHECK_PROBLEM, xformat("this recipe does not support %s", unusable),
                   xstrdup("choose the target cpu, or a newer recipe"));
    } else {
        checks_add(checks, "gpu", CHECK_OK, xformat("it has the code that this machine runs: %s", targets), NULL);
    }
    if (*targets)
        check_override(cards, host, checks);
}

static bool has_library(const struct rocm_install *install, const char *pattern)
{
    for_each (soname, install->sonames)
        if (fnmatch(pattern, *soname, 0) == 0)
            return true;
    return false;
}

static void check_install(const struct subject *subject, const struct rocm_install *install, struct checks *checks)
{
    const json_t *rules = json_at(subject->settings, "rocm");
    const char *version = subject_variable(subject, "rocm_version");
    auto_free char *why = NULL;
    auto_strlist struct strlist missing = {0};
    for_each (library, subject->needs.libraries)
        for_each (file, library->files)
            if (!has_library(install, *file))
                strlist_add(&missing, *file);
    auto_free char *names = strlist_join(&missing, ", ");
    auto_free char *here =
        xformat("ROCm %s%sin '%s'", install->version ?: "", install->version ? " " : "", install->root);
    if (version &&
        (rocm_sonames_compare(rules, version, install, &why) == ROCM_DIFFERS || !rocm_loads(rules, version, install))) {
        checks->rebuild = true;
        checks_add(
            checks, "ROCm", CHECK_PROBLEM,
            xformat("it is for ROCm %s, and will not load with the %s%s%s", version, here, why ? ": " : "", why ?: ""),
            xformat("build on this machine, as 'xlabuild setup' does, or install ROCm %s", version));
    } else if (missing.count) {
        checks_add(checks, "ROCm", CHECK_PROBLEM, xformat("the %s lacks %s", here, names),
                   packages_advice(&missing, NULL));
    } else {
        checks_add(checks, "ROCm", CHECK_OK, steal(here), NULL);
    }
}

static void check_kernels(const struct rocm_cards *cards, const struct rocm_install *install, struct checks *checks)
{
    for_each (card, *cards) {
        if (!card->target || !install->kernels.count || strlist_has(&install->kernels, card->target))
            continue;
        checks_add(checks, "rocBLAS", CHECK_PROBLEM,
                   xformat("the rocBLAS in '%s' has no kernels for %s", install->root, card->target),
                   xstrdup("install a ROCm that supports the card; building XLA again does not help"));
        return;
    }
}

void runtime_check_rocm(const struct subject *subject, struct runtime_host *host, struct checks *checks)
{
    const struct host_facts *facts = runtime_host_amd(host);
    auto_free struct rocm_cards *cards = xcalloc(1, sizeof *cards);
    rocm_cards_match(json_at(subject->settings, "rocm.cards"), subject_variable(subject, "gfx"), facts, cards);
    check_cards(subject, cards, host, checks);
    if (cards->count)
        runtime_check_devices(subject, checks);
    if (!facts->rocm.root) {
        auto_free char *advice = packages_advice_for("rocm", NULL);
        checks_add(checks, "ROCm", CHECK_PROBLEM, xstrdup("there is no ROCm in ROCM_PATH, /opt/rocm or /usr"),
                   xformat("%s; or set ROCM_PATH to where it is", advice));
        return;
    }
    check_install(subject, &facts->rocm, checks);
    check_kernels(cards, &facts->rocm, checks);
    auto_free char *root = system_path(facts->rocm.root);
    for_each (file, subject->needs.files) {
        char *found = runtime_find_file(file, root);
        /* Only a warning, because distributions have more layouts than a recipe can list. */
        if (found)
            checks_add(checks, file->name, CHECK_OK, found, NULL);
        else
            checks_add(checks, file->name, CHECK_WARNING,
                       xformat("there is no %s under '%s'", file->paths.items[0], facts->rocm.root),
                       packages_advice_for(file->name, NULL));
    }
}
