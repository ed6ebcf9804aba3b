"""Drives a client in another language, through probe.go or Probe.java.

A line to the probe has these words between tabs: the server, the credentials, the player to act as
or "-", the timeout and the silence in milliseconds, a command, and its two arguments. Several
credentials are what a token function gives in turn, and "fail" makes it fail. The probe answers
with `message` lines, if any, and then `done` or `error`. Credentials and messages are in hex.
"""

import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass, replace

from cardtable_client.gen import service_pb2
from cardtable_client.gen.session_pb2 import SessionUpdate


class ProbeError(Exception):
    def __init__(self, reason, field, request_id):
        super().__init__(reason, field)
        self.reason, self.field, self.request_id = reason, field, request_id


@contextmanager
def started(command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@dataclass(frozen=True)
class Probe:
    process: subprocess.Popen
    server: str
    secrets: tuple
    player: str = "-"
    timeout: int = 30_000
    silence: int = 30_000

    def but(self, **changes):
        return replace(self, **changes)

    def call(self, rpc, **fields):
        request = getattr(service_pb2, f"{rpc}Request")(**fields)
        (reply,) = self._ask("call", rpc, request.SerializeToString().hex())
        return getattr(service_pb2, f"{rpc}Response").FromString(reply)

    def move(self, table, move):
        list(self._ask("move", table.SerializeToString().hex(), move.SerializeToString().hex()))

    def follow(self, table_id, cursor="", *, close=False):
        """With `close`, another thread closes the watch once it has given an update."""
        command = "close" if close else "follow"
        return map(SessionUpdate.FromString, self._ask(command, table_id, cursor))

    def _ask(self, *command):
        secrets = ",".join(self.secrets).encode().hex()
        words = (self.server, secrets, self.player, self.timeout, self.silence, *command)
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        while True:
            watchdog = threading.Timer(60, self.process.kill)
            watchdog.start()
            kind, *words = self.process.stdout.readline().rstrip("\n").split("\t")
            watchdog.cancel()
            if kind == "done":
                return
            if kind == "error":
                raise ProbeError(*words)
            assert kind == "message", "The probe has crashed or hung"
            yield bytes.fromhex(words[0])
