#include "audit/audit.h"
#include "audit/origin.h"
#include "base/actions.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/commands/audit_json.h"
#include "cli/output.h"
#include "host/system.h"
#include "recipe/audit_policy.h"
#include "recipe/variant.h"

#include <stdio.h>

struct audit_args {
    const char *recipe;
    const char *max_glibc;
    const char *max_glibcxx;
    bool host;
    bool strict;
    bool json;
};

/* Without --recipe, an archive that the default recipe does not know may belong to another built-in one. */
static bool choose_policy(const struct audit_args *args, const struct recipe *recipe, const char *name,
                          struct audit_policy *policy, struct error *err)
{
    auto_recipe struct recipe other = {0};
    if (!audit_policy_for(recipe, name, policy) && !args->recipe && !variant_find_recipe(name, &other, err))
        return false;
    if (other.json)
        audit_policy_for(&other, name, policy);
    if (args->max_glibc)
        json_set_text(policy->rules, "max_glibc", args->max_glibc);
    if (args->max_glibcxx)
        json_set_text(policy->rules, "max_glibcxx", args->max_glibcxx);
    policy->host = args->host;
    return true;
}

/* The folder that was unpacked into stands for the one archive's top folder in it. */
static char *top_folder(const char *path)
{
    auto_strlist struct strlist inner = {0};
    auto_free char *own = path_join(path, CONTENTS_BUILD_INFO);
    if (fs_is_folder(path) && !fs_exists(own))
        fs_glob(path, "*/" CONTENTS_BUILD_INFO, &inner);
    return inner.count == 1 ? path_dirname(inner.items[0]) : xstrdup(path);
}

static bool is_for_this_machine(const char *library)
{
    auto_library_facts struct library_facts facts = {0};
    auto_error struct error unread = {0};
    struct platform host = system_platform();
    return library_read_file(library, &(struct library_query){host.arch}, &facts, &unread) &&
           text_equal(facts.arch, host.arch) && text_equal(facts.os, host.os);
}

static bool audit_path(const struct audit_args *args, const struct recipe *recipe, const char *typed,
                       struct audit_policy *policy, struct audit_report *report, struct error *err)
{
    auto_free char *path = top_folder(typed);
    enum contents_form form = contents_form_of(path);
    json_auto_t *info = NULL;
    if (form == FORM_FOLDER && !origin_read(path, &info, err))
        return false;
    auto_free char *name = form == FORM_ARCHIVE ? xstrdup(path_basename(path)) : origin_archive_name(info);
    if (!choose_policy(args, recipe, name ? name : "", policy, err))
        return false;
    /* A lone library has no recipe's rules to meet. Whoever asks about one wants to know why it does not load. */
    policy->host = policy->host || (form == FORM_LIBRARY && is_for_this_machine(path));
    return audit_archive(path, policy, report, err);
}

static void print_safely(char *owned)
{
    auto_free char *line = owned;
    auto_free char *safe = log_safe(line);
    puts(safe);
}

static void print_library(const struct packed_library *library)
{
    const struct library_facts *facts = &library->facts;
    auto_strbuf struct strbuf line = {0};
    strbuf_addf(&line, "  %s: %s on %s", library->name, facts->os, facts->arch);
    for (const char *const *family = WORDS("GLIBC", "GLIBCXX"); *family; family++)
        if (newest_version_needed(facts, *family))
            strbuf_addf(&line, ", %s_%s", *family, newest_version_needed(facts, *family));
    if (facts->oldest_os)
        strbuf_addf(&line, ", macOS %s or later", facts->oldest_os);
    for (size_t i = 0; i < facts->gfx.count; i++)
        strbuf_addf(&line, "%s %s", i ? "" : ",", facts->gfx.items[i]);
    strbuf_addf(&line, ", %zu dependenc%s", facts->needed.count, facts->needed.count == 1 ? "y" : "ies");
    print_safely(strbuf_take(&line));
}

