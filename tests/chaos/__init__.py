"""The fault suite and the soak: `python -m tests.chaos --help`, and docs/faults.md.

A `stage` is Redis, three replicas and HAProxy. The clients of `play` use it, and write a journal.
Meanwhile the `plans` bring on the `faults`, and afterwards the `checks` hold the journal against
what Redis has stored. For partitions, the whole run takes place in a `network` of its own.
"""
