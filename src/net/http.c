#include "net/http.h"

#include "base/log.h"
#include "net/http_transfer.h"
#include "net/http_url.h"

#include <curl/curl.h>
#include <time.h>

enum { MOST_REDIRECTS = 10 };

void http_client_clear(struct http_client *client)
{
    if (client->curl)
        curl_easy_cleanup(client->curl);
    client->curl = NULL;
}

void http_response_clear(struct http_response *response)
{
    http_headers_clear(&response->headers);
    strbuf_clear(&response->body);
    *response = (struct http_response){.headers = response->headers};
}

static bool check_request(const struct http_request *request, struct error *err)
{
    auto_free char *shown = http_url_redact(request->url);
    if (!http_url_is_valid(request->url))
        return error_set(err, STATUS_USAGE, "'%s' is not a valid http:// or https:// URL", shown) ||
               error_hint(err, "write a space as %%20, and percent-encode special characters in a password");
    if (request->token && !http_url_is_secure(request->url) && !http_url_is_loopback(request->url))
        return error_set(err, STATUS_USAGE, "refusing to send a token over plain HTTP to '%s'", shown) ||
               error_hint(err, "use an https:// URL");
    return true;
}

static bool is_redirect(const struct http_headers *headers)
{
    int status = headers->status;
    return headers->location && ((status >= 301 && status <= 303) || status == 307 || status == 308);
}

static bool follow(char **url, const char *location, struct error *err)
{
    auto_free char *next = http_url_resolve(*url, location);
    if (!next || (http_url_is_secure(*url) && !http_url_is_secure(next))) {
        auto_free char *shown = http_url_redact(next ? next : location);
        return error_set(err, STATUS_NETWORK, "refusing a redirect to '%s', which is not HTTPS", shown);
    }
    replace_text(url, steal(next));
    return true;
}

/* libcurl could follow redirects, but before 7.83 it keeps a token when only the port or scheme changes. */
bool http_send(struct http_client *client, const struct http_request *request, struct http_response *response,
               struct error *err)
{
    http_response_clear(response);
    if (!check_request(request, err))
        return false;
    auto_free char *url = xstrdup(request->url);
    struct http_request hop = *request;
    for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
        hop.url = url;
        hop.token = http_url_same_origin(url, request->url) ? hop.token : NULL;
        if (!http_transfer(client, &hop, response, err))
            return false;
        auto_free char *shown = http_url_redact(url);
        log_detail("%s %s: %d", hop.method ? hop.method : "GET", shown, response->headers.status);
        if (!is_redirect(&response->headers))
            return true;
        if (!follow(&url, response->headers.location, err))
            return false;
    }
    return error_set(err, STATUS_NETWORK, "more than %d redirects", MOST_REDIRECTS);
}

bool http_check_status(struct http_response *response, struct error *err)
{
    int status = response->headers.status;
    if (status / 100 == 2)
        return true;
    if (status == 407)
        return http_proxy_refusal(err);
    int64_t wait = http_headers_wait(&response->headers, time(NULL));
    response->transient = status == 408 || status == 429 || status >= 500 || (status == 403 && wait >= 0);
    response->wait = response->transient && wait > 0 ? (double)wait : 0;
    return error_set(err, STATUS_NETWORK, "the server answered %d", status);
}
