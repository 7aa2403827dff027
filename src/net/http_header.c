#include "net/http_header.h"

#include "base/strlist.h"
#include "base/text.h"
#include "base/units.h"

#include <curl/curl.h>
#include <string.h>

/* Far above any real size or moment, and small enough to add and subtract freely. */
static const uint64_t largest_number = (uint64_t)1 << 60;

void http_headers_clear(struct http_headers *headers)
{
    free(headers->location);
    free(headers->next_page);
    *headers = (struct http_headers){
        .range_start = -1, .date = -1, .retry_after = -1, .retry_at = -1, .limit_remaining = -1, .limit_reset = -1};
}

static int64_t read_number(const char *text, const char *terminators)
{
    auto_free char *digits = xstrndup(text, strcspn(text, terminators));
    uint64_t number = 0;
    return parse_count(digits, &number) && number <= largest_number ? (int64_t)number : -1;
}

static int64_t read_date(const char *text)
{
    time_t moment = curl_getdate(text, NULL);
    return moment < 0 || (uint64_t)moment > largest_number ? -1 : moment;
}

static bool says_next(const char *parameters, size_t length)
{
    auto_free char *text = text_lower(xstrndup(parameters, length));
    auto_strlist struct strlist pieces = strlist_pieces(text, ";,");
    for (size_t i = 0; i < pieces.count; i++) {
        auto_strlist struct strlist words = strlist_pieces(pieces.items[i], "=\" \t");
        if (words.count && text_equal(words.items[0], "rel") && strlist_has(&words, "next"))
            return true;
    }
    return false;
}

/* Entries are `<URL>; rel="..."`. A URL may hold commas, so only the brackets delimit them. */
static void read_links(struct http_headers *headers, const char *text)
{
    for (const char *open = strchr(text, '<'); open;) {
        const char *close = strchr(open, '>');
        if (!close)
            return;
        if (says_next(close + 1, strcspn(close + 1, "<")))
            replace_text(&headers->next_page, xstrndup(open + 1, (size_t)(close - open - 1)));
        open = strchr(close, '<');
    }
}

static void read_field(struct http_headers *headers, const char *name, const char *value)
{
    if (text_equal(name, "content-range")) {
        const char *range = text_after(value, "bytes ");
        headers->range_start = range ? read_number(range, "-") : -1;
    } else if (text_equal(name, "date")) {
        headers->date = read_date(value);
    } else if (text_equal(name, "retry-after")) {
        headers->retry_after = read_number(value, "");
        headers->retry_at = headers->retry_after < 0 ? read_date(value) : -1;
    } else if (text_equal(name, "x-ratelimit-remaining")) {
        headers->limit_remaining = read_number(value, "");
    } else if (text_equal(name, "x-ratelimit-reset")) {
        headers->limit_reset = read_number(value, "");
    } else if (text_equal(name, "location") && *value) {
        replace_text(&headers->location, xstrdup(value));
    } else if (text_equal(name, "link")) {
        read_links(headers, value);
    }
}

void http_headers_add_line(struct http_headers *headers, const char *line, size_t length)
{
    auto_free char *text = xstrndup(line, length);
    if (text_starts(text, "HTTP/")) {
        http_headers_clear(headers);
        const char *space = strchr(text, ' ');
        int64_t status = space ? read_number(space + 1, " \r\n") : -1;
        headers->status = status >= 100 && status <= 999 ? (int)status : 0;
        return;
    }
    char *colon = strchr(text, ':');
    if (!colon)
        return;
    *colon = '\0';
    auto_free char *value = text_trimmed(colon + 1);
    read_field(headers, text_lower(text), value);
}

int64_t http_headers_wait(const struct http_headers *headers, int64_t now)
{
    if (headers->retry_after >= 0)
        return headers->retry_after;
    int64_t until = headers->retry_at;
    if (until < 0 && headers->limit_remaining == 0)
        until = headers->limit_reset;
    if (until < 0)
        return -1;
    int64_t wait = until - (headers->date >= 0 ? headers->date : now);
    return wait > 0 ? wait : 0;
}
