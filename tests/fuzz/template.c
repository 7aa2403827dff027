/* The input is a value, a line break and a template. No value may add a line or a word. */
#include "recipe/template.h"
#include "fuzz.h"

#include <string.h>

static size_t count_special(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += strchr(" \t\r\n'\"\\$`;&|<>()*?#", *text) != NULL;
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *value = xstrndup((const char *)data, size);
    char *text = value + strcspn(value, "\n");
    if (*text)
        *text++ = '\0';
    json_auto_t *variables = json_pack("{so}", "a", json_from_text(value));
    auto_error struct error err = {0};
    auto_strbuf struct strbuf out = {0};
    if (template_render(text, variables, &out, &err) && count_special(strbuf_text(&out)) > count_special(text))
        abort();
    return 0;
}
