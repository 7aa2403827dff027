#include "archive/checksum.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define HEX_DIGITS TEXT_DIGITS "abcdefABCDEF"
#define NO_BREAK_SPACE "\xC2\xA0"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

void checksum_list_add(struct checksum_list *list, const char *name, const char *sha256)
{
    list->entries = xgrow(list->entries, &list->capacity, list->count + 1, sizeof *list->entries);
    struct checksum_entry *entry = &list->entries[list->count++];
    entry->name = xstrdup(name);
    memcpy(entry->sha256, sha256, SHA256_HEX_SIZE);
}

void checksum_list_clear(struct checksum_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->entries[i].name);
    free(list->entries);
    *list = (struct checksum_list){0};
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct checksum_entry *)left)->name, ((const struct checksum_entry *)right)->name);
}

void checksum_list_sort(struct checksum_list *list)
{
    if (list->count)
        qsort(list->entries, list->count, sizeof *list->entries, by_name);
}

static char *skip_blanks(char *text)
{
    for (;;) {
        text += strspn(text, BLANKS);
        if (!text_starts(text, NO_BREAK_SPACE))
            return text;
        text += strlen(NO_BREAK_SPACE);
    }
}

static void trim_end(char *text)
{
    for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]);)
        text[--length] = '\0';
}

/* sha256sum starts a line with a backslash when it has escaped the name. */
static bool unescape(char *name)
{
    char *to = name;
    for (const char *from = name; *from; from++) {
        if (*from != '\\')
            *to++ = *from;
        else if (*++from == 'n')
            *to++ = '\n';
        else if (*from == 'r')
            *to++ = '\r';
        else if (*from == '\\')
            *to++ = '\\';
        else
            return false;
    }
    *to = '\0';
    return true;
}

/* "SHA256 (name) = hex", or OpenSSL's "SHA2-256(name)= hex". Both splitters cut `line` in place. */
static bool split_tagged(char *line, char **name, char **hex)
{
    char *open = strchr(line, '(');
    char *close = strrchr(line, ')');
    if (!open || !close || close < open || *skip_blanks(close + 1) != '=')
        return false;
    *open = *close = '\0';
    trim_end(line);
    *name = open + 1;
    *hex = skip_blanks(skip_blanks(close + 1) + 1);
    /* OpenSSL's name for standard input, before which version 1 puts no tag. */
    bool piped = text_equal(*name, "stdin");
    if (piped)
        memcpy(*name, "-", sizeof "-");
    return (piped && !*line) || strcasecmp(line, "SHA256") == 0 || strcasecmp(line, "SHA2-256") == 0;
}

/* "hex  name", "hex *name", or the digits alone. */
static bool split_plain(char *line, char **name, char **hex)
{
    line += sha256_label_length(line);
    char *end = line + strspn(line, HEX_DIGITS);
    char *start = skip_blanks(end);
    if (end == line || (start == end && *end))
        return false;
    bool binary_mark = *start == '*' && start - end == 1;
    *name = start + binary_mark;
    *hex = line;
    *end = '\0';
    return true;
}

