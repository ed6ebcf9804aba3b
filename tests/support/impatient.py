"""`cardtable serve`, with its time-outs cut to what a test can wait for."""

import runpy

from cardtable.api.options import ApiOptions
from cardtable.runtime.access import identity_providers

if __name__ == "__main__":
    vars(ApiOptions.timeouts).update(request=1, idle=1, stall=1)
    identity_providers.KEYS_STAY_FRESH = 1
    runpy.run_module("cardtable", run_name="__main__")
