#include "net/http_url.h"

#include "base/path.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

static void release_url(CURLU **url)
{
    curl_url_cleanup(*url);
}
#define auto_url CLEANUP(release_url)

static char *part_of(CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    if (!url || curl_url_get(url, part, &text, flags) != CURLUE_OK)
        return NULL;
    char *copy = xstrdup(text);
    curl_free(text);
    return copy;
}

static CURLU *parse(const char *text)
{
    auto_url CURLU *url = curl_url();
    if (!url || curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK)
        return NULL;
    auto_free char *scheme = part_of(url, CURLUPART_SCHEME, 0);
    return text_equal(scheme, "http") || text_equal(scheme, "https") ? steal(url) : NULL;
}

static char *part_of_text(const char *text, CURLUPart part, unsigned flags)
{
    auto_url CURLU *url = parse(text);
    return part_of(url, part, flags);
}

bool http_url_is_valid(const char *url)
{
    auto_url CURLU *parsed = parse(url);
    return parsed != NULL;
}

bool http_url_is_secure(const char *url)
{
    auto_free char *scheme = part_of_text(url, CURLUPART_SCHEME, 0);
    return text_equal(scheme, "https");
}

char *http_url_host(const char *url)
{
    char *host = part_of_text(url, CURLUPART_HOST, 0);
    return host ? text_lower(host) : NULL;
}

bool http_url_is_loopback(const char *url)
{
    auto_free char *host = http_url_host(url);
    struct in_addr address;
    if (host && inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> 24 == 127;
    return text_equal(host, "localhost") || text_equal(host, "[::1]");
}

static char *origin_of(const char *url)
{
    auto_free char *host = http_url_host(url);
    auto_free char *port = part_of_text(url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    return host && port ? xformat("%s://%s:%s", http_url_is_secure(url) ? "https" : "http", host, port) : NULL;
}

bool http_url_same_origin(const char *one, const char *other)
{
    auto_free char *left = origin_of(one);
    auto_free char *right = origin_of(other);
    return text_equal(left, right);
}

char *http_url_filename(const char *url)
{
    auto_free char *path = part_of_text(url, CURLUPART_PATH, CURLU_URLDECODE);
    return path ? xstrdup(path_basename(path)) : NULL;
}

char *http_url_resolve(const char *base, const char *reference)
{
    auto_url CURLU *url = parse(base);
    auto_free char *without_spaces = text_replace(reference, " ", "%20");
    if (!url || curl_url_set(url, CURLUPART_URL, without_spaces, 0) != CURLUE_OK)
        return NULL;
    auto_free char *whole = part_of(url, CURLUPART_URL, 0);
    return whole && http_url_is_valid(whole) ? steal(whole) : NULL;
}

char *http_url_redact(const char *url)
{
    static const CURLUPart secret_parts[] = {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT};
    auto_url CURLU *parsed = parse(url);
    for (size_t i = 0; parsed && i < COUNT_OF(secret_parts); i++)
        curl_url_set(parsed, secret_parts[i], NULL, 0);
    char *shown = part_of(parsed, CURLUPART_URL, 0);
    if (shown)
        return shown;
    /* In a malformed URL, all that comes before an "@" may be a password. */
    const char *at = strrchr(url, '@');
    const char *rest = at ? at : url;
    return xformat("%s%.*s", at ? "***" : "", (int)strcspn(rest, "?#"), rest);
}

char *http_url_escape(const char *text)
{
    struct strbuf escaped = {0};
    for (; *text; text++) {
        if (strchr(TEXT_ALNUM "-._~", *text))
            strbuf_add_char(&escaped, *text);
        else
            strbuf_addf(&escaped, "%%%02X", (unsigned char)*text);
    }
    return strbuf_take(&escaped);
}
