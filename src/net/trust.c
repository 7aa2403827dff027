#include "net/trust.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

#define PEM_START "-----BEGIN CERTIFICATE-----"
#define MOST_BYTES (4 * MIB)

typedef STACK_OF(X509) certificates;

static void certificates_free(certificates **list)
{
    sk_X509_pop_free(*list, X509_free);
}
#define auto_certificates CLEANUP(certificates_free)

static void add_once(certificates *list, X509 *certificate)
{
    for (int i = 0; i < sk_X509_num(list); i++) {
        if (X509_cmp(sk_X509_value(list, i), certificate) == 0) {
            X509_free(certificate);
            return;
        }
    }
    sk_X509_push(list, certificate);
}

/* Returns how many of the text's certificates could not be read. */
static int add_pem(certificates *list, const char *text)
{
    int damaged = 0;
    for (const char *start = strstr(text, PEM_START); start;) {
        const char *next = strstr(start + 1, PEM_START);
        BIO *input = BIO_new_mem_buf(start, next ? (int)(next - start) : -1);
        X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, (char[]){""});
        BIO_free(input);
        if (certificate)
            add_once(list, certificate);
        else
            damaged++;
        start = next;
    }
    ERR_clear_error();
    return damaged;
}

static bool add_users(certificates *list, const char *path, struct error *err)
{
    auto_strbuf struct strbuf bytes = {0};
    if (!fs_read(path, MOST_BYTES, &bytes, err))
        return error_status(err, STATUS_USAGE) || error_context(err, "--ca-cert");
    const unsigned char *der = (const unsigned char *)strbuf_text(&bytes);
    X509 *lone = d2i_X509(NULL, &der, (long)bytes.length);
    ERR_clear_error();
    auto_error struct error not_text = {0};
    auto_strbuf struct strbuf text = {0};
    int damaged = 0;
    if (lone)
        add_once(list, lone);
    else if (text_decode(strbuf_text(&bytes), bytes.length, &text, &not_text))
        damaged = add_pem(list, strbuf_text(&text));
    if (!damaged && sk_X509_num(list) > 0)
        return true;
    error_set(err, STATUS_USAGE, "--ca-cert: '%s' holds %s certificate", path, damaged ? "a damaged" : "no");
    return error_hint(err, "give the authority's certificate as PEM, which starts with " PEM_START);
}

const char *trust_system_bundle(void)
{
    for (const char *const *path = WORDS("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                         "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem",
                                         "/etc/ssl/cert.pem", X509_get_default_cert_file());
         *path; path++)
        if (fs_is_file(*path))
            return *path;
    return NULL;
}

static void add_systems(certificates *list)
{
    const char *const bundles[] = {env_text("SSL_CERT_FILE"), trust_system_bundle()};
    for (size_t i = 0; i < COUNT_OF(bundles); i++) {
        auto_error struct error ignored = {0};
        auto_strbuf struct strbuf text = {0};
        if (bundles[i] && fs_is_file(bundles[i]) && fs_read_text(bundles[i], MOST_BYTES, &text, &ignored)) {
            add_pem(list, strbuf_text(&text));
            return;
        }
    }
    log_warn("found none of this system's certificate authorities, so the build trusts only those of --ca-cert");
}

static void write_pem(const certificates *list, struct strbuf *out)
{
    BIO *memory = BIO_new(BIO_s_mem());
    for (int i = 0; i < sk_X509_num(list); i++)
        PEM_write_bio_X509(memory, sk_X509_value(list, i));
    char *text = NULL;
    long length = BIO_get_mem_data(memory, &text);
    strbuf_add_bytes(out, text, (size_t)length);
    BIO_free(memory);
}

static void add_number(struct strbuf *out, uint64_t number, int bytes)
{
    while (bytes--)
        strbuf_add_char(out, (char)(number >> (8 * bytes)));
}

static void add_java_text(struct strbuf *out, const char *text)
{
    add_number(out, strlen(text), 2);
    strbuf_add(out, text);
}

/* The format's check on the file: SHA-1 over the password in UTF-16, a fixed phrase and all that came before. */
static void add_store_digest(struct strbuf *store)
{
    auto_strbuf struct strbuf input = {0};
    for (const char *letter = TRUST_STORE_PASSWORD; *letter; letter++)
        add_number(&input, (unsigned char)*letter, 2);
    strbuf_add(&input, "Mighty Aphrodite");
    strbuf_add_bytes(&input, store->data, store->length);
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    EVP_Digest(input.data, input.length, digest, &size, EVP_sha1(), NULL);
    strbuf_add_bytes(store, digest, size);
}

/* JKS, because OpenSSL before 3.2 cannot mark a PKCS #12 entry as trusted by Java, and Bazel ships no keytool. */
static void write_store(const certificates *list, struct strbuf *out)
{
    enum { VERSION = 2, TRUSTED_CERTIFICATE = 2 };
    add_number(out, 0xfeedfeed, 4);
    add_number(out, VERSION, 4);
    add_number(out, (uint64_t)sk_X509_num(list), 4);
    for (int i = 0; i < sk_X509_num(list); i++) {
        auto_free char *alias = xformat("authority-%d", i);
        unsigned char *der = NULL;
        int length = i2d_X509(sk_X509_value(list, i), &der);
        add_number(out, TRUSTED_CERTIFICATE, 4);
        add_java_text(out, alias);
        add_number(out, 0, 8); /* the time of its entry */
        add_java_text(out, "X.509");
        add_number(out, (uint64_t)length, 4);
        strbuf_add_bytes(out, der, (size_t)length);
        OPENSSL_free(der);
    }
    add_store_digest(out);
}

static bool write_file(const certificates *list, void (*encode)(const certificates *list, struct strbuf *out),
                       const char *folder, const char *name, struct error *err)
{
    auto_free char *path = path_join(folder, name);
    auto_strbuf struct strbuf bytes = {0};
    encode(list, &bytes);
    return atomic_file_write(path, bytes.data, bytes.length, 0644, err);
}

bool trust_write(const char *ca_cert, const char *folder, struct error *err)
{
    auto_certificates certificates *list = sk_X509_new_null();
    if (!add_users(list, ca_cert, err))
        return false;
    add_systems(list);
    return write_file(list, write_pem, folder, TRUST_BUNDLE, err) &&
           write_file(list, write_store, folder, TRUST_STORE, err);
}

bool trust_read(const char *ca_cert, struct strbuf *pem, struct error *err)
{
    auto_certificates certificates *list = sk_X509_new_null();
    if (!add_users(list, ca_cert, err))
        return false;
    write_pem(list, pem);
    return true;
}
