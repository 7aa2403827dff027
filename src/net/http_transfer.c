#include "net/http_transfer.h"

#include "base/fs.h"
#include "base/progress.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "net/http_url.h"
#include "net/trust.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <openssl/x509_vfy.h>
#include <string.h>
#include <unistd.h>

static const double default_stall_timeout = 60;
static const double stall_timeout_after_signal = 3;
static const size_t default_body_limit = 32 * MIB;
static const long buffer_size = 256 * KIB;

struct transfer {
    const struct http_request *request;
    struct http_response *response;
    struct error *err;
    bool finishing;
    bool stopped; /* by a callback, which has filled `err` */
    struct curl_slist *headers;
    struct progress progress;
    uint64_t sent;
    curl_off_t moved;
    double moved_at;
    double stall_timeout;
    const char *authorities; /* the file of those to trust; NULL: the system's */
    long verdict;            /* OpenSSL's, on the server's certificate */
    char message[CURL_ERROR_SIZE];
};

static void transfer_clear(struct transfer *transfer)
{
    curl_slist_free_all(transfer->headers);
    progress_finish(&transfer->progress);
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    http_headers_add_line(&transfer->response->headers, line, size * count);
    return size * count;
}

static bool take_body(struct transfer *transfer, const char *bytes, size_t size)
{
    const struct http_request *request = transfer->request;
    struct http_response *response = transfer->response;
    bool wanted = response->headers.status / 100 == 2;
    if (wanted && request->sink)
        return request->sink(request->context, &response->headers, bytes, size, transfer->err);
    size_t limit = wanted && request->limit ? request->limit : default_body_limit;
    if (size > limit - response->body.length)
        return error_set(transfer->err, STATUS_NETWORK, "the reply is larger than %s", format_size(limit).text);
    strbuf_add_bytes(&response->body, bytes, size);
    return true;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    transfer->stopped = size * count > 0 && !take_body(transfer, bytes, size * count);
    return transfer->stopped ? 0 : size * count;
}

static size_t on_read(char *buffer, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    const struct http_file *file = transfer->request->file;
    uint64_t left = file->size - transfer->sent;
    ssize_t got = pread(file->fd, buffer, left < size * count ? (size_t)left : size * count, (off_t)transfer->sent);
    if (got > 0 || left == 0) {
        transfer->sent += (uint64_t)got;
        return (size_t)got;
    }
    if (got < 0)
        error_errno(transfer->err, "cannot read '%s'", file->path);
    else
        error_set(transfer->err, STATUS_FAILURE, "'%s' shrank while it was being sent", file->path);
    transfer->stopped = true;
    return CURL_READFUNC_ABORT;
}

