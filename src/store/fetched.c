#include "store/fetched.h"

#include "base/text.h"
#include "recipe/variant.h"

#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

/* The MD5 of the text in unpadded lower-case base32. It only names a file, and must match the Elixir package's. */
static bool short_hash(const char *text, struct strbuf *out, struct error *err)
{
    unsigned char digest[EVP_MAX_MD_SIZE + 1] = {0};
    unsigned size = 0;
    if (!EVP_Digest(text, strlen(text), digest, &size, EVP_md5(), NULL))
        return error_set(err, STATUS_HOST, "OpenSSL does not offer MD5, which the cache's file names need");
    for (unsigned bit = 0; bit < size * 8; bit += 5) {
        unsigned pair = (unsigned)digest[bit / 8] << 8 | digest[bit / 8 + 1];
        strbuf_add_char(out, "abcdefghijklmnopqrstuvwxyz234567"[pair >> (11 - bit % 8) & 31]);
    }
    return true;
}

bool fetched_path_for_url(const struct store *store, const struct recipe *recipe, const char *url, char **path,
                          struct error *err)
{
    auto_free char *folder = store_shared(store, recipe->version, SHARED_EXTERNAL);
    auto_strbuf struct strbuf hash = {0};
    if (!short_hash(url, &hash, err))
        return false;
    *path = xformat("%s/%s-%s.tar.gz", folder, recipe->archive, hash.data);
    return true;
}

/* A fork's recipe names the fork, but its archives still bear the default recipe's names. */
static bool may_share(const struct recipe *recipe, const struct recipe *standard, const struct fetched_archive *archive)
{
    bool has_standard_name = text_equal(standard->archive, recipe->archive);
    const char *owner = json_text((has_standard_name ? standard : recipe)->json, "release.repository");
    if (!owner || text_equal(variant_pinned_checksum(recipe, owner, archive->name), archive->sha256))
        return true;
    return archive->repository && strcasecmp(archive->repository, owner) == 0 &&
           (archive->on_github_com || !has_standard_name);
}

bool fetched_path_for_release(const struct store *store, const struct recipe *recipe,
                              const struct fetched_archive *archive, char **path, struct error *err)
{
    auto_recipe struct recipe standard = {0};
    if (!recipe_load(RECIPE_DEFAULT, &standard, err))
        return false;
    bool shared = may_share(recipe, &standard, archive);
    auto_free char *folder = store_shared(store, recipe->version, shared ? SHARED_DOWNLOAD : SHARED_EXTERNAL);
    auto_strbuf struct strbuf hash = {0};
    if (!shared && !short_hash(archive->origin, &hash, err))
        return false;
    *path = xformat("%s/%s%s%s", folder, strbuf_text(&hash), shared ? "" : "/", archive->name);
    return true;
}
