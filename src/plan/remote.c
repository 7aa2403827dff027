#include "plan/remote.h"

#include "base/secrets.h"
#include "base/text.h"

#include <curl/curl.h>
#include <openssl/evp.h>
#include <string.h>

static void set_header(struct remote *remote, const char *name, const char *value)
{
    if (!remote->headers)
        remote->headers = json_object();
    secrets_add(value);
    json_object_set_new(remote->headers, name, json_pack("[o]", json_from_text(value)));
}

static void set_basic(struct remote *remote, const char *escaped, size_t length)
{
    int size = 0;
    char *plain = curl_easy_unescape(NULL, escaped, (int)length, &size);
    auto_free unsigned char *encoded = xcalloc((size_t)size / 3 + 2, 4);
    EVP_EncodeBlock(encoded, (const unsigned char *)plain, size);
    curl_free(plain);
    auto_free char *value = xformat("Basic %s", (const char *)encoded);
    set_header(remote, "Authorization", value);
}

static bool read_variables(const struct build_variables *variables, struct remote *remote, struct error *err)
{
    auto_free char *token = text_trimmed(variables->remote_token ?: "");
    secrets_add(token);
    if (*token) {
        auto_free char *value = xformat("Bearer %s", token);
        set_header(remote, "Authorization", value);
    }
    const char *header = variables->remote_header;
    if (!header)
        return true;
    size_t length = strspn(header, TEXT_ALNUM "-_");
    if (!length || !header[length] || !strchr(":=", header[length]))
        return error_set(err, STATUS_USAGE, "XLABUILD_REMOTE_HEADER: expected 'Name: value'");
    auto_free char *name = xstrndup(header, length);
    auto_free char *value = text_trimmed(header + length + 1);
    set_header(remote, name, value);
    return true;
}

static bool is_loopback(const char *host)
{
    return text_equal(host, "localhost") || (text_starts(host, "127.") && text_only(host, TEXT_DIGITS "."));
}

static bool read_address(const char *url, const char *const *schemes, struct remote *remote, char **address,
                         struct error *err)
{
    const char *mark = strstr(url, "://");
    auto_free char *scheme = mark ? xstrndup(url, (size_t)(mark - url)) : NULL;
    if (!mark || !text_among(scheme, schemes)) {
        auto_strlist struct strlist names = strlist_from(schemes);
        auto_free char *list = strlist_join(&names, "://, ");
        return error_set(err, STATUS_USAGE, "expected a URL that starts with %s://", list);
    }
    const char *authority = mark + strlen("://");
    const char *server = authority + strcspn(authority, "/");
    while (server > authority && server[-1] != '@')
        server--;
    if (server > authority)
        set_basic(remote, authority, (size_t)(server - authority) - 1);
    *address = xformat("%s://%s", scheme, server);

    auto_free char *host = xstrndup(server, strcspn(server, ":/"));
    if (!remote->headers)
        return true;
    if (!text_only(host, TEXT_ALNUM ".-"))
        return error_set(err, STATUS_USAGE, "Bazel can give credentials only to a host name or an IPv4 address");
    strlist_add_once(&remote->hosts, host);
    if (text_ends(scheme, "s") || is_loopback(host))
        return true;
    error_set(err, STATUS_USAGE, "will not send credentials to '%s' unencrypted", host);
    return error_hint(err, "use %ss://, or leave the credentials out", scheme);
}

bool remote_read(const struct build_options *options, struct remote *remote, struct error *err)
{
    if (options->offline || (!options->remote_cache && !options->remote_executor))
        return true;
    if (!read_variables(&options->variables, remote, err))
        return false;
    if (options->remote_cache &&
        !read_address(options->remote_cache, WORDS("https", "http", "grpcs", "grpc"), remote, &remote->cache, err))
        return error_context(err, "--remote-cache");
    if (options->remote_executor &&
        !read_address(options->remote_executor, WORDS("grpcs", "grpc"), remote, &remote->executor, err))
        return error_context(err, "--remote-executor");
    if (remote->executor && remote->cache && text_starts(remote->cache, "http"))
        return error_set(err, STATUS_USAGE, "Bazel cannot combine remote execution with an HTTP cache") ||
               error_hint(err, "leave out --remote-cache: an executor has a cache of its own");
    return true;
}

void remote_clear(struct remote *remote)
{
    free(remote->cache);
    free(remote->executor);
    strlist_clear(&remote->hosts);
    json_decref(remote->headers);
    *remote = (struct remote){0};
}