/* libcurl starts again when a connection that it kept turns out to be closed. */
static int on_seek(void *context, curl_off_t offset, int origin)
{
    struct transfer *transfer = context;
    transfer->sent = (uint64_t)offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static void show_progress(struct transfer *transfer, uint64_t total, uint64_t received)
{
    const struct http_headers *headers = &transfer->response->headers;
    if (transfer->request->file) {
        transfer->progress.total = transfer->request->file->size;
        progress_update(&transfer->progress, transfer->sent);
    } else if (headers->status / 100 == 2) {
        uint64_t skipped = headers->range_start > 0 ? (uint64_t)headers->range_start : 0;
        transfer->progress.total = total ? skipped + total : 0;
        progress_update(&transfer->progress, skipped + received);
    }
}

static bool keeps_moving(struct transfer *transfer, curl_off_t moved)
{
    double now = clock_seconds();
    if (moved != transfer->moved) {
        transfer->moved = moved;
        transfer->moved_at = now;
    }
    if (now - transfer->moved_at < transfer->stall_timeout)
        return true;
    transfer->response->transient = true;
    transfer->response->unreachable = !moved && !transfer->response->headers.status;
    return error_set(transfer->err, STATUS_NETWORK, "the connection stalled for %s",
                     format_duration(transfer->stall_timeout).text);
}

static bool may_go_on(struct transfer *transfer)
{
    if (!transfer->finishing)
        return signals_check(transfer->err);
    if (signals_received() && transfer->stall_timeout > stall_timeout_after_signal)
        transfer->stall_timeout = stall_timeout_after_signal;
    return true;
}

static int on_progress(void *context, curl_off_t to_receive, curl_off_t received, curl_off_t to_send, curl_off_t sent)
{
    struct transfer *transfer = context;
    (void)to_send;
    show_progress(transfer, (uint64_t)to_receive, (uint64_t)received);
    if (!transfer->stopped)
        transfer->stopped = !may_go_on(transfer) || !keeps_moving(transfer, received + sent);
    return transfer->stopped;
}

static struct curl_slist *list_headers(const struct http_request *request)
{
    auto_strlist struct strlist lines = {0};
    if (request->headers)
        strlist_add_array(&lines, request->headers);
    if (request->token)
        strlist_addf(&lines, "Authorization: Bearer %s", request->token);
    if (request->offset)
        strlist_addf(&lines, "Range: bytes=%" PRIu64 "-", request->offset);
    struct curl_slist *list = NULL;
    for (size_t i = 0; i < lines.count; i++)
        if (!(list = curl_slist_append(list, lines.items[i])))
            abort();
    return list;
}

static void set_callbacks(CURL *curl, struct transfer *transfer)
{
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->message);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_read);
    curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, on_seek);
    curl_easy_setopt(curl, CURLOPT_SEEKDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static void set_request(CURL *curl, const struct http_request *request)
{
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "xlabuild/" XLABUILD_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, buffer_size);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, buffer_size);
    /* One transfer at a time gains nothing from HTTP/2, whose flow control slows a large one. */
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    if (request->file) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)request->file->size);
    } else if (request->body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    }
}

/* libcurl reads the proxy variables itself, all but HTTP_PROXY. */
static void set_proxy(CURL *curl, const struct http_request *request)
{
    if (http_url_is_secure(request->url))
        return;
    if (request->token)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    else if (!env_text("http_proxy") && env_text("HTTP_PROXY"))
        curl_easy_setopt(curl, CURLOPT_PROXY, env_text("HTTP_PROXY"));
}

/* A system's libcurl knows where that system keeps its authorities. One that is linked in knows only Debian's place. */
static void set_authorities(CURL *curl, const char *authorities)
{
#ifdef XLABUILD_OWN_CURL
    const char *bundle = trust_system_bundle();
    if (bundle) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
        curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, bundle);
    }
#endif
    if (authorities)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
}

static CURLcode perform(CURL *curl, struct transfer *transfer, const char *authorities)
{
    set_callbacks(curl, transfer);
    set_request(curl, transfer->request);
    set_proxy(curl, transfer->request);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers);
    transfer->authorities = authorities;
    set_authorities(curl, authorities);
    transfer->moved_at = clock_seconds();
    CURLcode code = curl_easy_perform(curl);
    long tunnel_status = 0;
    curl_easy_getinfo(curl, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    if (tunnel_status >= 400)
        transfer->response->headers.status = (int)tunnel_status;
    curl_easy_getinfo(curl, CURLINFO_SSL_VERIFYRESULT, &transfer->verdict);
    curl_easy_reset(curl);
    return code;
}

static bool is_unknown_issuer(long verdict)
{
    return verdict == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
           verdict == X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE || verdict == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT ||
           verdict == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN;
}

/* The refusal by the named authorities stands if they know the issuer, or if the system has none. */
static CURLcode perform_with_system_authorities(CURL *curl, struct transfer *transfer)
{
    auto_free char *refusal = xstrdup(transfer->message);
    long verdict = transfer->verdict;
    CURLcode code = perform(curl, transfer, env_text("SSL_CERT_FILE"));
    bool has_none = code == CURLE_SSL_CACERT_BADFILE && !transfer->authorities;
    bool knows_less = code == CURLE_PEER_FAILED_VERIFICATION && !is_unknown_issuer(verdict);
    if (!has_none && !knows_less)
        return code;
    memcpy(transfer->message, refusal, strlen(refusal) + 1);
    transfer->verdict = verdict;
    return CURLE_PEER_FAILED_VERIFICATION;
}