static bool parse_line(char *line, struct checksum_list *list, struct error *err)
{
    /* Joining files that each begin with a BOM leaves one inside. */
    if (text_starts(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    line = skip_blanks(line);
    trim_end(line);
    list->has_comments = list->has_comments || *line == '#';
    if (!*line || *line == '#')
        return true;
    bool escaped = *line == '\\';
    char *name = NULL;
    char *hex = NULL;
    if (!split_plain(line + escaped, &name, &hex) && !split_tagged(line + escaped, &name, &hex))
        return error_set(err, STATUS_USAGE, "expected a SHA-256 checksum and a file name");
    char sha256[SHA256_HEX_SIZE];
    if (!sha256_parse(hex, sha256))
        return error_set(err, STATUS_USAGE, "expected a SHA-256 checksum of 64 hex digits, found %zu characters",
                         strlen(hex));
    if (escaped && !unescape(name))
        return error_set(err, STATUS_USAGE, "the file name has an unknown escape");
    while (text_starts(name, "./"))
        name += 1 + strspn(name + 1, "/");
    checksum_list_add(list, name, sha256);
    return true;
}

static bool check_agreement(const struct checksum_list *list, const char *origin, struct error *err)
{
    auto_free struct checksum_entry *sorted = xcalloc(list->count, sizeof *sorted);
    memcpy(sorted, list->entries, list->count * sizeof *sorted);
    qsort(sorted, list->count, sizeof *sorted, by_name);
    for (size_t i = 1; i < list->count; i++) {
        if (by_name(&sorted[i - 1], &sorted[i]) == 0 && !text_equal(sorted[i - 1].sha256, sorted[i].sha256))
            return error_set(err, STATUS_USAGE, "'%s' gives two different checksums for '%s'", origin,
                             sorted[i].name) ||
                   error_hint(err, "remove the line that is out of date");
    }
    return true;
}

bool checksum_list_parse(const void *bytes, size_t size, const char *origin, struct checksum_list *list,
                         struct error *err)
{
    auto_strbuf struct strbuf text = {0};
    if (!text_decode(bytes, size, &text, err))
        return error_context(err, "'%s' is not a list of checksums", origin);
    char *rest = text.data;
    size_t number = 1;
    for (char *line = NULL; (line = strsep(&rest, "\n")); number++) {
        if (!parse_line(line, list, err))
            return error_context(err, "'%s', line %zu", origin, number) ||
                   error_hint(err, "each line is 'CHECKSUM  NAME', as 'xlabuild checksum FILE' prints it");
    }
    if (!list->count)
        return error_set(err, STATUS_USAGE, "'%s' holds no checksum", origin);
    /* `sha256sum <file` does not know the file's name. */
    if (list->count == 1 && text_equal(list->entries[0].name, "-"))
        *list->entries[0].name = '\0';
    return check_agreement(list, origin, err);
}

bool checksum_list_read(const char *path, struct checksum_list *list, struct error *err)
{
    auto_strbuf struct strbuf bytes = {0};
    if (!fs_read(text_equal(path, "-") ? "/dev/stdin" : path, CHECKSUM_LIST_LIMIT, &bytes, err))
        return error_status(err, STATUS_USAGE);
    return checksum_list_parse(strbuf_text(&bytes), bytes.length, path, list, err);
}

static bool reads_as_list(const char *path, struct checksum_list *list)
{
    auto_error struct error ignored = {0};
    auto_strbuf struct strbuf bytes = {0};
    return fs_is_file(path) && fs_read(path, CHECKSUM_LIST_LIMIT, &bytes, &ignored) &&
           (!bytes.length || checksum_list_parse(bytes.data, bytes.length, path, list, &ignored));
}

bool checksum_file_is_list(const char *path)
{
    auto_checksum_list struct checksum_list list = {0};
    return reads_as_list(path, &list);
}

bool checksum_file_is_bare_list(const char *path)
{
    auto_checksum_list struct checksum_list list = {0};
    return reads_as_list(path, &list) && !list.has_comments;
}

const char *checksum_list_find(const struct checksum_list *list, const char *name)
{
    if (list->count == 1 && !*list->entries[0].name)
        return list->entries[0].sha256;
    while (text_starts(name, "./"))
        name += 2;
    const char *similar = NULL;
    bool ambiguous = false;
    for (size_t i = 0; i < list->count; i++) {
        const struct checksum_entry *entry = &list->entries[i];
        if (text_equal(entry->name, name))
            return entry->sha256;
        if (text_equal(path_basename(entry->name), path_basename(name))) {
            ambiguous |= similar && !text_equal(similar, entry->sha256);
            similar = entry->sha256;
        }
    }
    return ambiguous ? NULL : similar;
}

void checksum_format_line(const char *name, const char *sha256, struct strbuf *out)
{
    strbuf_addf(out, "%s%s  ", strpbrk(name, "\\\n\r") ? "\\" : "", sha256);
    for (; *name; name++) {
        if (strchr("\\\n\r", *name))
            strbuf_add(out, *name == '\n' ? "\\n" : *name == '\r' ? "\\r" : "\\\\");
        else
            strbuf_add_char(out, *name);
    }
    strbuf_add_char(out, '\n');
}

void checksum_list_format(const struct checksum_list *list, struct strbuf *out)
{
    for (size_t i = 0; i < list->count; i++)
        checksum_format_line(list->entries[i].name, list->entries[i].sha256, out);
}
