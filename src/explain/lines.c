#include "explain/lines.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { PART_SIZE = 64 * 1024, PART_OVERLAP = 2 * 1024, MOST_PREFIXES = 8 };

#define BOM "\xEF\xBB\xBF"
#define CLOCK_CHARACTERS TEXT_DIGITS "-/:.,+TZ"

/* Each function below gives the length of the prefix that it knows, or 0. */

static size_t with_blank(const char *text, size_t length)
{
    return text[length] == ' ' || text[length] == '\t' ? length + 1 : text[length] ? 0 : length;
}

/* "2026-01-31T10:00:00.5Z ", "2026/01/31 ", "10:00:00 ", or BuildKit's seconds, "29.42 ". */
static size_t clock_prefix(const char *text)
{
    size_t digits = strspn(text, TEXT_DIGITS);
    size_t length = strspn(text, CLOCK_CHARACTERS);
    return digits && length > digits + 1 ? with_blank(text, length) : 0;
}

/* "(10:00:00) " or "[2026-01-31 10:00:00] ", but not Bazel's "[1.234 / 5.000] ". */
static size_t bracketed_clock_prefix(const char *text)
{
    size_t inside = strspn(text + 1, CLOCK_CHARACTERS " ");
    if (text[1 + inside] != (*text == '(' ? ')' : ']') || memmem(text, inside, " / ", 3))
        return 0;
    return memchr(text + 1, ':', inside) || memchr(text + 1, '.', inside) ? with_blank(text, inside + 2) : 0;
}

/* BuildKit's "#8 ". */
static size_t step_prefix(const char *text)
{
    size_t digits = strspn(text + 1, TEXT_DIGITS);
    return digits ? with_blank(text, 1 + digits) : 0;
}

/* Compose's "builder-1  | ". */
static size_t service_prefix(const char *text)
{
    size_t name = strcspn(text, " ");
    size_t bar = name + strspn(text + name, " ");
    return text[bar] == '|' && strspn(text, TEXT_ALNUM "_.-") == name ? with_blank(text, bar + 1) : 0;
}

/* `gh run view --log` puts "job<TAB>step<TAB>" before the timestamp. */
static size_t job_prefix(const char *text)
{
    const char *first = strchr(text, '\t');
    const char *second = first ? strchr(first + 1, '\t') : NULL;
    if (!second)
        return 0;
    const char *rest = second + 1;
    return clock_prefix(text_starts(rest, BOM) ? rest + strlen(BOM) : rest) > strlen("2026-01-31T10:00:00")
               ? (size_t)(rest - text)
               : 0;
}

/* Markdown's "> ", backticks and bold. BuildKit's "> [2/5] RUN" is no quotation. */
static size_t markdown_prefix(const char *text)
{
    if (*text == '>')
        return text[1] == '>' || (text_starts(text, "> [") && strstr(text, "] RUN ")) ? 0 : 1 + (text[1] == ' ');
    if (*text == '*')
        return text[1] == '*' && (isalnum((unsigned char)text[2]) || text[2] == '>' || text[2] == '`') ? 2 : 0;
    return strspn(text, "`");
}

/* BitBake's "| ". A table's row ends in a bar too, and a compiler draws its carets behind one. */
static size_t bar_prefix(const char *text)
{
    return text_starts(text, "| ") && !text_ends(text, "|") && !text_only(text, "|^~ ") ? 2 : 0;
}

static size_t any_prefix(const char *text)
{
    static const char *const literals[] = {BOM, "##[error]", "remote: ", "=> => # ", "<pre>"};
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        if (*text == *literals[i] && text_starts(text, literals[i]))
            return strlen(literals[i]);
    if (isdigit((unsigned char)*text))
        return clock_prefix(text);
    if (*text == '(' || *text == '[')
        return bracketed_clock_prefix(text);
    if (*text == '>' || *text == '*' || *text == '`')
        return markdown_prefix(text);
    /* pytest's mark of an exception. XLA's old stamp, "E    6735 a.cc:1]", starts the same way. */
    if (*text == 'E' && text_starts(text, "E   ") && !isdigit((unsigned char)text[1 + strspn(text + 1, " ")]))
        return 1;
    if (*text == '#')
        return step_prefix(text);
    return isalpha((unsigned char)*text) ? service_prefix(text) : 0;
}

