"""Works a client in another process as if it were the blocking Python client.

So one set of tests holds all three clients to the same behaviour. Each line between the processes
is a JSON call or answer, in either direction: a token function is a call back to the test.
"""

import base64
import itertools
import json
import subprocess
import threading
from concurrent.futures import Future
from datetime import UTC, datetime, timedelta

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

from cardtable_client import CardTableError, Update
from tests.support.waiting import PATIENCE


def encode(value, other):
    """`other` encodes what cannot travel: a function, a client or a session."""
    match value:
        case timedelta():
            duration = Duration()
            duration.FromTimedelta(value)
            return encode(duration, other)
        case Message():
            data = base64.b64encode(value.SerializeToString()).decode()
            return {"$message": value.DESCRIPTOR.full_name, "data": data}
        case datetime():
            return {"$time": value.timestamp()}
        case CardTableError():
            fields = [value.reason, value.message, value.metadata, value.request_id]
            return {"$error": fields}
        case Update():
            return {"$update": encode([value.table, value.events, value.reset], other)}
        case dict():
            return {key: encode(item, other) for key, item in value.items()}
        case list() | tuple():
            return [encode(item, other) for item in value]
        case str() | int() | float() | None:
            return value
    return other(value)


def decode(value, other):
    match value:
        case {"$message": name, "data": data}:
            descriptor = descriptor_pool.Default().FindMessageTypeByName(name)
            return message_factory.GetMessageClass(descriptor).FromString(base64.b64decode(data))
        case {"$time": seconds}:
            return datetime.fromtimestamp(seconds, UTC)
        case {"$error": [reason, message, metadata, request_id]}:
            error = CardTableError(reason, message, metadata)
            error.request_id = request_id
            return error
        case {"$update": fields}:
            return Update(*decode(fields, other))
        case {"$handle": handle}:
            return other(handle)
        case dict():
            return {key: decode(item, other) for key, item in value.items()}
        case list():
            return [decode(item, other) for item in value]
    return value


class Puppet:
    """Has `Portal` and `Player`, as the module `cardtable_client` does."""

    def __init__(self, command, log_path, **options):
        self._log_path = log_path
        with log_path.open("w") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._process = subprocess.Popen(command, text=True, **pipes, **options)
        self._ids = itertools.count()
        self._waiting = {}
        self._functions = []
        self._writing = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __getattr__(self, name):
        return getattr(Remote(self, None), name)

    def close(self):
        """A client that left a timer or a socket behind would not exit, or would complain."""
        self._process.stdin.close()
        try:
            status = self._process.wait(PATIENCE)
        finally:
            self._process.kill()
            self._reader.join()
            self._process.stdout.close()
        assert (status, self._log_path.read_text()) == (0, "")

    def ask(self, handle, method, args, keywords):
        number = next(self._ids)
        answer = self._waiting[number] = Future()
        self._write(id=number, handle=handle, method=method, args=args, keywords=keywords)
        reply = answer.result(2 * PATIENCE)
        if "thrown" in reply:
            thrown = reply["thrown"]
            raise thrown if isinstance(thrown, CardTableError) else AssertionError(thrown)
        return reply.get("result")

    def _write(self, **message):
        def function(value):
            self._functions.append(value)
            return {"$handle": len(self._functions) - 1}

        with self._writing:
            if not self._process.stdin.closed:
                print(json.dumps(encode(message, function)), file=self._process.stdin, flush=True)

    def _read(self):
        for line in self._process.stdout:
            message = decode(json.loads(line), lambda handle: Remote(self, handle))
            if "function" not in message:
                self._waiting.pop(message["id"]).set_result(message)
            elif "id" in message:
                threading.Thread(target=self._call_back, args=[message], daemon=True).start()
            else:
                self._functions[message["function"]](*message["args"])

    def _call_back(self, message):
        try:
            self._write(id=message["id"], result=self._functions[message["function"]]())
        except CardTableError as error:
            self._write(id=message["id"], thrown=error)
        except Exception as error:
            self._write(id=message["id"], thrown=repr(error))


class Remote:
    """A client or a session in the other process."""

    def __init__(self, puppet, handle):
        self._ask = lambda method, *args, **keywords: puppet.ask(handle, method, args, keywords)

    def __getattr__(self, name):
        if name in ("state", "table"):
            return self._ask(name)
        return lambda *args, **keywords: self._ask(name, *args, **keywords)

    def __repr__(self):
        return self._ask("__repr__")

    def __iter__(self):
        return self

    def __next__(self):
        if update := self._ask("__next__"):
            return update
        raise StopIteration
