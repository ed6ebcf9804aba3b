"""A proxy through which Redis's clock seems wrong."""

import re

from tests.support.proxy import Proxy

TIME_REPLY = re.compile(rb"(?<=\*2\r\n\$10\r\n)\d{10}(?=\r\n\$[1-6]\r\n)")


class ShiftedClock(Proxy):
    """Set `shift` to add that many seconds to every reply to TIME. `replies` counts those."""

    def __init__(self, redis):
        self.shift = self.replies = 0
        super().__init__(redis.port)

    def _pump(self, link, source, sink, may_pass):
        is_reply = may_pass == self._pass_reply
        super()._pump(link, source, _Rewriting(sink, self._shifted) if is_reply else sink, may_pass)

    def _shifted(self, seconds):
        self.replies += 1
        return b"%d" % (int(seconds[0]) + self.shift)


class _Rewriting:
    def __init__(self, sink, rewrite):
        self.sendall = lambda data: sink.sendall(TIME_REPLY.sub(rewrite, data))
