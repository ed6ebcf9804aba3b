"""The fault suite and the soak: `python -m tests.chaos --help`, and docs/faults.md.

A `stage` is Redis, three replicas and HAProxy. A `crowd` of `clients` plays on it over the
`transports`, and writes a `journal`. Meanwhile the `plans` bring on faults, and afterwards the
`checker` holds the journal against what Redis has stored.
"""
