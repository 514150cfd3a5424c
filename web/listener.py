"""The socket that HTTP pages are served on."""

from socket import AF_INET, AF_INET6, create_server, socket

from timely_tips.model.errors import TimelyTipsError


def listen(host: str, port: int) -> tuple[socket, str]:
    """A listening socket and its URL. Port 0 picks a free one."""
    family, name = (AF_INET6, f"[{host}]") if ":" in host else (AF_INET, host)
    try:
        listener = create_server((host, port), family=family)
    except OSError as error:
        raise TimelyTipsError(f"cannot serve --http-port {port}: {error}") from None
    return listener, f"http://{name}:{listener.getsockname()[1]}/"