static void print_report(const char *path, const struct audit_policy *policy, const struct audit_report *report,
                         bool passed)
{
    const struct findings *findings = &report->findings;
    size_t warnings = findings->count - findings->errors;
    print_safely(xformat("%s: %s, %zu error%s, %zu warning%s (%s%s)", path, passed ? "passed" : "FAILED",
                         findings->errors, findings->errors == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s",
                         policy->recipe ? "recipe " : "no recipe", policy->recipe ? policy->recipe : ""));
    for (size_t i = 0; i < report->contents.library_count; i++)
        if (!report->contents.libraries[i].target && !report->contents.libraries[i].damage)
            print_library(&report->contents.libraries[i]);
    for_each (finding, *findings) {
        const char *level = finding->severity == FINDING_ERROR ? "error" : "warning";
        auto_free char *line = finding_line(finding, path_basename(path));
        auto_free char *safe = log_safe(line);
        print_safely(xformat("  %s: %s\n    fix: %s", level, line, finding->fix));
        actions_annotate(level, safe);
    }
}

static bool check_ceiling(const char *option, const char *value, const char *example, struct error *err)
{
    auto_strlist struct strlist parts = strlist_pieces(value ? value : example, ".");
    auto_free char *rejoined = strlist_join(&parts, ".");
    if (!value || (parts.count >= 2 && text_equal(rejoined, value) && text_only(value, TEXT_DIGITS ".")))
        return true;
    error_set(err, STATUS_USAGE, "%s: '%s' is not a version", option, value);
    return error_hint(err, "give one such as %s", example);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct audit_args *args = call->args;
    auto_recipe struct recipe recipe = {0};
    if (!check_ceiling("--max-glibc", args->max_glibc, "2.31", err) ||
        !check_ceiling("--max-glibcxx", args->max_glibcxx, "3.4.28", err) || !recipe_load(args->recipe, &recipe, err))
        return false;

    json_auto_t *reports = json_array();
    auto_strlist struct strlist failed = {0};
    for (size_t i = 0; i < call->operands.count; i++) {
        const char *path = call->operands.items[i];
        auto_audit_policy struct audit_policy policy = {0};
        auto_audit_report struct audit_report report = {0};
        if (!audit_path(args, &recipe, path, &policy, &report, err))
            return false;
        bool passed = (args->strict ? report.findings.count : report.findings.errors) == 0;
        if (!passed)
            strlist_addf(&failed, "'%s'", path);
        if (args->json)
            json_array_append_new(reports, audit_json(path, &policy, &report, passed));
        else
            print_report(path, &policy, &report, passed);
    }
    json_auto_t *result = json_pack("{sb sO}", "passed", failed.count == 0, "archives", reports);
    if (args->json)
        output_json(result);
    auto_free char *names = findings_name_some(&failed, failed.count);
    return failed.count == 0 || error_set(err, STATUS_CHECK, "%s failed the audit", names);
}

static const struct option_spec options[] = {
    OPTION(.name = "host", .help = "Also check that the libraries would load on this machine",
           BIND(struct audit_args, host)),
    OPTION(.name = "strict", .help = "Fail on warnings too", BIND(struct audit_args, strict)),
    OPTION(.name = "max-glibc", .value = "X.Y",
           .help = "The newest glibc that a library may need, in place of the recipe's",
           BIND(struct audit_args, max_glibc)),
    OPTION(.name = "max-glibcxx", .value = "X.Y.Z", .help = "The same for libstdc++'s GLIBCXX versions",
           BIND(struct audit_args, max_glibcxx)),
    RECIPE_OPTION(struct audit_args),
    JSON_OPTION(struct audit_args),
    {0},
};

const struct command audit_command = {
    .name = "audit",
    .section = "Archives",
    .operands = "PATH...",
    .summary = "Check that an archive, a folder or a library is sound, and will load",
    .description = "A PATH is an archive, an unpacked folder or one library. It reads the ELF or Mach-O libraries, for "
                   "any processor, and applies the rules "
                   "that the recipe gives the archive's name. A lone library for this machine is always checked as "
                   "with --host. Nothing is run. Each finding names the "
                   "file, the fact and the fix. Errors give exit status 5.",
    .examples = WORDS("xlabuild audit builds/output/*/cache/*/build/*",
                      "xlabuild audit --host " EXAMPLE_ARCHIVE("cuda12") "  # will it load here?",
                      "xlabuild audit _build/dev/lib/exla/priv/libexla.so  # why does EXLA not load?",
                      "xlabuild audit --max-glibc 2.28 " EXAMPLE_ARCHIVE("cpu")),
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .groups = GROUPS({.options = options}),
    .args_size = sizeof(struct audit_args),
    .run = run,
};
