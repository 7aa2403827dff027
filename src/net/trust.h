/*
 * The certificate authorities for a build behind a proxy that inspects TLS:
 * this system's and the user's, in the forms that git and Bazel's JVM read.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

#define TRUST_BUNDLE "bundle.pem"
#define TRUST_STORE "truststore.jks"
#define TRUST_STORE_PASSWORD "changeit"

/*
 * Writes both files into `folder`. The same authorities give the same bytes.
 * `ca_cert` holds PEM certificates, or one in DER, within 4 MiB; if it does
 * not, the error has STATUS_USAGE. Nothing else in it is copied, so no key is.
 */
bool trust_write(const char *ca_cert, const char *folder, struct error *err);

/* The file of this system's authorities, wherever its distribution keeps it, or NULL. */
const char *trust_system_bundle(void);

/* Appends the user's certificates alone, as PEM. */
bool trust_read(const char *ca_cert, struct strbuf *pem, struct error *err);
