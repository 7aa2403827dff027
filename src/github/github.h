/*
 * Requests to GitHub's REST API for one repository, on github.com or an Enterprise host.
 *
 * Failures have STATUS_NETWORK
 * and carry GitHub's own words. Nothing but a 404 is ever taken for "absent".
 *
 * No request names a version of the API, so each gets the oldest that its server
 * supports. github.com retires the old ones, and an Enterprise host lacks the new.
 */
#pragma once

#include "base/json.h"
#include "net/http_retry.h"

#define GITHUB_DEFAULT_API "https://api.github.com"
#define GITHUB_DOWNLOAD_HEADERS WORDS("Accept: application/octet-stream")

struct github {
    struct http_client http;
    char *api_url;
    char *repository; /* OWNER/NAME */
    char *token;      /* or NULL */
    bool dry_run;     /* for the callers that write; see github_would */
    int last_status;  /* of the latest reply, or 0 */
    int writes;
    double next_write; /* the earliest time for one, by clock_seconds */
};

struct github_access {
    const char *api_url;        /* NULL means github.com */
    const char *token;          /* or NULL */
    const char *token_variable; /* where it came from, for a message */
    struct http_settings network;
};

/* Checks the settings, and makes no request. */
bool github_open(struct github *github, const struct github_access *access, const char *repository, struct error *err);
void github_close(struct github *github);
#define auto_github CLEANUP(github_close)

/* In a dry run, reports a change that the caller must then leave out. */
bool github_would(const struct github *github, const char *format, ...) PRINTF_LIKE(2, 3);

/* The API's URL for a path below the repository, such as "/releases". */
NEVER_NULL char *github_url(const struct github *github, const char *format, ...) PRINTF_LIKE(2, 3);
/* The site that belongs to the API, or NULL if its address does not tell. */
char *github_site(const struct github *github);
/* Whether this is github.com, where a repository's name means the same to everybody. */
bool github_is_public(const struct github *github);
/* Whether `url` is on the API's host or on that host's upload server, and so may have the token. */
bool github_owns(const struct github *github, const char *url);

/* What a 404 means for a call. */
enum github_404 {
    GITHUB_404_FAILS,
    GITHUB_404_IS_ABSENT, /* succeed without a value */
    GITHUB_404_MAY_PASS,  /* as it does on an asset that has just changed; so may a 400 */
};

/* One request and its attempts. Set the members down to `on_404`, and leave the rest zero. */
struct github_call {
    const char *doing; /* completes "cannot ..." */
    struct http_request request;
    const json_t *json; /* the body */
    enum github_404 on_404;

    struct http_response response;
    struct http_retry retry;
    int doubts; /* the 404s and 400s that were taken as passing */
    int rate_limits;
    json_t *value; /* the reply, if it has one */
};

void github_call_clear(struct github_call *call);
#define auto_github_call CLEANUP(github_call_clear)

/* Waits until the next write is due. github_attempt does so itself, unless the client is finishing. */
bool github_pause(const struct github *github, struct error *err);

/* One attempt. The reply must be JSON, unless the request has headers of its own. */
bool github_attempt(struct github *github, struct github_call *call, struct error *err);
/* After a failed attempt, waits for the next. False if there is to be none. */
bool github_retry(struct github *github, struct github_call *call, struct error *err);
/* Attempts until one succeeds: for a request that is safe to repeat. */
bool github_run(struct github *github, struct github_call *call, struct error *err);
/* The same over every page of a list; call->value is then one array. */
bool github_list(struct github *github, struct github_call *call, struct error *err);

/* Fails a call whose reply was not what it should be, in a way that github_retry will repeat. */
bool github_doubt(struct github_call *call, const char *problem, struct error *err);
