"""Answers each request in a thread, with the output of a subprocess."""

import http.server
import signal
import subprocess
import sys


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = subprocess.check_output(["/usr/bin/cat", "/srv/index.html"])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)


signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
http.server.ThreadingHTTPServer(("127.0.0.1", 8080), Handler).serve_forever()
