"""A network of hosts, each a network namespace, and partitions between them.

Only a process that has a new, empty namespace of its own may build one: see isolation.py. The
namespaces have no names. Each lasts as long as its processes, so none can be left behind.
"""

import json
import socket
import subprocess
from functools import partial
from pathlib import Path

from tests.support.processes import Host, require_program
from tests.support.servers import Servers
from tests.support.waiting import PATIENCE, at_once, wait_until

SUBNET = "192.0.2"
"""Reserved for examples. Nothing here has a route to anywhere else."""
RULES = """table inet partition {
  chain input { type filter hook input priority 0; %s counter drop; }
}"""


class Network(Servers):
    """Starts every replica and Redis node on a new host. All else runs on `own_host`."""

    def __init__(self, directory):
        super().__init__(directory)
        if [name for _, name in socket.if_nameindex()] != ["lo"] or _is_up("lo"):
            raise RuntimeError("A network is built only in a new namespace")
        self.hosts = []
        self.own_host = Host(f"{SUBNET}.1")
        self._dropping = []
        _ip(self.own_host, "link add hub type bridge", *_bring_up("hub", self.own_host))

    def new_host(self):
        number = len(self.hosts) + 2
        holder = self.process([require_program("unshare"), "--net", "sleep", "3600"])
        namespace = Path(f"/proc/{holder.pid}/ns/net")
        wait_until(lambda: not namespace.samefile("/proc/self/ns/net"), "a namespace")
        host = Host(f"{SUBNET}.{number}", (require_program("nsenter"), f"--net={namespace}"))
        _ip(
            self.own_host,
            f"link add port{number} type veth peer name eth0 netns {holder.pid}",
            f"link set port{number} master hub up",
        )
        _ip(host, *_bring_up("eth0", host))
        self.hosts.append(host)
        return host

    def cut(self, side, other_side):
        """Silently drop every packet between the two lists of hosts, until `heal`."""
        rules = {}
        for hosts, senders in ((side, other_side), (other_side, side)):
            addresses = ", ".join(sender.address for sender in senders)
            rules |= dict.fromkeys(hosts, f"ip saddr {{ {addresses} }}")
        at_once(partial(self._drop, host, which) for host, which in rules.items())

    def lose(self, hosts, percent):
        """Drop that share of the packets that reach these hosts, until `heal`."""
        for host in hosts:
            self._drop(host, f"iifname eth0 numgen random mod 100 < {percent}")

    def heal(self):
        """Returns how many packets were dropped."""
        dropped = 0
        while self._dropping:
            host = self._dropping.pop()
            listed = json.loads(_run(host, "nft", "--json", "list", "table", "inet", "partition"))
            rules = [entry["rule"] for entry in listed["nftables"] if "rule" in entry]
            dropped += sum(rule["expr"][-2]["counter"]["packets"] for rule in rules)
            _run(host, "nft", "delete", "table", "inet", "partition")
        return dropped

    def _drop(self, host, which):
        _run(host, "nft", "--file", "-", text=RULES % which)
        self._dropping.append(host)


def _is_up(link):
    return "UP" in json.loads(_run(Host(""), "ip", "--json", "link", "show", link))[0]["flags"]


def _bring_up(link, host):
    return "link set lo up", f"address add {host.address}/24 dev {link}", f"link set {link} up"


def _ip(host, *commands):
    _run(host, "ip", "-batch", "-", text="\n".join(commands))


def _run(host, program, *words, text=""):
    command = [*host.enter, require_program(program), *words]
    options = {"stdout": subprocess.PIPE, "text": True, "timeout": PATIENCE}
    return subprocess.run(command, input=text, check=True, **options).stdout
