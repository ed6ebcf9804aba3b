"""`cardtable serve`, with its time-outs cut to what a test can wait for."""

import os
import runpy

from cardtable.api.options import ApiOptions
from cardtable.runtime.access import identity_providers

if __name__ == "__main__":
    vars(ApiOptions.timeouts).update(request=1, stall=1)
    os.environ.setdefault("CARDTABLE_KEEP_ALIVE_TIMEOUT", "1s")
    identity_providers.KEYS_STAY_FRESH = 1
    runpy.run_module("cardtable", run_name="__main__")
