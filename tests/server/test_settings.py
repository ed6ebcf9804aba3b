"""A wrong setting is one clear line, and docs/settings.md has every setting."""

import os
import re
import sys
from pathlib import Path

import click
import pytest

from cardtable.cli import serve as serve_module
from cardtable.cli.dev import dev
from cardtable.cli.main import main
from cardtable.server.settings.options import misspelt_variables
from cardtable.server.spans import OpenTelemetry
from tests.support.replica import environment

DOCS = Path(__file__).parents[2] / "docs" / "settings.md"
SECRET = "hunter2" * 5
GOOD = {"REDIS_URL": "unix:///unused", "API_KEYS": f"acme:{SECRET}", "TOKEN_SECRET": SECRET}
PROVIDER = '[{"tenant": "%s", "issuer": "i", "audience": "a", "jwksUrl": "%s"}]'
WHSEC = "whsec_" + "A" * 32


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run `cardtable serve` up to where it would listen. Gives its settings, or its complaint."""

    def run(*flags, **settings):
        configs = []
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(os, "environ", environment(**GOOD | settings))
        monkeypatch.setattr(sys, "argv", ["cardtable", "serve", *flags])
        monkeypatch.setattr(serve_module, "run_replica", lambda config, _: configs.append(config))
        with pytest.raises(SystemExit) as exited:
            main()
        assert bool(exited.value.code) != bool(configs)
        return configs[0] if configs else capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("REDIS_URL", None, "Set --redis-url"),
        ("REDIS_URL", f":{SECRET}@host", "must begin with redis://"),
        ("REDIS_URL", f"redis://:{SECRET}@host?db=x", "db"),
        ("REDIS_URL", "rediss://host?ssl_ca_certs=absent.pem", "ssl_ca_certs: No such file"),
        ("REDIS_URL", "rediss://host?ssl_certfile=junk", "not usable PEM"),
        ("REDIS_URL", "rediss://host?ssl_cert_reqs=maybe", "ssl_cert_reqs"),
        ("REDIS_URL", "unix://", "path"),
        ("API_KEYS", None, "Set --api-keys"),
        ("API_KEYS", ",", "required"),
        ("API_KEYS", SECRET, "entry 1 is not of the form tenant:key"),
        ("API_KEYS", "acme:hunter2", "fewer than 32"),
        ("API_KEYS", f"a b:{SECRET}", "tenant's name"),
        ("API_KEYS", f"acme:{SECRET} x", "a space"),
        ("API_KEYS", f"acme:{SECRET},globex:{SECRET}", "another tenant's"),
        ("TOKEN_SECRET", None, "Set --token-secret"),
        ("TOKEN_SECRET", "hunter2", "32 characters"),
        ("TOKEN_SECRET", f"-----BEGIN {SECRET}", "not a key file"),
        ("WEBHOOK_SECRETS_FILE", "absent", "cannot read absent"),
        ("WEBHOOK_SECRETS_FILE", ".", "Is a directory"),
        ("WEBHOOK_SECRETS_FILE", "junk", "not UTF-8"),
        ("WEBHOOK_SECRETS", f"acme:{SECRET}", "whsec_"),
        ("WEBHOOKS", "acme=ftp://hunter2@host", "not an http"),
        ("WEBHOOKS", "acme=http://a,acme=http://b", "only one address"),
        ("HTTP_PORT", "http", "not a valid integer"),
        ("GRPC_PORT", 70000, "65535"),
        ("METRICS_PORT", -1, "65535"),
        ("TLS_CERT", "absent", "does not exist"),
        ("TLS_KEY", "junk", "go together"),
        ("ALLOWED_ORIGINS", "portal.example", "such as https://"),
        ("IDENTITY_PROVIDERS", "{", "JSON list"),
        ("IDENTITY_PROVIDERS", PROVIDER % ("acme", "http://keys.example"), "https://"),
        ("IDENTITY_PROVIDERS", PROVIDER % ("nobody", "https://keys.example"), "no API key"),
        ("PAGE", "perhaps", "not a valid boolean"),
        ("GUEST_TENANT", "nobody", "no API key"),
        ("GUEST_TENANT", "acme", "needs --page"),
        ("IDLE_LIMIT", "24", "not a duration such as"),
        ("IDLE_LIMIT", "1\n2", "not a duration such as"),
        ("RETENTION", "0s", "more than zero"),
        ("RETENTION", "9999d", "at most"),
        *[(name, -1, ">=0") for name in ("PLAYER_RATE", "PLAYER_STREAMS", "PLAYER_TABLES")],
        *[(name, "many", "not a valid integer") for name in ("MAX_CALLS", "MAX_STREAMS")],
        ("COMMIT_WAIT", "disk", "'none', 'replica', 'aof'"),
        ("WORKERS", 0, "1<=x"),
        ("SEARCH_WORKERS", -1, "0<=x"),
        ("SHUTDOWN_DELAY", "-1s", "not a duration"),
        ("SHUTDOWN_GRACE", "0s", "more than zero"),
        ("LOG_LEVEL", "loud", "'debug'"),
        ("TRACING", "2", "not a valid boolean"),
    ],
)
def test_a_wrong_setting_is_one_line_that_names_it_and_no_secret(
    run, tmp_path, name, value, complaint
):
    (tmp_path / "junk").write_bytes(b"\x80hunter2")
    (line,) = run(**{name: value}).splitlines()
    assert line.startswith("cardtable: ")
    assert f"CARDTABLE_{name})" in line
    assert complaint in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"API_KEYS_FILE": "keys"}, "not both"),
        ({"HTTP_PORT": 9000, "METRICS_PORT": 9000}, "must all differ"),
        ({"WEBHOOKS": "acme=https://a.example"}, "no secret for acme"),
        ({"WEBHOOKS": "x=https://a.example", "WEBHOOK_SECRETS": f"x:{WHSEC}"}, "no API key"),
    ],
)
def test_settings_that_disagree_are_one_line(run, settings, complaint):
    (line,) = run(**settings).splitlines()
    assert complaint in line


def test_tracing_without_its_extra_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "cardtable.server.spans", None)
    assert "[tracing]" in run("--tracing")


@pytest.mark.parametrize(
    "user",
    [
        {"WEBHOOKS": "acme=https://127.0.0.1", "WEBHOOK_SECRETS": f"acme:{WHSEC}"},
        {"IDENTITY_PROVIDERS": PROVIDER % ("acme", "https://127.0.0.1")},
    ],
    ids=["webhooks", "identity providers"],
)
@pytest.mark.parametrize("name", ["https_proxy", "SSL_CERT_FILE"])
def test_a_wrong_proxy_or_certificate_variable_is_named_where_it_is_used(
    run, monkeypatch, user, name
):
    monkeypatch.setenv("no_proxy", "[::1]")
    monkeypatch.setenv(name, "socks4://u:hunter2@127.0.0.1")
    assert run().webhooks == {}
    (line,) = run(**user).splitlines()
    assert name in line
    assert "hunter2" not in line


@pytest.mark.parametrize("host", ["127.0.0.256", "xn--", "\N{SNOWMAN}.test"])
def test_a_host_that_cannot_exist_is_no_traceback(run, monkeypatch, host):
    monkeypatch.setenv("http_proxy", "127.0.0.1:1")
    assert "--webhooks" in run(WEBHOOKS=f"acme=http://{host}", WEBHOOK_SECRETS=f"acme:{WHSEC}")


def test_a_wrong_variable_of_opentelemetry_is_no_traceback(monkeypatch):
    monkeypatch.setenv("OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "many")
    with pytest.raises(click.UsageError, match="An OTEL_ variable is wrong"):
        OpenTelemetry()


def test_a_flag_beats_its_variable_and_an_empty_variable_is_unset(run):
    config = run("--workers=3", WORKERS=2, METRICS_PORT="", RETENTION="1h 30m", COMMIT_WAIT="AOF")
    assert (config.workers, config.metrics_port) == (3, None)
    assert (config.lifetimes.retention, config.commit_wait.value) == (5_400_000, "aof")
    assert "hunter2" not in repr(config)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_secrets_are_read_from_files_as_editors_write_them(run, tmp_path, encoding):
    texts = {name: f"{value}\r\n" for name, value in GOOD.items()}
    texts["API_KEYS"] += f"\r\nglobex:{SECRET}x\r\n"
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text.encode(encoding))
    config = run(**dict.fromkeys(GOOD), **{f"{name}_FILE": name for name in GOOD})
    keyring = config.secrets.read()
    assert keyring.api_keys == (("acme", SECRET), ("globex", SECRET + "x"))
    assert (keyring.token_secrets, str(config.redis.seeds[0])) == ((SECRET,), "/unused")


def test_a_misspelt_variable_is_noticed(monkeypatch):
    settings = {"COMMIT_WIAT": "aof", "API_KEY": "k", "SERVICE_PORT": 1, "WORKERS": 2}
    monkeypatch.setattr(os, "environ", environment(**settings))
    with click.Context(serve_module.serve):
        assert list(misspelt_variables()) == [("CARDTABLE_COMMIT_WIAT", "CARDTABLE_COMMIT_WAIT")]


def test_the_docs_have_every_setting_with_its_default():
    rows = re.findall(r"^\| `--([a-z-]+)`[^|]*\| ([^|]*)\|", DOCS.read_text(), re.MULTILINE)
    documented = {name: re.findall("`(.*?)`", defaults) for name, defaults in rows}
    defaults = {}
    for option in (*serve_module.serve.params, *dev.params):
        name = option.opts[0].removeprefix("--")
        assert option.envvar == "CARDTABLE_" + name.upper().replace("-", "_")
        known = defaults.setdefault(name, [])
        if option.default is not None and str(option.default).lower() not in known:
            known.append(str(option.default).lower())
    assert documented == defaults
    assert len(rows) == len(documented)
