#include "release/caller.h"

#include "base/strbuf.h"
#include "base/text.h"

#include <string.h>

/* The packages of a release know their repository and commit. */
#ifndef XLABUILD_HOME
#define XLABUILD_HOME CALLER_UNKNOWN_OWNER "/xlabuild@main"
#endif

static bool add_uses(struct strbuf *out, const char *uses, struct error *err)
{
    size_t length = strcspn(uses, "@");
    auto_free char *repository = xstrndup(uses, length);
    const char *slash = strchr(repository, '/');
    const char *ref = uses[length] ? uses + length + 1 : "";
    if (!slash || slash == repository || !text_only(slash + 1, TEXT_ALNUM "._-") ||
        !text_only(repository, TEXT_ALNUM "._-/") || !text_only(ref, TEXT_ALNUM "._-+/"))
        return error_set(err, STATUS_USAGE, "--uses: '%s' is not OWNER/NAME@REF", uses) ||
               error_hint(err, "name xlabuild's repository and a tag or commit, as in acme/xlabuild@xlabuild-v%s",
                          XLABUILD_VERSION);
    strbuf_addf(out, "    uses: %s/.github/workflows/archives.yml@%s\n", repository, ref);
    return true;
}

/* A JSON string is a YAML one too. GitHub would still evaluate an expression in it. */
static bool add_input(struct strbuf *out, const char *name, const char *value, struct error *err)
{
    if (!value)
        return true;
    json_auto_t *text = json_string(value);
    if (!text || strstr(value, "${{"))
        return error_set(err, STATUS_USAGE, "a workflow cannot hold the %s '%s' as text", name, value) ||
               error_hint(err, "use a name in UTF-8, without '${{'");
    auto_free char *quoted = json_dumps(text, JSON_ENCODE_ANY);
    strbuf_addf(out, "      %s: %s\n", name, quoted);
    return true;
}

bool caller_render(const struct caller *caller, char **text, struct error *err)
{
    auto_strbuf struct strbuf out = {0};
    strbuf_add(&out, "name: XLA\n"
                     "on:\n"
                     "  push: {tags: [\"v*\"]}\n"
                     "permissions: {}\n"
                     "jobs:\n"
                     "  release:\n");
    if (!add_uses(&out, caller->uses ?: XLABUILD_HOME, err))
        return false;
    strbuf_add(&out, "    permissions: {contents: write, id-token: write, attestations: write}\n"
                     "    with:\n");
    if (!add_input(&out, "recipe", caller->recipe, err) ||
        !add_input(&out, "targets", caller->selection.targets, err) ||
        !add_input(&out, "gfx", caller->selection.gfx, err) ||
        !add_input(&out, "rocm-version", caller->selection.rocm_version, err))
        return false;
    if (caller->shards)
        strbuf_addf(&out, "      shards: %d\n", caller->shards);
    strbuf_add(&out, "      publish: true\n");
    *text = strbuf_take(&out);
    return true;
}
