"""HTTP on a bare socket, for what a good client would never do, and tables to do it at."""

import http.client
import json
import socket

from tests.support.replica import api_key
from tests.support.tables import KING, LARGEST_LABELS, new_table
from tests.support.waiting import PATIENCE

AUTHORIZATION = f"authorization: Bearer {api_key()}"


def connect(server, *, small_buffer=False):
    sock = socket.socket()
    if small_buffer:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    sock.settimeout(PATIENCE)
    sock.connect(("127.0.0.1", server.http_port))
    return sock


def head(request_line, *headers):
    return "\r\n".join([f"{request_line} HTTP/1.1", "host: test", *headers, "", ""]).encode()


def read_reply(sock):
    """The status and the JSON of the next reply."""
    with http.client.HTTPResponse(sock) as reply:
        reply.begin()
        return reply.status, json.load(reply)


def read_to_end(sock):
    received = b""
    try:
        while chunk := sock.recv(65536):
            received += chunk
    except ConnectionResetError:
        pass
    return received


def bulky_table(portal):
    return new_table(portal, KING, labels=LARGEST_LABELS)


def churn(table, changes=60):
    """Make this many updates, and return the table's version."""
    for number in range(changes):
        reply = table.call(0, "SetAutopilot", enabled=number % 2 == 0)
    return reply["table"]["version"]


def is_watched(redis, table):
    channels = redis.client.pubsub_channels() + redis.client.pubsub_shardchannels()
    return any(table.id.encode() in channel for channel in channels)
