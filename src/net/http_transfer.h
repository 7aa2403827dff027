/* One exchange with one server: the part of http.h that drives libcurl. Only http.c calls it. */
#pragma once

#include "net/http.h"

bool http_transfer(struct http_client *client, const struct http_request *request, struct http_response *response,
                   struct error *err);

/* The error for a proxy's 407. */
bool http_proxy_refusal(struct error *err);
