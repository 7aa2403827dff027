#include "github/github.h"

#include "base/log.h"
#include "base/secrets.h"
#include "base/signals.h"
#include "base/text.h"
#include "github/refusal.h"
#include "net/http_url.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* GitHub ends a list at 10,000 entries. This only stops links that go round in a circle. */
enum { MOST_PAGES = 1000 };

/* GitHub asks for a second between writes when there are many, and allows 80 a minute. */
enum { WRITES_WITHOUT_PAUSE = 16, DELAYS_PER_WRITE = 4 };
static const double longest_pause = 1;

static bool is_name(const char *text)
{
    return text_only(text, TEXT_ALNUM "._-") && !text_among(text, WORDS(".", ".."));
}

static bool read_repository(struct github *github, const char *repository, struct error *err)
{
    size_t slash = strcspn(repository, "/");
    auto_free char *owner = xstrndup(repository, slash);
    if (!repository[slash] || !is_name(owner) || !is_name(repository + slash + 1))
        return error_set(err, STATUS_USAGE, "'%s' is not a repository's name", repository) ||
               error_hint(err, "write it as OWNER/NAME");
    github->repository = xstrdup(repository);
    return true;
}

static bool read_api_url(struct github *github, const char *url, struct error *err)
{
    if (!http_url_is_valid(url) || strpbrk(url, "@?#")) {
        auto_free char *shown = http_url_redact(url);
        error_set(err, STATUS_USAGE, "'%s' is not the plain URL of GitHub's API", shown);
        return error_hint(err, "on GitHub Enterprise Server it is https://HOST/api/v3; a token goes in GITHUB_TOKEN");
    }
    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    github->api_url = xstrndup(url, length);
    return true;
}

static bool read_token(struct github *github, const struct github_access *access, struct error *err)
{
    auto_free char *token = text_trimmed(access->token ? access->token : "");
    secrets_add(token);
    for (const char *at = token; *at; at++) {
        if (!isgraph((unsigned char)*at))
            return error_set(err, STATUS_USAGE, "%s has a space, a line break or a special character in it",
                             access->token_variable) ||
                   error_hint(err, "set it to the token alone");
    }
    github->token = *token ? steal(token) : NULL;
    return true;
}

bool github_open(struct github *github, const struct github_access *access, const char *repository, struct error *err)
{
    *github = (struct github){.http.settings = access->network};
    return read_repository(github, repository, err) &&
           read_api_url(github, access->api_url ? access->api_url : GITHUB_DEFAULT_API, err) &&
           read_token(github, access, err);
}

void github_close(struct github *github)
{
    http_client_clear(&github->http);
    free(github->api_url);
    free(github->repository);
    free(github->token);
    *github = (struct github){0};
}

bool github_would(const struct github *github, const char *format, ...)
{
    if (!github->dry_run)
        return false;
    va_list args;
    va_start(args, format);
    auto_free char *change = xvformat(format, args);
    va_end(args);
    log_info("would %s", change);
    return true;
}

char *github_url(const struct github *github, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    auto_free char *path = xvformat(format, args);
    va_end(args);
    return xformat("%s/repos/%s%s", github->api_url, github->repository, path);
}

char *github_site(const struct github *github)
{
    const char *url = github->api_url;
    if (text_ends(url, "/api/v3"))
        return xstrndup(url, strlen(url) - strlen("/api/v3"));
    const char *host = text_after(url, "https://api.");
    return host && !strchr(host, '/') ? xformat("https://%s", host) : NULL;
}

bool github_is_public(const struct github *github)
{
    return strcasecmp(github->api_url, GITHUB_DEFAULT_API) == 0;
}

bool github_owns(const struct github *github, const char *url)
{
    auto_free char *api_host = http_url_host(github->api_url);
    auto_free char *host = http_url_host(url);
    const char *domain = text_after(api_host, "api.");
    auto_free char *upload_host = xformat("uploads.%s", domain ? domain : api_host);
    return text_equal(host, api_host) || text_equal(host, upload_host) ||
           (http_url_is_loopback(url) && http_url_is_loopback(github->api_url));
}

void github_call_clear(struct github_call *call)
{
    http_response_clear(&call->response);
    json_decref(call->value);
    call->value = NULL;
}

