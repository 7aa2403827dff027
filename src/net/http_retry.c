#include "net/http_retry.h"

#include "base/log.h"
#include "base/signals.h"
#include "base/units.h"

#include <stdint.h>

static const double default_delay = 0.25;
static const double longest_wait = 120;
static const double longest_patient_wait = 3660;
enum { MOST_DOUBLINGS = 7 };

double http_retry_delay(const struct http_settings *settings)
{
    return settings->retry_delay > 0 ? settings->retry_delay : default_delay;
}

static double backoff(const struct http_retry *retry)
{
    int doublings = retry->failures < MOST_DOUBLINGS ? retry->failures : MOST_DOUBLINGS;
    double spread = (double)((uint64_t)(clock_seconds() * 1e6) % 1000) / 4000;
    return http_retry_delay(&retry->client->settings) * (1 << doublings) * (1 + spread);
}

bool http_retry_after(struct http_retry *retry, const struct http_response *response, struct error *err)
{
    if (!response->transient || err->status >= STATUS_SIGNAL)
        return false;
    /* A server that has never been reached is more likely a wrong address than an outage. */
    int retries = retry->client->settings.retries;
    if (response->unreachable && !retry->client->answered)
        retries = (retries + 2) / 3;
    if (retry->failures >= retries) {
        if (retry->failures)
            replace_text(&err->message, xformat("%s (%d attempts)", err->message, retry->failures + 1));
        return error_hint(err, "run the same command again; what is finished will not be repeated");
    }
    if (response->wait > (retry->patient ? longest_patient_wait : longest_wait))
        return error_hint(err, "the server asks for a pause of %s; run the same command after it",
                          format_duration(response->wait).text);

    double delay = backoff(retry);
    delay = response->wait > delay ? response->wait : delay;
    retry->failures++;
    log_info("%s; retry %d of %d in %s", err->message, retry->failures, retries, format_duration(delay).text);
    error_clear(err);
    return signals_sleep(delay, err);
}
