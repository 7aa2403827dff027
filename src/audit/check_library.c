#include "audit/checks.h"
#include "base/path.h"
#include "base/text.h"

#include <fnmatch.h>
#include <inttypes.h>

/* "gnu", "musl", or NULL for a library that does not link to libc. */
static const char *abi_of(const struct library_facts *facts)
{
    for (size_t i = 0; i < facts->needed.count; i++) {
        const char *name = facts->needed.items[i];
        if (text_equal(name, "libc.so.6"))
            return "gnu";
        if (text_equal(name, "libc.so") || text_starts(name, "libc.musl-"))
            return "musl";
    }
    return NULL;
}

bool check_platform(const struct audit_check *check)
{
    const struct platform *wanted = &check->policy->platform;
    const struct library_facts *facts = &check->library->facts;
    const char *abi = abi_of(facts);
    const char *name = check->library->name;
    if (!wanted->arch)
        return true;
    if (!text_equal(facts->os, wanted->os))
        findings_add(check->findings, FINDING_ERROR, "wrong-system", name,
                     "is built for %s, but the archive is named for %s", facts->os, wanted->name);
    else if (!text_equal(facts->arch, wanted->arch))
        findings_add(check->findings, FINDING_ERROR, "wrong-processor", name,
                     "is built for %s, but the archive is named for %s", facts->arch, wanted->name);
    else if (abi && !text_equal(abi, wanted->abi))
        findings_add(check->findings, FINDING_ERROR, "wrong-system", name,
                     "is linked to %s, but the archive is named for %s", text_equal(abi, "gnu") ? "glibc" : abi,
                     wanted->name);
    else
        return true;
    findings_fix(check->findings, "build it for %s, or correct the archive's name", wanted->name);
    return false;
}

/* The recipe's reason to forbid a dependency, or NULL. */
static const char *why_forbidden(const struct audit_policy *policy, const char *needed)
{
    json_each (pattern, reason, json_at(policy->rules, "forbidden_needed"))
        if (json_is_string(reason) && fnmatch(pattern, needed, 0) == 0)
            return json_string_value(reason);
    return NULL;
}

static void check_dlopen(const struct audit_check *check)
{
    /* What glibc sets aside in each thread for all the libraries that a program opens later. musl has no such room. */
    enum { GLIBC_SPARE_TLS = 1664 };
    const struct library_facts *facts = &check->library->facts;
    if (facts->no_dlopen) {
        findings_add(check->findings, FINDING_ERROR, "no-dlopen", check->library->name,
                     "is marked so that dlopen refuses it, and so does Erlang's loader");
        findings_fix(check->findings, "link it without -z nodlopen");
    }
    int spare = text_equal(abi_of(facts), "musl") ? 0 : GLIBC_SPARE_TLS;
    if (facts->static_tls > (uint64_t)spare) {
        findings_add(check->findings, FINDING_ERROR, "static-tls", check->library->name,
                     "needs %" PRIu64 " bytes of initial-exec thread-local storage, and dlopen has room for %d",
                     facts->static_tls, spare);
        findings_fix(check->findings, "compile it without -ftls-model=initial-exec and the tls_model attribute");
    }
}

void check_loadable(const struct audit_check *check)
{
    const struct library_facts *facts = &check->library->facts;
    const char *name = check->library->name;
    check_dlopen(check);
    if (facts->executable_stack) {
        findings_add(check->findings, FINDING_ERROR, "executable-stack", name, "asks for an executable stack%s",
                     facts->format == LIBRARY_ELF ? ", which SELinux and glibc 2.41 refuse" : "");
        findings_fix(check->findings, facts->format == LIBRARY_ELF ? "link it with -Wl,-z,noexecstack"
                                                                   : "link it without -allow_stack_execute");
    }
    if (facts->format == LIBRARY_MACHO && text_equal(facts->arch, "aarch64") && !facts->is_signed) {
        findings_add(check->findings, FINDING_ERROR, "unsigned", name,
                     "has no code signature, which macOS requires on Apple silicon");
        findings_fix(check->findings, "sign it with 'codesign --sign -', after any tool that changes it");
    }
    for (size_t i = 0; i < facts->needed.count; i++) {
        const char *needed = facts->needed.items[i];
        const char *reason = why_forbidden(check->policy, needed);
        if (!reason)
            continue;
        findings_add(check->findings, FINDING_ERROR, "forbidden-dependency", name, "needs %s, %s", needed, reason);
        findings_fix(
            check->findings,
            "link it without that library; if it uses none of its symbols, list it in the recipe's drop_needed");
    }
}

static bool is_expected(const struct audit_check *check, const struct strlist *patterns, const char *needed)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->items[i], needed, 0) == 0)
            return true;
    return contents_find_needed(check->contents, check->library, needed) != NULL;
}