bool github_doubt(struct github_call *call, const char *problem, struct error *err)
{
    call->response.transient = true;
    return error_set(err, STATUS_NETWORK, "cannot %s: %s", call->doing, problem);
}

static bool send_request(struct github *github, struct github_call *call, struct error *err)
{
    auto_strlist struct strlist headers = {0};
    auto_free char *body = call->json ? json_dumps(call->json, JSON_COMPACT) : NULL;
    struct http_request request = call->request;
    request.token = github->token;
    request.body = body ? body : request.body;
    if (!request.headers) {
        strlist_add(&headers, "Accept: application/vnd.github+json");
        if (request.body || request.file)
            strlist_addf(&headers, "Content-Type: application/%s", body ? "json" : "octet-stream");
        request.headers = (const char *const *)headers.items;
    }
    return http_send(&github->http, &request, &call->response, err);
}

bool github_pause(const struct github *github, struct error *err)
{
    double left = github->next_write - clock_seconds();
    return left <= 0 || signals_sleep(left, err);
}

/* A write that could not wait leaves its pause to the next. */
static void count_write(struct github *github)
{
    if (++github->writes < WRITES_WITHOUT_PAUSE)
        return;
    double pause = DELAYS_PER_WRITE * http_retry_delay(&github->http.settings);
    double now = clock_seconds();
    github->next_write =
        (github->next_write > now ? github->next_write : now) + (pause < longest_pause ? pause : longest_pause);
}

bool github_attempt(struct github *github, struct github_call *call, struct error *err)
{
    github_call_clear(call);
    bool is_write = call->request.method != NULL;
    if (is_write && !github->http.finishing && !github_pause(github, err))
        return false;
    bool answered = send_request(github, call, err);
    if (is_write)
        count_write(github);
    int status = github->last_status = call->response.headers.status;
    if (answered && status == 404 && call->on_404 == GITHUB_404_IS_ABSENT)
        return true;
    if (!answered || !github_check_reply(github, call, err))
        return error_context(err, "cannot %s", call->doing);
    if (call->request.headers || status == 204)
        return true;
    call->value = json_loadb(strbuf_text(&call->response.body), call->response.body.length, JSON_ALLOW_NUL, NULL);
    if (call->value)
        return true;
    github_doubt(call, "the reply is not JSON", err);
    return error_hint(err, "check that '%s' is GitHub's API; on Enterprise Server it ends in /api/v3", github->api_url);
}

bool github_retry(struct github *github, struct github_call *call, struct error *err)
{
    call->retry.client = &github->http;
    call->retry.patient = github->token != NULL;
    return http_retry_after(&call->retry, &call->response, err);
}

bool github_run(struct github *github, struct github_call *call, struct error *err)
{
    while (!github_attempt(github, call, err))
        if (!github_retry(github, call, err))
            return false;
    return true;
}

static bool find_next_page(const struct github *github, const struct github_call *call, char **url, struct error *err)
{
    const char *link = call->response.headers.next_page;
    replace_text(url, link ? http_url_resolve(*url, link) : NULL);
    if (!link || (*url && http_url_same_origin(*url, github->api_url)))
        return true;
    auto_free char *shown = http_url_redact(link);
    return error_set(err, STATUS_NETWORK, "cannot %s: the next page is on another host, at '%s'", call->doing, shown);
}

bool github_list(struct github *github, struct github_call *call, struct error *err)
{
    json_auto_t *items = json_array();
    auto_free char *url = xformat("%s?per_page=100", call->request.url);
    for (int page = 0; url; page++) {
        auto_github_call struct github_call one = {.doing = call->doing, .request.url = url, .on_404 = call->on_404};
        if (page == MOST_PAGES)
            return error_set(err, STATUS_NETWORK, "cannot %s: there are more than %d pages", call->doing, MOST_PAGES);
        if (!github_run(github, &one, err))
            return false;
        if (github->last_status == 404)
            return true;
        if (json_array_extend(items, one.value) != 0)
            return error_set(err, STATUS_NETWORK, "cannot %s: the reply is not a list", call->doing);
        if (!find_next_page(github, &one, &url, err))
            return false;
    }
    call->value = json_incref(items);
    return true;
}
