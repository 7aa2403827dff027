#include "github/asset.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

/* A release holds 1000 assets at most, so its longest list of checksums is far smaller. */
static const uint64_t largest_list = 4 * MIB;

char *asset_final_name(const char *name)
{
    for (const char *const *suffix = WORDS(ASSET_SPARE_SUFFIX, ASSET_ASIDE_SUFFIX); *suffix; suffix++)
        if (text_ends(name, *suffix))
            return xstrndup(name, strlen(name) - strlen(*suffix));
    return NULL;
}

struct asset asset_read(const json_t *value)
{
    struct asset asset = {.id = json_count(value, "id"),
                          .name = json_text_or(value, "name", ""),
                          .size = (uint64_t)json_count(value, "size"),
                          .finished = text_equal(json_text(value, "state"), "uploaded")};
    const char *digest = text_after(json_text_or(value, "digest", ""), "sha256:");
    if (digest)
        sha256_parse(digest, asset.sha256);
    return asset;
}

bool asset_list(struct github *github, const struct release *release, json_t **assets, struct error *err)
{
    auto_free char *url = github_url(github, "/releases/%" JSON_INTEGER_FORMAT "/assets", release->id);
    auto_github_call struct github_call call = {
        .doing = "list the release's assets", .request.url = url, .on_404 = GITHUB_404_MAY_PASS};
    if (release->id && !github_list(github, &call, err))
        return false;
    json_decref(*assets);
    *assets = release->id ? json_incref(call.value) : json_array();
    return true;
}

struct asset asset_find(const json_t *assets, const char *name, const char *suffix)
{
    json_each_item (value, assets)
        if (text_equal(text_after(json_text_or(value, "name", ""), name), suffix))
            return asset_read(value);
    return (struct asset){.name = ""};
}

char *asset_url(const struct github *github, const struct asset *asset)
{
    return github_url(github, "/releases/assets/%" JSON_INTEGER_FORMAT, asset->id);
}

struct reading {
    struct sha256 hash;
    struct strbuf *kept; /* or NULL */
    uint64_t size;
};

static bool take_bytes(void *context, const struct http_headers *headers, const void *bytes, size_t size,
                       struct error *err)
{
    struct reading *reading = context;
    (void)headers;
    (void)err;
    sha256_add(&reading->hash, bytes, size);
    reading->size += size;
    if (reading->kept && reading->size <= largest_list)
        strbuf_add_bytes(reading->kept, bytes, size);
    return true;
}

/* A body that only the closing of its connection ends can be short unnoticed, so it is measured. */
static bool read_once(struct github *github, struct github_call *call, struct asset *asset, struct strbuf *kept,
                      struct error *err)
{
    struct reading reading = {.kept = kept};
    call->request.context = &reading;
    bool answered = github_attempt(github, call, err);
    call->request.context = NULL;
    char sha256[SHA256_HEX_SIZE];
    sha256_finish(&reading.hash, sha256);
    if (!answered)
        return false;
    if (reading.size != asset->size || (*asset->sha256 && !text_equal(sha256, asset->sha256)))
        return github_doubt(call, "the download was cut short or damaged", err);
    memcpy(asset->sha256, sha256, sizeof sha256);
    return true;
}

static bool read_content(struct github *github, struct asset *asset, struct strbuf *kept, struct error *err)
{
    auto_free char *doing = xformat("download '%s'", asset->name);
    auto_free char *url = asset_url(github, asset);
    auto_github_call struct github_call call = {
        .doing = doing,
        .request = {.url = url, .headers = GITHUB_DOWNLOAD_HEADERS, .label = "checking", .sink = take_bytes},
        .on_404 = GITHUB_404_MAY_PASS};
    while (!read_once(github, &call, asset, kept, err)) {
        if (kept)
            strbuf_clear(kept);
        if (!github_retry(github, &call, err))
            return false;
    }
    return true;
}

bool asset_hash(struct github *github, struct asset *asset, struct error *err)
{
    return *asset->sha256 || read_content(github, asset, NULL, err);
}

bool asset_read_checksums(struct github *github, const struct asset *asset, struct checksum_list *list,
                          struct error *err)
{
    if (asset->size > largest_list)
        return error_set(err, STATUS_CHECK, "'%s' is too large for a list of checksums", asset->name);
    struct asset copy = *asset;
    auto_strbuf struct strbuf text = {0};
    if (!read_content(github, &copy, &text, err))
        return false;
    return checksum_list_parse(strbuf_text(&text), text.length, asset->name, list, err) ||
           error_status(err, STATUS_CHECK);
}

/* A sidecar's own digest can show, without a request, that it holds the line for this asset. */
static bool is_known_to_fit(const struct asset *sidecar, const struct asset *asset)
{
    auto_strbuf struct strbuf line = {0};
    char sha256[SHA256_HEX_SIZE];
    checksum_format_line(asset->name, asset->sha256, &line);
    sha256_bytes(line.data, line.length, sha256);
    return *asset->sha256 && text_equal(sha256, sidecar->sha256);
}

bool asset_read_claim(struct github *github, const json_t *assets, const char *name, enum claim *claim,
                      char sha256[SHA256_HEX_SIZE], struct error *err)
{
    struct asset sidecar = asset_find(assets, name, CHECKSUM_SIDECAR_SUFFIX);
    *claim = sidecar.finished ? CLAIM_DAMAGED : CLAIM_ABSENT;
    if (!sidecar.finished)
        return true;
    struct asset asset = asset_find(assets, name, "");
    if (is_known_to_fit(&sidecar, &asset)) {
        *claim = CLAIM_FOUND;
        memcpy(sha256, asset.sha256, SHA256_HEX_SIZE);
        return true;
    }
    auto_checksum_list struct checksum_list list = {0};
    if (!asset_read_checksums(github, &sidecar, &list, err)) {
        if (err->status != STATUS_CHECK)
            return false;
        error_clear(err);
        return true;
    }
    const char *found = checksum_list_find(&list, name);
    if (found && sha256_parse(found, sha256))
        *claim = CLAIM_FOUND;
    return true;
}

bool asset_rename(struct github *github, struct github_call *call, const struct asset *asset, const char *name,
                  struct error *err)
{
    auto_free char *url = asset_url(github, asset);
    json_auto_t *body = json_pack("{ss}", "name", name);
    call->request = (struct http_request){.method = "PATCH", .url = url};
    call->json = body;
    bool answered = github_attempt(github, call, err);
    call->request.url = NULL;
    call->json = NULL;
    return answered && (text_equal(json_text(call->value, "name"), name) ||
                        github_doubt(call, "an asset did not get its new name", err));
}

bool asset_delete(struct github *github, const struct asset *asset, struct error *err)
{
    auto_free char *doing = xformat("delete '%s'", asset->name);
    auto_free char *url = asset_url(github, asset);
    auto_github_call struct github_call call = {
        .doing = doing, .request = {.method = "DELETE", .url = url}, .on_404 = GITHUB_404_IS_ABSENT};
    return github_would(github, "delete '%s'", asset->name) || github_run(github, &call, err);
}
