/* The newest glibc, libstdc++ and libgcc_s that a library may ask for. */
#include "audit/checks.h"
#include "audit/symbol_name.h"
#include "base/text.h"

/* The number in a version such as "GLIBC_2.34", or NULL if it is not of this family. */
static const char *number_of(const char *version, const char *family)
{
    const char *rest = text_after(version, family);
    const char *number = rest ? text_after(rest, "_") : NULL;
    /* What a library with packed relocations needs. No symbol has it. */
    if (number && text_equal(version, "GLIBC_ABI_DT_RELR"))
        return "2.36";
    return number && text_only(number, TEXT_DIGITS ".") ? number : NULL;
}

const char *newest_version_needed(const struct library_facts *facts, const char *family)
{
    const char *newest = NULL;
    for (size_t i = 0; i < facts->need_count; i++) {
        const char *number = facts->needs[i].weak ? NULL : number_of(facts->needs[i].version, family);
        if (number && (!newest || version_compare(number, newest) > 0))
            newest = number;
    }
    return newest;
}

/* libstdc++ has a second series of versions. This is the newest that comes with a GLIBCXX version. */
static const char *cxxabi_beside(const char *glibcxx)
{
    static const char *const releases[][2] = {
        {"3.4.19", "1.3.7"},  {"3.4.20", "1.3.8"},  {"3.4.21", "1.3.9"},  {"3.4.22", "1.3.10"}, {"3.4.25", "1.3.11"},
        {"3.4.28", "1.3.12"}, {"3.4.30", "1.3.13"}, {"3.4.32", "1.3.14"}, {"3.4.34", "1.3.15"},
    };
    for (size_t i = 0; glibcxx && i < COUNT_OF(releases); i++)
        if (version_compare(glibcxx, releases[i][0]) <= 0)
            return releases[i][1];
    return NULL;
}

/* libgcc_s names its versions after releases of GCC. This is the newest release with a GLIBCXX version. */
static const char *gcc_beside(const char *glibcxx)
{
    static const char *const releases[][2] = {
        {"3.4.19", "4.8.0"},  {"3.4.20", "4.9.0"},  {"3.4.21", "5.0.0"},  {"3.4.22", "6.0.0"},  {"3.4.24", "7.0.0"},
        {"3.4.25", "8.0.0"},  {"3.4.27", "9.0.0"},  {"3.4.28", "10.0.0"}, {"3.4.29", "11.0.0"}, {"3.4.30", "12.0.0"},
        {"3.4.32", "13.0.0"}, {"3.4.33", "14.0.0"}, {"3.4.34", "15.0.0"},
    };
    for (size_t i = 0; glibcxx && i < COUNT_OF(releases); i++)
        if (version_compare(glibcxx, releases[i][0]) <= 0)
            return releases[i][1];
    return NULL;
}

static bool is_above(const struct version_need *need, const char *family, const char *ceiling)
{
    const char *number = number_of(need->version, family);
    /* GLIBC_PRIVATE and the like hold for no range of releases. */
    bool unnumbered = !number && text_equal(family, "GLIBC") && text_starts(need->version, "GLIBC_");
    return !need->weak && (unnumbered || (number && version_compare(number, ceiling) > 0));
}

static void suggest_fix(const struct audit_check *check, const char *rule)
{
    const char *built_on = json_is_true(json_at(check->contents->build_info, "custom_base_image"))
                               ? "on an older --base-image, or on the recipe's own"
                               : "with 'xlabuild docker', on the recipe's base image or an older one";
    findings_fix(check->findings, "build it %s; or raise the recipe's audit.%s if its users have newer systems",
                 built_on, rule);
}

static void check_family(const struct audit_check *check, const char *family, const char *ceiling, const char *rule)
{
    const struct library_facts *facts = &check->library->facts;
    auto_strlist struct strlist uses = {0};
    for (size_t i = 0; ceiling && i < facts->need_count; i++) {
        const struct version_need *need = &facts->needs[i];
        if (!is_above(need, family, ceiling))
            continue;
        auto_free char *symbols = symbols_name_some(&need->symbols, need->symbol_count);
        strlist_addf(&uses, "%s from %s%s%s", need->version, need->library, *symbols ? " for " : "", symbols);
    }
    if (!uses.count)
        return;
    strlist_sort(&uses);
    auto_free char *all = strlist_join(&uses, "; ");
    findings_add(check->findings, check->policy->soft_ceilings ? FINDING_WARNING : FINDING_ERROR,
                 text_equal(family, "GLIBC") ? "glibc" : "glibcxx", check->library->name,
                 "is above the ceiling of %s_%s: it needs %s", family, ceiling, all);
    suggest_fix(check, rule);
}

void check_ceilings(const struct audit_check *check)
{
    const char *glibcxx = json_text(check->policy->rules, "max_glibcxx");
    check_family(check, "GLIBC", json_text(check->policy->rules, "max_glibc"), "max_glibc");
    check_family(check, "GLIBCXX", glibcxx, "max_glibcxx");
    check_family(check, "CXXABI", cxxabi_beside(glibcxx), "max_glibcxx");
    check_family(check, "GCC", gcc_beside(glibcxx), "max_glibcxx");
}
