/*
 * What xlabuild needs to know about a URL. All of it goes through libcurl's own
 * parser, so that a check here and the transfer cannot read a URL differently.
 */
#pragma once

#include <stdbool.h>

/* An absolute http:// or https:// URL. The others here return false or NULL for anything else. */
bool http_url_is_valid(const char *url);

bool http_url_is_secure(const char *url);
bool http_url_is_loopback(const char *url);

/* The same scheme, host and port. */
bool http_url_same_origin(const char *one, const char *other);

char *http_url_host(const char *url);

/* The last part of the path, decoded. */
char *http_url_filename(const char *url);

/* Where `reference`, which may be relative, leads from `base`. */
char *http_url_resolve(const char *base, const char *reference);

/* For messages: without the user, password and query, which may be secret. Never NULL. */
char *http_url_redact(const char *url);

/* Percent-encodes text for use as one path segment or one query value. */
char *http_url_escape(const char *text);
