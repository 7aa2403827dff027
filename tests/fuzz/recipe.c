/* A recipe file, through decoding and the schema. */
#include "base/text.h"
#include "fuzz.h"
#include "recipe/schema.h"

static bool any_file(json_t *value, void *context, struct error *err)
{
    (void)value;
    (void)context;
    (void)err;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_error struct error err = {0};
    auto_strbuf struct strbuf text = {0};
    json_auto_t *document = NULL;
    if (text_decode(data, size, &text, &err) && json_parse(strbuf_text(&text), "recipe", &document, &err))
        schema_validate(document, any_file, NULL, &err);
    return 0;
}