static void check_dependencies(const struct audit_check *check)
{
    const struct strlist *needed = &check->library->facts.needed;
    auto_strlist struct strlist patterns = {0};
    auto_strlist struct strlist unexpected = {0};
    audit_policy_list(check->policy, "expected_needed", &patterns);
    for (size_t i = 0; patterns.count && i < needed->count; i++)
        if (!is_expected(check, &patterns, needed->items[i]) && !why_forbidden(check->policy, needed->items[i]))
            strlist_add(&unexpected, needed->items[i]);
    if (!unexpected.count)
        return;
    auto_free char *names = findings_name_some(&unexpected, unexpected.count);
    findings_add(check->findings, FINDING_WARNING, "unexpected-dependency", check->library->name,
                 "needs %s, which users may not have", names);
    findings_fix(check->findings, "link those statically, or add them to the recipe's audit.expected_needed");
}

static void check_soname(const struct audit_check *check, const char *name)
{
    const struct library_facts *facts = &check->library->facts;
    bool elf = facts->format == LIBRARY_ELF;
    const char *what = elf ? "SONAME" : "install name";
    auto_free char *wanted = xformat("%s%s", elf ? "" : "@rpath/", path_basename(name));
    if (text_equal(facts->soname, wanted))
        return;
    if (facts->soname)
        findings_add(check->findings, FINDING_WARNING, "soname", check->library->name,
                     "has the %s '%s', which is what its users will look for, instead of '%s'", what, facts->soname,
                     wanted);
    else
        findings_add(check->findings, FINDING_WARNING, "soname", check->library->name, "has no %s", what);
    findings_fix(check->findings, "link it with -Wl,%s,%s", elf ? "-soname" : "-install_name", wanted);
}

static void check_run_path(const struct audit_check *check)
{
    const struct library_facts *facts = &check->library->facts;
    const char *own_folder = facts->format == LIBRARY_ELF ? "$ORIGIN" : "@loader_path";
    for (size_t i = 0; i < facts->run_paths.count; i++) {
        auto_free char *plain = text_replace(facts->run_paths.items[i], "${ORIGIN}", "$ORIGIN");
        auto_free char *normal = path_normal(plain);
        if (text_equal(normal, own_folder))
            return;
    }
    auto_free char *paths = findings_name_some(&facts->run_paths, facts->run_paths.count);
    findings_add(check->findings, FINDING_WARNING, "run-path", check->library->name,
                 "will not find libraries in its own folder: its run path is %s", *paths ? paths : "empty");
    findings_fix(check->findings, "link it with -Wl,-rpath,%s", own_folder);
}

static void check_gfx(const struct audit_check *check)
{
    const struct library_facts *facts = &check->library->facts;
    auto_strlist struct strlist absent = {0};
    auto_strlist struct strlist wanted =
        strlist_pieces(json_text_or(check->contents->build_info, "variables.gfx", check->policy->gfx), ",");
    for (size_t i = 0; i < wanted.count; i++)
        if (!strlist_has(&facts->gfx, wanted.items[i]))
            strlist_add(&absent, wanted.items[i]);
    if (!absent.count)
        return;
    auto_free char *lacks = strlist_join(&absent, ", ");
    auto_free char *has = strlist_join(&facts->gfx, ", ");
    auto_free char *all = strlist_join(&wanted, ",");
    if (facts->gfx_compressed) {
        findings_add(check->findings, FINDING_WARNING, "gfx", check->library->name,
                     "has compressed GPU code, so it is not known whether it has any for %s", lacks);
        findings_fix(check->findings, "list its targets with 'llvm-objdump --offloading' from ROCm");
    } else {
        findings_add(check->findings, FINDING_WARNING, "gfx", check->library->name, "has no GPU code for %s; it has %s",
                     lacks, *has ? has : "none at all");
        findings_fix(check->findings, "build it with --gfx %s, and check that the log shows those targets", all);
    }
}

void check_expectations(const struct audit_check *check, const char *name)
{
    const struct strlist *absent = &check->library->absent_symbols;
    if (!check->library->has_exports) {
        findings_add(check->findings, FINDING_ERROR, "no-exports", check->library->name,
                     "exports nothing, so no program can call it");
        findings_fix(check->findings, "Bazel leaves out the deps that nothing in the library calls: set alwayslink on "
                                      "them, or add the flag --noincompatible_remove_legacy_whole_archive");
    } else if (absent->count) {
        auto_free char *names = findings_name_some(absent, absent->count);
        findings_add(check->findings, FINDING_WARNING, "missing-symbol", check->library->name, "does not export %s",
                     names);
        findings_fix(check->findings, "add what defines them to the library's deps, and keep their visibility default");
    }
    if (json_is_true(json_at(check->policy->rules, "soname")))
        check_soname(check, name);
    if (json_is_true(json_at(check->policy->rules, "run_path")))
        check_run_path(check);
    check_dependencies(check);
    if (check->policy->gfx)
        check_gfx(check);
}
