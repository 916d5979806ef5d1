"""A proxy for a farm's API, which passes on requests for jobs and loses their replies."""

import http.server
import re
import threading
from contextlib import closing

MAKES_A_JOB = re.compile(r"/api/v1/jobs(/\d+/retry)?(\?(?!.*dry_run)|$)")


class Handler(http.server.BaseHTTPRequestHandler):
    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def forward(self):
        proxy = self.server
        if self.headers["Expect"]:
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        token = {name: self.headers[name] for name in ["Authorization"] if name in self.headers}
        with closing(proxy.farm.send(self.command, self.path, self.read_body(), token)) as farm:
            reply = farm.getresponse()
            body = reply.read()
        is_for_job = self.command == "POST" and MAKES_A_JOB.match(self.path)
        loss = proxy.losses.pop(0) if is_for_job and proxy.losses else None
        if loss == "gateway":
            self.send_error(504)
        elif loss != "closed":
            self.send_response(reply.status)
            self.send_header("Content-Type", reply.headers["Content-Type"])
            self.end_headers()
            self.wfile.write(body[:10] if loss == "cut" else body)

    do_GET = do_POST = forward

    def log_message(self, *_):
        pass


class LossyProxy(http.server.ThreadingHTTPServer):
    """`losses` says what becomes of the next replies: "closed", "cut" or "gateway"."""

    def __init__(self, farm):
        super().__init__(("127.0.0.1", 0), Handler)
        self.farm, self.losses = farm, []
        self.env = {**farm.env, "GPUFARM_URL": f"http://127.0.0.1:{self.server_port}"}
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def cli(self, *args, env=None, **options):
        """As the farm's, but through the proxy."""
        return self.farm.cli(*args, env={**self.env, **(env or {})}, **options)
