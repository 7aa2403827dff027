#include "cli/commands/audit_json.h"

static json_t *describe_needs(const struct library_facts *facts)
{
    json_t *needs = json_array();
    for (size_t i = 0; i < facts->need_count; i++) {
        const struct version_need *need = &facts->needs[i];
        json_array_append_new(needs,
                              json_pack("{so so sI so}", "library", json_from_text(need->library), "version",
                                        json_from_text(need->version), "symbol_count", (json_int_t)need->symbol_count,
                                        "symbols", json_from_list(&need->symbols)));
    }
    return needs;
}

static json_t *describe_library(const struct packed_library *library)
{
    const struct library_facts *facts = &library->facts;
    json_t *json = json_object();
    json_set_text(json, "file", library->name);
    json_set_text(json, "format", facts->format == LIBRARY_ELF ? "elf" : "mach-o");
    json_set_text(json, "arch", facts->arch);
    json_set_text(json, "os", facts->os);
    json_object_set_new(json, "soname", json_from_text(facts->soname));
    json_object_set_new(json, "needed", json_from_list(&facts->needed));
    json_object_set_new(json, "run_paths", json_from_list(&facts->run_paths));
    json_object_set_new(json, "executable_stack", json_boolean(facts->executable_stack));
    json_object_set_new(json, "glibc", json_from_text(newest_version_needed(facts, "GLIBC")));
    json_object_set_new(json, "glibcxx", json_from_text(newest_version_needed(facts, "GLIBCXX")));
    json_object_set_new(json, "oldest_macos", json_from_text(facts->oldest_os));
    json_object_set_new(json, "gfx", json_from_list(&facts->gfx));
    json_object_set_new(json, "versions_needed", describe_needs(facts));
    json_object_set_new(json, "versions_defined", json_from_list(&facts->versions));
    return json;
}

static json_t *describe_finding(const struct finding *finding)
{
    return json_pack("{ss ss so so so}", "severity", finding->severity == FINDING_ERROR ? "error" : "warning", "kind",
                     finding->kind, "file", json_from_text(finding->file), "fact", json_from_text(finding->fact), "fix",
                     json_from_text(finding->fix));
}

json_t *audit_json(const char *path, const struct audit_policy *policy, const struct audit_report *report, bool passed)
{
    const struct contents *contents = &report->contents;
    json_t *libraries = json_array();
    for (size_t i = 0; i < contents->library_count; i++)
        if (!contents->libraries[i].target && !contents->libraries[i].damage)
            json_array_append_new(libraries, describe_library(&contents->libraries[i]));
    json_t *findings = json_array();
    for (size_t i = 0; i < report->findings.count; i++)
        json_array_append_new(findings, describe_finding(&report->findings.items[i]));

    return json_pack("{so sb ss? ss? ss? ss? sI so so}", "path", json_from_text(path), "passed", passed, "recipe",
                     policy->recipe, "platform", policy->platform.arch ? policy->platform.name : NULL, "target",
                     policy->target, "sha256", *contents->sha256 ? contents->sha256 : NULL, "files",
                     (json_int_t)contents->files, "libraries", libraries, "findings", findings);
}
