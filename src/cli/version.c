#include "cli/version.h"

#include <archive.h>
#include <curl/curl.h>
#include <jansson.h>
#include <libdeflate.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

void version_print(void)
{
    printf("xlabuild %s\n", XLABUILD_VERSION);
    printf("libcurl %s\n", curl_version_info(CURLVERSION_NOW)->version);
    printf("jansson %s\n", jansson_version_str());
    puts(archive_version_string());
    puts(OpenSSL_version(OPENSSL_VERSION));
    printf("libdeflate %s\n", LIBDEFLATE_VERSION_STRING);
    printf("zstd %s\n", ZSTD_versionString());
    printf("zlib %s\n", zlibVersion());
#ifdef ISAL_VERSION_TEXT
    puts("ISA-L " ISAL_VERSION_TEXT);
#endif
}
