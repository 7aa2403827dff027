"""A download site and a proxy in front of it, both on loopback."""

import base64
import select
import socket
from urllib.parse import unquote, urlsplit

from support.loopback import Reply, Service, ranged_reply


class FileServer(Service):
    """Serves `files`, a dict from a path without its leading slash to bytes or a Path."""

    def __init__(self, files=None, tls=None):
        super().__init__(tls)
        self.files = dict(files or {})
        self.url = self.listen(self.serve)

    def serve(self, request):
        content = self.files.get(unquote(request.path[1:]))
        return Reply(404, b"no such file") if content is None else ranged_reply(request, content)


class Proxy(Service):
    """Asks for `credentials` ("user:password"), and leads to one FileServer and nowhere else."""

    def __init__(self, site, credentials):
        super().__init__()
        self._site = site
        self._expected = "Basic " + base64.b64encode(credentials.encode()).decode()
        self.address = urlsplit(self.listen(self._serve)).netloc

    def _serve(self, request):
        if request.headers.get("Proxy-Authorization") != self._expected:
            return Reply(407, headers={"Proxy-Authenticate": 'Basic realm="tests"'})
        if request.method != "CONNECT":
            return self._site.serve(request)
        site = urlsplit(self._site.url)
        with socket.create_connection((site.hostname, site.port)) as inner:
            request.connection.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            _relay(request.connection, inner)
        return None


def _relay(one, other):
    while True:
        for source in select.select([one, other], [], [])[0]:
            data = source.recv(1 << 16)
            if not data:
                return
            (other if source is one else one).sendall(data)
