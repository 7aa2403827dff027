#include "recipe/template.h"

#include "base/suggest.h"
#include "base/text.h"

#include <string.h>

bool template_is_safe(const char *value)
{
    return !*value || text_only(value, TEXT_ALNUM "_.,:/@+=~%-");
}

static bool add_value(const char *name, const json_t *variables, struct strbuf *out, struct error *err)
{
    const char *value = json_string_value(json_object_get(variables, name));
    if (!value) {
        auto_strlist struct strlist names = {0};
        json_add_keys(&names, variables);
        error_set(err, STATUS_USAGE, "unknown template name '%.64s'", name);
        return suggest_hint(err, name, &names);
    }
    if (!template_is_safe(value))
        return error_set(err, STATUS_USAGE, "the value of '%s' is not one plain word: '%s'", name, value) ||
               error_hint(err, "use only letters, digits and _.,:/@+=~%%-");
    strbuf_add(out, value);
    return true;
}

bool template_render(const char *text, const json_t *variables, struct strbuf *out, struct error *err)
{
    for (const char *open = NULL; (open = strstr(text, "{{"));) {
        const char *close = strstr(open, "}}");
        if (!close)
            return error_set(err, STATUS_USAGE, "'{{' is never closed, at '%.40s'", open);
        auto_free char *inside = xstrndup(open + 2, (size_t)(close - open - 2));
        auto_free char *name = text_trimmed(inside);
        strbuf_add_bytes(out, text, (size_t)(open - text));
        if (!add_value(name, variables, out, err))
            return false;
        text = close + 2;
    }
    strbuf_add(out, text);
    return true;
}

bool template_render_json(json_t *value, const json_t *variables, struct error *err)
{
    json_each (key, member, value)
        if (!template_render_json(member, variables, err))
            return error_context(err, "%s", key);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!template_render_json(json_array_get(value, i), variables, err))
            return false;
    if (!json_is_string(value))
        return true;
    auto_strbuf struct strbuf rendered = {0};
    if (!template_render(json_string_value(value), variables, &rendered, err))
        return false;
    json_string_set(value, strbuf_text(&rendered));
    return true;
}
