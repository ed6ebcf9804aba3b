"""The far end of puppet.py, for the async Python client."""

import asyncio
import inspect
import itertools
import json
import signal
import sys

from cardtable_client import AsyncPlayer, AsyncPortal, CardTableError
from tests.clients.puppet import decode, encode

objects = []
waiting = {}
ids = itertools.count()


def keep(value):
    objects.append(value)
    return {"$handle": len(objects) - 1}


def write(**message):
    print(json.dumps(encode(message, keep)), flush=True)


def function(handle):
    def call(*args):
        if args:
            return write(function=handle, args=args)
        number = next(ids)
        waiting[number] = asyncio.get_running_loop().create_future()
        write(function=handle, id=number)
        return waiting[number]

    return call


async def perform(handle, method, args, keywords):
    if handle is None:
        return {"Portal": AsyncPortal, "Player": AsyncPlayer}[method](*args, **keywords)
    if method == "__next__":
        return await anext(objects[handle], None)
    member = getattr(objects[handle], method)
    result = member(*args, **keywords) if callable(member) else member
    if inspect.isasyncgen(result):
        return [item async for item in result]
    return await result if inspect.isawaitable(result) else result


async def answer(id, **call):
    try:
        write(id=id, result=await perform(**call))
    except Exception as error:
        write(id=id, thrown=error if isinstance(error, CardTableError) else repr(error))


def settle(id, result=None, thrown=None):
    future = waiting.pop(id)
    if future.cancelled():
        return
    if thrown:
        future.set_exception(OSError(thrown) if isinstance(thrown, str) else thrown)
    else:
        future.set_result(result)


async def main():
    async with asyncio.TaskGroup() as calls:
        while line := await asyncio.to_thread(sys.stdin.readline):
            message = decode(json.loads(line), function)
            if "method" in message:
                calls.create_task(answer(**message))
            else:
                settle(**message)
        # If the tests were killed, a session that they left open would reconnect for ever.
        signal.alarm(20)


if __name__ == "__main__":
    asyncio.run(main())
