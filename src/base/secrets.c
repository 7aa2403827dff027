#include "base/secrets.h"

#include "base/strlist.h"
#include "base/text.h"

#include <string.h>

/* Masking a shorter value would garble ordinary words, and so give it away. */
enum { SHORTEST_SECRET = 6 };

static struct strlist known;

void secrets_add(const char *value)
{
    if (value && strlen(value) >= SHORTEST_SECRET)
        strlist_add_once(&known, value);
}

const char *secrets_in_setting(const char *word)
{
    const char *equals = strchr(word, '=');
    if (equals && word[0] == '-')
        equals = strchr(equals + 1, '=');
    if (!equals)
        return NULL;
    auto_free char *name = text_lower(xstrndup(word, (size_t)(equals - word)));
    for (const char *const *sign = WORDS("header=", "token", "passw", "secret", "credential", "_key", "apikey", "auth");
         *sign; sign++)
        if (strstr(name, *sign))
            return equals + 1;
    return NULL;
}

static char *hide_url_credentials(const char *text)
{
    struct strbuf out = {0};
    for (const char *scheme = NULL; (scheme = strstr(text, "://"));) {
        const char *authority = scheme + 3;
        strbuf_add_bytes(&out, text, (size_t)(authority - text));
        size_t end = strcspn(authority, "/ \t\n\"");
        while (end && authority[end - 1] != '@')
            end--;
        if (end)
            strbuf_add(&out, "***@");
        text = authority + end;
    }
    strbuf_add(&out, text);
    return strbuf_take(&out);
}

char *secrets_hide(const char *text)
{
    char *hidden = hide_url_credentials(text);
    for (size_t i = 0; i < known.count; i++)
        if (strstr(hidden, known.items[i]))
            replace_text(&hidden, text_replace(hidden, known.items[i], "***"));
    return hidden;
}
