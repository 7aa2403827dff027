#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

bool text_equal(const char *left, const char *right)
{
    return left && right && strcmp(left, right) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts(const char *text, const char *prefix)
{
    return text_after(text, prefix) != NULL;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t wanted = strlen(suffix);
    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

bool text_only(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

bool text_among(const char *text, const char *const *choices)
{
    for (; *choices; choices++)
        if (text_equal(text, *choices))
            return true;
    return false;
}

char *text_trimmed(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return xstrndup(text, length);
}

char *text_lower(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

char *text_replace(const char *text, const char *old, const char *replacement)
{
    struct strbuf out = {0};
    for (const char *hit = NULL; *old && (hit = strstr(text, old)); text = hit + strlen(old)) {
        strbuf_add_bytes(&out, text, (size_t)(hit - text));
        strbuf_add(&out, replacement);
    }
    strbuf_add(&out, text);
    return strbuf_take(&out);
}

static unsigned long next_version_part(const char **text)
{
    unsigned long part = isdigit((unsigned char)**text) ? strtoul(*text, NULL, 10) : 0;
    *text += strcspn(*text, ".");
    if (**text)
        (*text)++;
    return part;
}

int version_compare(const char *left, const char *right)
{
    while (*left || *right) {
        unsigned long first = next_version_part(&left);
        unsigned long second = next_version_part(&right);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

const char *env_text(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void add_code_point(struct strbuf *out, uint32_t point)
{
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int tail = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    strbuf_add_char(out, (char)(leads[tail] | point >> (6 * tail)));
    while (tail--)
        strbuf_add_char(out, (char)(0x80 | (point >> (6 * tail) & 0x3F)));
}

enum text_encoding text_encoding_of(const void *start, size_t length)
{
    const unsigned char *raw = start;
    if (length >= 2 && ((raw[0] == 0xFF && raw[1] == 0xFE) || (raw[0] && !raw[1])))
        return TEXT_UTF16_LE;
    if (length >= 2 && ((raw[0] == 0xFE && raw[1] == 0xFF) || (!raw[0] && raw[1])))
        return TEXT_UTF16_BE;
    return TEXT_UTF8;
}

void text_add_decoded(struct strbuf *out, const void *encoded, size_t length, enum text_encoding encoding)
{
    if (encoding == TEXT_UTF8) {
        strbuf_add_bytes(out, encoded, length);
        return;
    }
    const unsigned char *bytes = encoded;
    size_t low = encoding == TEXT_UTF16_BE;
    uint32_t pending = 0;
    for (size_t i = 0; i + 1 < length; i += 2) {
        uint32_t unit = bytes[i + low] | (uint32_t)bytes[i + 1 - low] << 8;
        if ((unit & 0xFC00) == 0xDC00)
            add_code_point(out, pending ? 0x10000 + (pending << 22 >> 12 | (unit & 0x3FF)) : 0xFFFD);
        else if ((unit & 0xFC00) != 0xD800)
            add_code_point(out, unit);
        pending = (unit & 0xFC00) == 0xD800 ? unit : 0;
    }
}

bool text_decode(const void *bytes, size_t length, struct strbuf *out, struct error *err)
{
    auto_strbuf struct strbuf utf8 = {0};
    text_add_decoded(&utf8, bytes, length, text_encoding_of(bytes, length));

    const char *text = strbuf_text(&utf8);
    if (strlen(text) != utf8.length) {
        error_set(err, STATUS_USAGE, "it is not text in UTF-8 or UTF-16: it holds a NUL byte");
        return error_hint(err, "check the file's name, or save it as UTF-8");
    }
    while (text_starts(text, "\xEF\xBB\xBF"))
        text += 3;
    strbuf_add(out, "");
    while (*text) {
        size_t run = strcspn(text, "\r");
        strbuf_add_bytes(out, text, run);
        text += run;
        if (*text && *++text != '\n')
            strbuf_add_char(out, '\n');
    }
    return true;
}

/* The index just past the escape sequence that starts at `at`. */
static size_t skip_escape(const char *text, size_t length, size_t at)
{
    if (++at >= length)
        return at;
    /* A title or a link runs up to BEL or to the next escape. */
    if (text[at] == ']') {
        while (at < length && !iscntrl((unsigned char)text[at]))
            at++;
        return at;
    }
    /* Parameters, if any, and one final character: "[1;31m", "(B" or "7". */
    bool has_parameters = text[at] == '[';
    at += has_parameters;
    while (at < length && text[at] >= 0x20 && text[at] < (has_parameters ? 0x40 : 0x30))
        at++;
    return at < length && text[at] != '\n' ? at + 1 : at;
}

void text_add_plain(struct strbuf *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        size_t start = at;
        while (at < length && (!iscntrl((unsigned char)text[at]) || text[at] == '\t' || text[at] == '\n'))
            at++;
        strbuf_add_bytes(out, text + start, at - start);
        if (at < length)
            at = text[at] == '\033' ? skip_escape(text, length, at) : at + 1;
    }
}
