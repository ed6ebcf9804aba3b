"""Addresses, ports and certificates, with failures that fit on one line."""

import errno
import ipaddress
import socket
import ssl
from typing import Any

from cardtable.api.options import ApiOptions

_ABSENT = (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def cannot_listen(what: str, options: ApiOptions, port: int, why: str) -> OSError:
    return OSError(f"Cannot serve {what} on {address(options.host, port)}: {why}")


def bind(what: str, options: ApiOptions, port: int) -> list[socket.socket]:
    """A socket for each of the host's addresses, all on one port, and not yet listening."""
    sockets: list[socket.socket] = []
    try:
        if not 0 <= port <= 65535:
            raise ValueError("a port is a number from 0 to 65535")
        found = socket.getaddrinfo(options.host, None, type=socket.SOCK_STREAM)
        places = list(dict.fromkeys((entry[0], entry[4]) for entry in found))
        for left, (family, place) in zip(range(len(places), 0, -1), places, strict=True):
            try:
                sockets.append(_bound(family, (place[0], port, *place[2:]), options.reuse_port))
                port = sockets[0].getsockname()[1]
            except OSError as error:
                # Where IPv6 is off, "::" still means every address, and "localhost" names ::1 too.
                if error.errno in _ABSENT and place[0] == "::":
                    sockets.append(_bound(socket.AF_INET, ("0.0.0.0", port), options.reuse_port))
                elif error.errno not in _ABSENT or (left == 1 and not sockets):
                    raise
    except (OSError, ValueError) as error:
        for sock in sockets:
            sock.close()
        why = getattr(error, "strerror", None) or str(error)
        raise cannot_listen(what, options, port, why) from None
    return sockets


def _bound(family: int, place: tuple[Any, ...], reuse_port: bool) -> socket.socket:
    sock = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if reuse_port:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        if place[0] == "::":
            sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        sock.bind(place)
    except OSError:
        sock.close()
        raise
    return sock


def tls_context(options: ApiOptions) -> ssl.SSLContext | None:
    """None if TLS is off. Without `tls_key`, the key must be in the certificate's file."""
    if options.tls_cert is None:
        if options.tls_key is not None:
            raise OSError(f"Cannot use the TLS key {options.tls_key} without a certificate")
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_alpn_protocols(["http/1.1"])
    try:
        # With no password given, OpenSSL would prompt for one.
        context.load_cert_chain(options.tls_cert, options.tls_key, password="")
    except OSError as error:
        pem = "they must be in PEM form and belong together, and the key must have no password"
        why = pem if isinstance(error, ssl.SSLError) else error.strerror
        files = f"certificate {options.tls_cert} and key {options.tls_key or options.tls_cert}"
        raise OSError(f"Cannot use the TLS {files}: {why}") from None
    return context
