"""Builds the Go and Java clients with Debian's compilers and libraries, which need no registry."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.clients.kit import ROOT, run
from tests.support.processes import require_program

HERE = Path(__file__).parent
GO_LIBRARIES = Path("/usr/share/gocode")
JARS = [
    Path(f"/usr/share/java/{name}.jar")
    for name in (
        *("grpc-api", "grpc-context", "grpc-core", "grpc-netty", "grpc-stub"),
        *("grpc-protobuf", "grpc-protobuf-lite", "protobuf", "proto-google-common-protos"),
        *("guava", "gson", "jsr305", "perfmark-api", "geronimo-annotation-1.3-spec"),
        *("error_prone_annotations", "jctools-core", "netty-buffer", "netty-codec", "netty-common"),
        *("netty-codec-http", "netty-codec-http2", "netty-handler", "netty-handler-proxy"),
        *("netty-codec-socks", "netty-resolver", "netty-transport"),
    )
]
_FULL_ONLY = ("grpc-protobuf", "proto-google-common-protos")
# These programs end before the optimising compiler would pay for itself.
QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


@dataclass(frozen=True)
class Build:
    """The commands that run the client's example, and the probe beside this file."""

    example: list
    probe: list


def go_sources():
    found = [*ROOT.glob("clients/go/**/*.go"), HERE / "probe.go"]
    return [path for path in found if "gen" not in path.relative_to(ROOT).parts]


def java_sources():
    return [*ROOT.glob("clients/java/**/src/main/java/**/*.java"), HERE / "Probe.java"]


def build_go(folder):
    go = require_program("go")
    # The second is in release 1.5 of that package. By default apt takes 1.3, which is too old.
    needed = ("google.golang.org/grpc", "github.com/golang/protobuf/proto/registry.go")
    _require_files(*(GO_LIBRARIES / "src" / name for name in needed))
    shutil.copytree(ROOT / "clients/go", folder / "src/cardtable")
    (folder / "src/probe").mkdir()
    shutil.copy(HERE / "probe.go", folder / "src/probe")
    env = {"GO111MODULE": "off", "GOPATH": f"{folder}:{GO_LIBRARIES}", "GOBIN": str(folder)}
    for command in ("install", "vet"):
        run(go, command, "cardtable/...", "probe", cwd=folder, env=env)
    return Build([folder / "example"], [folder / "probe"])


def build_java(folder, lite):
    """Debian has only the full runtime, which also runs the code that is generated for lite."""
    plugin, java = require_program("grpc_java_plugin"), require_program("java")
    _require_files(*JARS)
    stubs, classes = folder / "stubs", folder / "classes"
    stubs.mkdir()
    out = f"lite:{stubs}" if lite else stubs
    # The protoc beside the plugin, since Java's stubs must be no newer than their runtime.
    run(
        *(Path(plugin).with_name("protoc"), f"-I{ROOT / 'proto'}", f"--java_out={out}"),
        *(f"--plugin=protoc-gen-grpc={plugin}", f"--grpc_out={out}"),
        *ROOT.glob("proto/cardtable/v1/*.proto"),
    )
    jars = [jar for jar in JARS if not (lite and jar.stem in _FULL_ONLY)]
    path = ("-classpath", ":".join(map(str, [classes, *jars])))
    javac = [require_program("javac"), *(f"-J{option}" for option in QUICK_JVM), *path]
    javac += ["--release", "8", "-encoding", "UTF-8", "-proc:none", "-d", classes]
    run(*javac, "-nowarn", *stubs.rglob("*.java"))
    # `path` is about Debian's jars, and `options` is a later JDK's complaint about Java 8.
    run(*javac, "-Xlint:all,-path,-options", "-Werror", *java_sources())
    command = [java, *QUICK_JVM, *path]
    return Build([*command, "com.cardtable.example.PlayMatch"], [*command, "probe.Probe"])


def _require_files(*paths):
    for path in paths:
        if not path.exists():
            pytest.skip(f"needs {path}, from the Debian packages that .ci/run names")
