/*
 * HTTP requests over libcurl, one at a time, from the main thread.
 *
 * http_send makes one attempt. Its caller knows what is safe to repeat, and
 * loops with http_retry.h; download.h does so for plain downloads.
 *
 * Certificates are always verified, and a redirect never leads from HTTPS to
 * HTTP. A token goes only to the origin of the request's own URL, and over plain
 * HTTP only to loopback, past any proxy. Failures have STATUS_NETWORK.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "net/http_header.h"

enum { HTTP_DEFAULT_RETRIES = 8 };

struct http_settings {
    const char *ca_cert;  /* a PEM file to trust beside the system's authorities */
    int retries;          /* attempts after the first */
    double retry_delay;   /* seconds before the first retry; 0 means the default */
    double stall_timeout; /* seconds without a byte before an attempt fails; 0 means the default */
};

/* Start from {.settings = ...}. It keeps its connections open between requests. */
struct http_client {
    struct http_settings settings;
    void *curl;
    bool answered;  /* some server has replied, so there is a network */
    bool finishing; /* set around short requests that belong together: a signal then only shortens the stall timeout */
};

void http_client_clear(struct http_client *client);
#define auto_http_client CLEANUP(http_client_clear)

/* A request body that is streamed from disk. */
struct http_file {
    const char *path;
    int fd;
    uint64_t size;
};

struct http_request {
    const char *method; /* NULL means GET */
    const char *url;
    const char *token;
    const char *const *headers; /* "Name: value", then NULL */
    const char *body;
    const struct http_file *file;
    uint64_t offset;   /* asks for the bytes from here on; the server may send all of them */
    size_t limit;      /* the largest body to hold in memory; 0 means 32 MiB */
    const char *label; /* shows progress */
    /* Takes the body of a 2xx reply piece by piece, in place of http_response.body. */
    bool (*sink)(void *context, const struct http_headers *headers, const void *bytes, size_t size, struct error *err);
    void *context;
};

/* Start from {0}. */
struct http_response {
    struct http_headers headers;
    struct strbuf body;
    bool transient;   /* the failure may pass, so another attempt makes sense */
    bool unreachable; /* no connection could be made */
    double wait;      /* seconds to let pass before that attempt */
};

void http_response_clear(struct http_response *response);
#define auto_http_response CLEANUP(http_response_clear)

/* Follows redirects, keeping the method and the body. Succeeds on a whole reply of any status. */
bool http_send(struct http_client *client, const struct http_request *request, struct http_response *response,
               struct error *err);

/* Fails unless the status is 2xx, and then says in `response` whether and when to try again. */
bool http_check_status(struct http_response *response, struct error *err);
