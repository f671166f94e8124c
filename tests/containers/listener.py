"""A seccomp agent, as the OCI specification describes one."""

import fcntl
import json
import os
import select
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

NOTIF_RECV = 0xC0502100
NOTIF_SEND = 0xC0182101
PATIENCE = 60


def listen(case, path, error):
    """Fails one notified call with `error`. The future gives the state, the number and the args."""
    server = socket.socket(socket.AF_UNIX)
    case.addCleanup(server.close)
    server.settimeout(PATIENCE)
    server.bind(str(path))
    server.listen()
    pool = ThreadPoolExecutor(1)
    case.addCleanup(pool.shutdown)
    return pool.submit(serve, server, error)


def serve(server, error):
    with server.accept()[0] as connection:
        connection.settimeout(PATIENCE)
        message, (listener,), _, _ = socket.recv_fds(connection, 1 << 16, 4)
    try:
        assert select.select([listener], [], [], PATIENCE)[0], "no call was notified"
        request = fcntl.ioctl(listener, NOTIF_RECV, bytes(80))
        cookie, _pid, _flags, number, _arch, _pointer, *args = struct.unpack("QIIiIQ6Q", request)
        fcntl.ioctl(listener, NOTIF_SEND, struct.pack("QqiI", cookie, 0, -error, 0))
    finally:
        os.close(listener)
    return json.loads(message), number, args