void log_line_strip_prefixes(struct log_line *line)
{
    line->text += job_prefix(line->text);
    size_t prefix = 0;
    for (int round = 0; round == 0 || (prefix && round < MOST_PREFIXES); round++) {
        line->indent = strspn(line->text, " \t");
        line->text += line->indent;
        /* Behind an indent, a bar quotes source. */
        prefix = *line->text == '|' && !line->indent ? bar_prefix(line->text) : any_prefix(line->text);
        line->text += prefix;
    }
}

/* A log that was copied from a web page has no-break spaces. */
static void replace_hard_spaces(struct strbuf *line)
{
    static const char hard_space[] = "\xC2\xA0";
    if (!strstr(strbuf_text(line), hard_space))
        return;
    auto_free char *soft = text_replace(line->data, hard_space, " ");
    strbuf_truncate(line, 0);
    strbuf_add(line, soft);
}

/* A terminal does not show an application command, ESC _ ... BEL, so some services keep a line's time in one. */
static size_t hidden_stamp(const char *raw, size_t length)
{
    const char *end = length > 2 && raw[0] == '\033' && raw[1] == '_' ? memchr(raw, '\a', length) : NULL;
    return end ? (size_t)(end + 1 - raw) : 0;
}

static void deliver(struct line_splitter *splitter)
{
    struct strbuf *plain = &splitter->plain;
    strbuf_truncate(plain, 0);
    size_t stamp = hidden_stamp(splitter->raw.data, splitter->raw.length);
    text_add_plain(plain, splitter->raw.data + stamp, splitter->raw.length - stamp);
    replace_hard_spaces(plain);
    size_t length = plain->length;
    while (length && isblank((unsigned char)plain->data[length - 1]))
        length--;
    if (!length)
        return;
    strbuf_truncate(plain, length);

    struct log_line line = {.text = plain->data, .number = splitter->lines_ended + 1, .continued = splitter->continued};
    if (!line.continued)
        log_line_strip_prefixes(&line);
    if (*line.text)
        splitter->take(splitter->context, &line);
}

static void add_to_line(struct line_splitter *splitter, const char *bytes, size_t size)
{
    struct strbuf *raw = &splitter->raw;
    while (raw->length + size > PART_SIZE) {
        size_t room = PART_SIZE - raw->length;
        strbuf_add_bytes(raw, bytes, room);
        bytes += room;
        size -= room;
        deliver(splitter);
        memmove(raw->data, raw->data + PART_SIZE - PART_OVERLAP, PART_OVERLAP);
        strbuf_truncate(raw, PART_OVERLAP);
        splitter->continued = true;
    }
    strbuf_add_bytes(raw, bytes, size);
}

void line_splitter_end(struct line_splitter *splitter)
{
    if (splitter->raw.length)
        deliver(splitter);
    strbuf_truncate(&splitter->raw, 0);
    splitter->continued = false;
}

/* `bytes` holds no LF. */
static void feed_within_line(struct line_splitter *splitter, const char *bytes, const char *end)
{
    for (const char *cr = NULL; (cr = memchr(bytes, '\r', (size_t)(end - bytes))); bytes = cr + 1) {
        add_to_line(splitter, bytes, (size_t)(cr - bytes));
        line_splitter_end(splitter);
    }
    add_to_line(splitter, bytes, (size_t)(end - bytes));
}

void line_splitter_feed(struct line_splitter *splitter, const char *bytes, size_t size)
{
    const char *end = bytes + size;
    for (const char *lf = NULL; (lf = memchr(bytes, '\n', (size_t)(end - bytes))); bytes = lf + 1) {
        feed_within_line(splitter, bytes, lf);
        line_splitter_end(splitter);
        splitter->lines_ended++;
    }
    feed_within_line(splitter, bytes, end);
}

void line_splitter_skip(struct line_splitter *splitter, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        splitter->lines_ended += bytes[i] == '\n';
}

void line_splitter_clear(struct line_splitter *splitter)
{
    strbuf_clear(&splitter->raw);
    strbuf_clear(&splitter->plain);
}
