#include "github/refusal.h"

#include "base/text.h"

#include <string.h>

enum { MOST_DOUBTS = 3, LONGEST_MESSAGE = 600, MOST_DOUBLINGS = 4 };

/* GitHub asks for a minute after a rate limit that names no time. That is 240 default retry delays. */
static const double delays_per_rate_limit = 240;

static const char immutable_hint[] =
    "an immutable release cannot be changed, nor its tag used again; release a new version";

/* A 422 has many meanings. Each is known by a word in its text. */
static const struct {
    const char *word;
    const char *hint;
} refusals[] = {
    {"immutable", immutable_hint},
    {"file_count", "a release holds 1000 assets at most; delete some"},
    {"size", "each asset must be under 2 GiB; build for fewer GPU architectures, or host this file elsewhere"},
    {"pre_receive", "a rule of the repository forbids making this tag; push the tag yourself, then run this again"},
    {"tag_name already_exists", "another release is already published under this tag"},
    {"target_commitish", "push that commit first, or leave out --commit"},
};

/* GitHub's message with each of its details, or "" if the body is not one of its errors. */
static char *describe(const struct strbuf *body)
{
    json_auto_t *reply = json_loadb(strbuf_text(body), body->length, 0, NULL);
    auto_strbuf struct strbuf text = {0};
    strbuf_add(&text, json_text_or(reply, "message", ""));
    const json_t *details = json_at(reply, "errors");
    for (size_t i = 0; i < json_array_size(details); i++) {
        const json_t *detail = json_array_get(details, i);
        const char *field = json_text(detail, "field");
        const char *words = json_is_string(detail) ? json_string_value(detail) : json_text(detail, "message");
        strbuf_add(&text, i ? "; " : ": ");
        if (field && !(words && strstr(words, field)))
            strbuf_addf(&text, "%s ", field);
        strbuf_add(&text, words ? words : json_text_or(detail, "code", "invalid"));
    }
    return xstrndup(strbuf_text(&text), LONGEST_MESSAGE);
}

static bool explain_rate_limit(const struct github *github, struct github_call *call, struct error *err)
{
    struct http_response *response = &call->response;
    int doublings = call->rate_limits < MOST_DOUBLINGS ? call->rate_limits++ : MOST_DOUBLINGS;
    if (!response->transient || http_headers_wait(&response->headers, 0) < 0)
        response->wait = delays_per_rate_limit * http_retry_delay(&github->http.settings) * (1 << doublings);
    response->transient = true;
    return github->token ? false
                         : error_hint(err, "set GITHUB_TOKEN: without a token GitHub allows 60 requests an hour");
}

static bool explain_422(struct github_call *call, const char *words, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (strstr(words, refusals[i].word))
            return error_hint(err, "%s", refusals[i].hint);
    /* An asset's name was taken since we looked, perhaps by our own last attempt. */
    call->response.transient = strstr(words, "already_exists") != NULL;
    return false;
}

static bool explain_access(const struct github *github, const struct github_call *call, struct error *err)
{
    if (!github->token)
        return error_hint(err, "check the name '%s'; for a private repository or a draft, set GITHUB_TOKEN",
                          github->repository);
    if (!call->request.method)
        return error_hint(err, "check the name '%s', and that the token may read it", github->repository);
    return error_hint(err,
                      "the token needs 'contents: write' on '%s', and 'workflows: write' to tag a commit that "
                      "changes a workflow",
                      github->repository);
}

bool github_check_reply(const struct github *github, struct github_call *call, struct error *err)
{
    struct http_response *response = &call->response;
    int status = response->headers.status;
    if (http_check_status(response, err))
        return true;
    if (status == 407)
        return false;
    auto_free char *words = describe(&response->body);
    error_set(err, STATUS_NETWORK, "GitHub answered %d%s%s", status, *words ? ": " : "", words);
    text_lower(words);

    if (status == 429 || (status == 403 && (response->transient || strstr(words, "rate limit"))))
        return explain_rate_limit(github, call, err);
    if (status == 401)
        return error_hint(err, "the token in GITHUB_TOKEN or GH_TOKEN is wrong or has expired; make a new one");
    if (status == 422)
        return explain_422(call, words, err);
    if ((status == 400 || status == 404) && call->on_404 == GITHUB_404_MAY_PASS)
        response->transient = call->doubts++ < MOST_DOUBTS;
    return status == 403 || status == 404 ? explain_access(github, call, err) : false;
}
