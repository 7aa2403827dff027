/*
 * Waiting between the attempts of one operation.
 *
 *     struct http_retry retry = {.client = client};
 *     while (!attempt(&response, err))
 *         if (!http_retry_after(&retry, &response, err))
 *             return false;
 *
 * The delay doubles each time, and is spread a little so that jobs which failed
 * together do not return together.
 */
#pragma once

#include "net/http.h"

struct http_retry {
    const struct http_client *client;
    bool patient; /* sits out a wait of up to an hour, in place of two minutes */
    int failures;
};

/*
 * Reports the failure in `err`, clears it and sleeps. Returns false, leaving `err`
 * for the caller, if the failure will not pass or no attempt is left.
 */
bool http_retry_after(struct http_retry *retry, const struct http_response *response, struct error *err);

/* The delay before the first retry. */
double http_retry_delay(const struct http_settings *settings);
