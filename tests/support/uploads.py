"""A caller whose connection stalls in the middle of a request."""

import socket
from contextlib import suppress


def stalled_upload(port, size):
    """Sends all but the last byte of a body of that size."""
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    with suppress(ConnectionError):  # it was refused already
        head = b"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % size
        connection.sendall(head + bytes(size - 1))
    return connection
