#include "base/shell.h"

#include "base/text.h"

#include <string.h>

static const char blanks[] = " \t\r\n";

char *shell_quote(const char *word)
{
    if (text_only(word, TEXT_ALNUM "_-+=/.,:@%") && word[0] != '=')
        return xstrdup(word);
    auto_free char *escaped = text_replace(word, "'", "'\\''");
    return xformat("'%s'", escaped);
}

char *shell_join(const struct strlist *words)
{
    auto_strlist struct strlist quoted = {0};
    for (size_t i = 0; i < words->count; i++)
        strlist_add_owned(&quoted, shell_quote(words->items[i]));
    return strlist_join(&quoted, " ");
}

static bool read_word(const char **text, struct strbuf *word, struct error *err)
{
    int quote = 0;
    const char *at = *text;
    for (; *at && (quote || !strchr(blanks, *at)); at++) {
        if (*at == '\\' && at[1] && quote != '\'' && (!quote || strchr("\"\\$`\n", at[1]))) {
            if (*++at != '\n')
                strbuf_add_char(word, *at);
        } else if (*at == quote) {
            quote = 0;
        } else if (!quote && (*at == '\'' || *at == '"')) {
            quote = (unsigned char)*at;
        } else {
            strbuf_add_char(word, *at);
        }
    }
    *text = at;
    if (!quote)
        return true;
    error_set(err, STATUS_USAGE, "a quote (%c) is never closed", quote);
    return error_hint(err, "close it, or put a backslash before it");
}

bool shell_split(const char *text, struct strlist *words, struct error *err)
{
    while (*text) {
        if (strchr(blanks, *text) || text_starts(text, "\\\n")) {
            text++;
            continue;
        }
        auto_strbuf struct strbuf word = {0};
        if (!read_word(&text, &word, err))
            return false;
        strlist_add_owned(words, strbuf_take(&word));
    }
    return true;
}
