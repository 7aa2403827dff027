#include "net/http_header.h"
#include "base/memory.h"
#include "fuzz.h"
#include "net/http_url.h"

#include <string.h>

/* Wherever a header points, the result is an HTTP URL that can be shown without its query. */
static void follow(const char *reference)
{
    auto_free char *url = reference ? http_url_resolve("https://host.invalid/a/b", reference) : NULL;
    auto_free char *shown = reference ? http_url_redact(url ? url : reference) : NULL;
    if (url && (!http_url_same_origin(url, url) || strchr(shown, '?')))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct http_headers headers = {0};
    http_headers_clear(&headers);
    for (const uint8_t *end = data + size; data < end;) {
        const uint8_t *newline = memchr(data, '\n', (size_t)(end - data));
        size_t length = (size_t)((newline ? newline + 1 : end) - data);
        http_headers_add_line(&headers, (const char *)data, length);
        data += length;
    }
    if (http_headers_wait(&headers, 1700000000) < -1 || headers.range_start < -1)
        abort();
    follow(headers.location);
    follow(headers.next_page);
    http_headers_clear(&headers);
    return 0;
}
