"""Looking at a replica from outside, as its operator would."""

import contextlib
import json

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.support.waiting import PATIENCE


def log_lines(process):
    """Every whole line, each of which must be JSON."""
    return [json.loads(line) for line in process.logs().split("\n")[:-1]]


def messages(process, level):
    return [line["message"] for line in log_lines(process) if line["level"] == level]


def metrics_text(port):
    url = f"http://127.0.0.1:{port}/metrics"
    return httpx.get(url, trust_env=False, verify=False, timeout=PATIENCE).raise_for_status().text


def metric(port, name, **labels):
    """The sum of the samples that have this name and these labels."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(metrics_text(port))
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


def family_of(process):
    return psutil.Process(process.pid).children(recursive=True)


def alive(processes):
    living = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def only_line(process):
    """What a process said before it failed, which must be one line."""
    assert process.wait() != 0
    (line,) = process.logs().splitlines()
    assert line.startswith("cardtable: ")
    return line
