"""The example in CONTRIBUTING.md, as it is printed."""

import re
from pathlib import Path

from cardtable.store.connection import lua

PAGE = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text(encoding="utf-8")


async def test_the_example_of_a_forced_race(memory):
    names = {"lua": lua}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    await names["test_a_table_is_closed_once"](memory)
    assert len(memory.redis.keys("*:table:*")) == 1