bool http_proxy_refusal(struct error *err)
{
    error_set(err, STATUS_NETWORK, "the proxy answered 407: it wants other credentials");
    return error_hint(err, "set https_proxy to http://USER:PASSWORD@HOST:PORT, percent-encoding special characters");
}

static bool explain_refusal(const struct transfer *transfer, struct error *err)
{
    if (transfer->verdict == X509_V_ERR_CERT_HAS_EXPIRED || transfer->verdict == X509_V_ERR_CERT_NOT_YET_VALID)
        return error_hint(err, "check this machine's clock; if it is right, the server or its authority needs a new "
                               "certificate");
    if (strstr(transfer->message, "subject name"))
        return error_hint(err, "use the host name that the server's certificate was made for");
    return error_hint(err, "if a private authority signs this server's certificate, name it with --ca-cert");
}

static bool explain_failure(const struct transfer *transfer, CURLcode code, struct error *err)
{
    struct http_response *response = transfer->response;
    if (response->headers.status == 407)
        return http_proxy_refusal(err);
    /* These quote the proxy's URL, or a piece of it, which may be its password. */
    if (code == CURLE_COULDNT_RESOLVE_PROXY || strstr(transfer->message, "Unsupported proxy")) {
        response->transient = response->unreachable = true;
        error_set(err, STATUS_NETWORK, "cannot find the proxy, or its URL is malformed");
        return error_hint(err, "check https_proxy and http_proxy, and percent-encode special characters in a password");
    }
    error_set(err, STATUS_NETWORK, "%s", *transfer->message ? transfer->message : curl_easy_strerror(code));
    switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return explain_refusal(transfer, err);
    case CURLE_SSL_CACERT_BADFILE:
        if (!transfer->authorities)
            return error_hint(err, "install the system's ca-certificates package, or name a file with --ca-cert");
        error_hint(err, "--ca-cert takes a file of PEM certificates");
        return error_status(err, STATUS_USAGE);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
        response->transient = response->unreachable = true;
        return error_hint(err, "check the address, the network and the proxy variables");
    default:
        response->transient = true;
        return false;
    }
}

static bool open_client(struct http_client *client, struct error *err)
{
    auto_close int fd = -1;
    if (!client->curl && client->settings.ca_cert && !fs_open(client->settings.ca_cert, &fd, err))
        return error_status(err, STATUS_USAGE);
    if (!client->curl)
        client->curl = curl_easy_init();
    return client->curl || error_set(err, STATUS_FAILURE, "cannot start libcurl");
}

bool http_transfer(struct http_client *client, const struct http_request *request, struct http_response *response,
                   struct error *err)
{
    http_response_clear(response);
    if (!(client->finishing || signals_check(err)) || !open_client(client, err))
        return false;
    const struct http_settings *settings = &client->settings;
    CLEANUP(transfer_clear)
    struct transfer transfer = {
        .request = request,
        .response = response,
        .err = err,
        .finishing = client->finishing,
        .headers = list_headers(request),
        .stall_timeout = settings->stall_timeout > 0 ? settings->stall_timeout : default_stall_timeout,
    };
    if (request->label)
        progress_start(&transfer.progress, request->label, 0, PROGRESS_BYTES);

    /* A named file replaces the system's authorities, so they get a turn of their own. Nothing has been sent yet. */
    const char *authorities = settings->ca_cert ? settings->ca_cert : env_text("SSL_CERT_FILE");
    CURLcode code = perform(client->curl, &transfer, authorities);
    if (code == CURLE_PEER_FAILED_VERIFICATION && settings->ca_cert)
        code = perform_with_system_authorities(client->curl, &transfer);

    client->answered |= response->headers.status != 0;
    if (transfer.stopped || !may_go_on(&transfer))
        return false;
    return code == CURLE_OK || explain_failure(&transfer, code, err);
}
