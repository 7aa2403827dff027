/*
 * Only for the static Linux program. glibc and OpenSSL load plug-ins from the system that they run on, and those are
 * made for that system's own C library. This keeps all three kinds out: name services, providers and character sets.
 */
#include "base/memory.h"

#ifdef __linux__
#include <errno.h>
#include <iconv.h>
#include <nss.h>
#include <openssl/crypto.h>
#include <stdint.h>
#include <string.h>

__attribute__((constructor)) static void use_only_what_is_built_in(void)
{
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
    __nss_configure_lookup("group", "files");
    __nss_configure_lookup("services", "files");
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}

/* The linker's --wrap sends each call of iconv here. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,performance-no-int-to-ptr)
iconv_t __real_iconv_open(const char *to, const char *from);
size_t __real_iconv(iconv_t converter, char **in, size_t *in_left, char **out, size_t *out_left);
int __real_iconv_close(iconv_t converter);
iconv_t __wrap_iconv_open(const char *to, const char *from);
size_t __wrap_iconv(iconv_t converter, char **in, size_t *in_left, char **out, size_t *out_left);
int __wrap_iconv_close(iconv_t converter);

/* Their addresses stand for the two converters that glibc has only as plug-ins. */
static char from_little_endian;
static char from_big_endian;

static bool is_built_in(const char *name)
{
    return !*name || strcmp(name, "UTF-8") == 0 || strcmp(name, "ANSI_X3.4-1968") == 0;
}

iconv_t __wrap_iconv_open(const char *to, const char *from)
{
    if (strcmp(to, "UTF-8") == 0 && strcmp(from, "UTF-16LE") == 0)
        return &from_little_endian;
    if (strcmp(to, "UTF-8") == 0 && strcmp(from, "UTF-16BE") == 0)
        return &from_big_endian;
    if (is_built_in(to) && is_built_in(from))
        return __real_iconv_open(to, from);
    errno = EINVAL;
    return (iconv_t)-1;
}

static uint32_t unit_at(const char *bytes, bool big_endian)
{
    return (uint32_t)(unsigned char)bytes[!big_endian] << 8 | (unsigned char)bytes[big_endian];
}

static size_t stop(int reason)
{
    errno = reason;
    return (size_t)-1;
}

size_t __wrap_iconv(iconv_t converter, char **in, size_t *in_left, char **out, size_t *out_left)
{
    bool big_endian = converter == &from_big_endian;
    if (!big_endian && converter != &from_little_endian)
        return __real_iconv(converter, in, in_left, out, out_left);
    while (in && *in && *in_left) {
        if (*in_left < 2)
            return stop(EINVAL);
        uint32_t point = unit_at(*in, big_endian);
        size_t taken = (point & 0xF800) == 0xD800 ? 4 : 2;
        if (*in_left < taken)
            return stop(EINVAL);
        if (taken == 4) {
            uint32_t low = unit_at(*in + 2, big_endian);
            if (point >= 0xDC00 || (low & 0xFC00) != 0xDC00)
                return stop(EILSEQ);
            point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
        }
        size_t given = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
        if (*out_left < given)
            return stop(E2BIG);
        for (size_t i = given - 1; i > 0; i--, point >>= 6)
            (*out)[i] = (char)(0x80 | (point & 0x3F));
        **out = (char)(given == 1 ? point : 0xFF00U >> given | point);
        *in += taken;
        *in_left -= taken;
        *out += given;
        *out_left -= given;
    }
    return 0;
}

int __wrap_iconv_close(iconv_t converter)
{
    return converter == &from_little_endian || converter == &from_big_endian ? 0 : __real_iconv_close(converter);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,performance-no-int-to-ptr)
#endif
