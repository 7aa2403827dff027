"""Ways for a loopback server to misbehave. Pass one to `Service.inject`."""

import math
import threading
import time

from support.loopback import Reply, body_bytes, flip_bit

ALWAYS = math.inf


def answer(status, body=b"", headers=None):
    """Reply without doing what was asked."""
    return lambda request, proceed: Reply(status, body, dict(headers or {}))


def html(status):
    """The page of a gateway or a captive portal."""
    page = b"<!DOCTYPE html>\n<html><body><h1>Something went wrong</h1></body></html>\n"
    return answer(status, page, {"Content-Type": "text/html"})


def redirect(status, location):
    return answer(status, headers={"Location": location})


def hang_up(request, proceed):
    """Close the connection without acting or replying."""


def lose_reply(request, proceed):
    """Do what was asked, then close the connection without a word."""
    proceed()


def act_then(fault):
    """Do what was asked, then reply as `fault` does."""

    def run(request, proceed):
        reply = proceed()
        return fault(request, lambda: reply)

    return run


def _with(**changes):
    def run(request, proceed):
        reply = proceed()
        vars(reply).update(changes)
        return reply

    return run


def cut(framing="length"):
    """Send half of the body. With framing "close", HTTP cannot tell that from all of it."""
    return _with(framing=framing, half_way=lambda: False)


def slow(seconds):
    return _with(seconds=seconds)


def delay(seconds):
    def run(request, proceed):
        time.sleep(seconds)
        return proceed()

    return run


def corrupt(request, proceed):
    """Change one bit of the reply's body."""
    reply = proceed()
    reply.body = flip_bit(body_bytes(reply))
    return reply


def garble_upload(request, proceed):
    """Change one bit of the request's body."""
    request.garble = True
    return proceed()


def ignore_range(request, proceed):
    del request.headers["Range"]
    return proceed()


class Stall:
    """Send half of the body, set `reached`, and send the rest once `release` is set."""

    def __init__(self):
        self.reached = threading.Event()
        self.release = threading.Event()

    def __call__(self, request, proceed):
        return _with(half_way=self._wait)(request, proceed)

    def _wait(self):
        self.reached.set()
        return self.release.wait(60)
