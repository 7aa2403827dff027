#include "base/sha256.h"

#include "base/fs.h"
#include "base/text.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { CHUNK_SIZE = 256 * 1024 };

static void require(bool done)
{
    if (!done) {
        fputs("xlabuild: OpenSSL cannot compute SHA-256\n", stderr);
        abort();
    }
}

static EVP_MD_CTX *started(struct sha256 *hash)
{
    if (!hash->state) {
        hash->state = EVP_MD_CTX_new();
        require(hash->state && EVP_DigestInit_ex(hash->state, EVP_sha256(), NULL));
    }
    return hash->state;
}

void sha256_add(struct sha256 *hash, const void *bytes, size_t size)
{
    require(EVP_DigestUpdate(started(hash), bytes, size));
}

void sha256_add_field(struct sha256 *hash, const char *text)
{
    sha256_add(hash, text, strlen(text) + 1);
}

void sha256_finish(struct sha256 *hash, char hex[SHA256_HEX_SIZE])
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    require(EVP_DigestFinal_ex(started(hash), digest, NULL));
    for (size_t i = 0; i < SHA256_HEX_SIZE / 2; i++)
        snprintf(hex + 2 * i, 3, "%02x", digest[i]);
    sha256_clear(hash);
}

void sha256_clear(struct sha256 *hash)
{
    EVP_MD_CTX_free(hash->state);
    hash->state = NULL;
}

void sha256_bytes(const void *bytes, size_t size, char hex[SHA256_HEX_SIZE])
{
    struct sha256 hash = {0};
    sha256_add(&hash, bytes, size);
    sha256_finish(&hash, hex);
}

bool sha256_file(const char *path, char hex[SHA256_HEX_SIZE], struct error *err)
{
    auto_close int fd = -1;
    if (!fs_open(path, &fd, err))
        return false;
    auto_sha256 struct sha256 hash = {0};
    auto_free char *chunk = xmalloc(CHUNK_SIZE);
    for (size_t got = CHUNK_SIZE; got == CHUNK_SIZE;) {
        if (!fs_read_some(fd, chunk, CHUNK_SIZE, &got, path, err))
            return false;
        sha256_add(&hash, chunk, got);
    }
    sha256_finish(&hash, hex);
    return true;
}

bool sha256_file_matches(const char *path, const char *hex)
{
    auto_error struct error unread = {0};
    char found[SHA256_HEX_SIZE];
    return sha256_file(path, found, &unread) && text_equal(found, hex);
}

size_t sha256_label_length(const char *text)
{
    static const char label[] = "sha256:";
    return strncasecmp(text, label, strlen(label)) == 0 ? strlen(label) + strspn(text + strlen(label), " ") : 0;
}

bool sha256_parse(const char *text, char hex[SHA256_HEX_SIZE])
{
    auto_free char *trimmed = text_trimmed(text);
    const char *digits = trimmed + sha256_label_length(trimmed);
    if (strlen(digits) != SHA256_HEX_SIZE - 1 || !text_only(digits, TEXT_DIGITS "abcdefABCDEF"))
        return false;
    memcpy(hex, digits, SHA256_HEX_SIZE);
    text_lower(hex);
    return true;
}
