"""A process under filters. It runs each line of its input as Python, and prints the value."""

import ctypes
import os
import select  # noqa: F401
import signal  # noqa: F401
import socket  # noqa: F401
import struct
import sys
import threading  # noqa: F401

libc = ctypes.CDLL(None, use_errno=True)
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 22, 38


def call(function, *args):
    """The result or a negative errno. Unlike Python's own calls, this does not retry."""
    words = [ctypes.c_ulong(arg) if isinstance(arg, int) else arg for arg in args]
    result = getattr(libc, function)(*words)
    return -ctypes.get_errno() if result == -1 else result


def load(code):
    buffer = ctypes.create_string_buffer(code)
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    return call("prctl", PR_SET_SECCOMP, 2, header)


for line in sys.stdin:
    os.write(1, f"{eval(line)!r}\n".encode())
