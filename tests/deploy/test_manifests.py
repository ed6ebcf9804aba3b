"""The Helm chart, the Compose file, the build context and the alert rules."""

import json
import os
import re
import subprocess
import tomllib
from ipaddress import ip_address
from pathlib import Path

import pytest
import yaml

from cardtable.cli.serve import serve
from cardtable.server.settings.config import read_config
from tests.support.processes import require_program
from tests.support.replica import environment

ROOT = Path(__file__).parents[2]
CHART = ROOT / "deploy" / "helm" / "cardtable"
IMAGE = ["--set", "image.repository=registry.example/cardtable"]
SECRET = "s" * 32


def run(program, *words, env=None, succeeds=True):
    command = [require_program(program), *words]
    result = subprocess.run(command, capture_output=True, text=True, env=env, cwd=ROOT)
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout if succeeds else result.stderr


@pytest.fixture
def config_from(monkeypatch):
    """Read a container's variables as `cardtable serve` would."""

    def config_from(variables):
        assert variables.keys() <= {option.envvar for option in serve.params}
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", variables)
            return read_config(serve.make_context("serve", []).params)

    return config_from


@pytest.fixture
def render(tmp_path):
    def render(**values):
        (tmp_path / "values.json").write_text(json.dumps(values))
        flags = [CHART, *IMAGE, "--values", tmp_path / "values.json"]
        run("helm", "lint", "--strict", *flags)
        text = run("helm", "template", "games", *flags)
        return {item["kind"]: item["spec"] for item in yaml.safe_load_all(text)}

    return render


def variables_of(pod, root):
    """The container's variables, with its secrets mounted under `root`."""
    (container,) = pod["containers"]
    files = {
        "cardtable": {
            "redis-url": "redis://redis",
            "archive-url": "postgresql://postgres/cardtable",
            "api-keys": f"acme:{SECRET}",
            "token-secret": SECRET,
            "webhook-secrets": "acme:whsec_" + "A" * 32,
        },
        "certificate": {"tls.crt": "", "tls.key": ""},
    }
    secrets = {v["name"]: v["secret"]["secretName"] for v in pod["volumes"] if "secret" in v}
    for mount in container["volumeMounts"]:
        folder = root / mount["mountPath"].lstrip("/")
        folder.mkdir(parents=True)
        for name, text in files.get(secrets.get(mount["name"]), {}).items():
            (folder / name).write_text(text)
    return {v["name"]: re.sub("^/", f"{root}/", v["value"]) for v in container["env"]}


def test_the_chart_makes_a_pod_that_the_service_accepts(render, config_from, tmp_path):
    made = render()
    assert made.keys() == {
        "Deployment",
        "Service",
        "PodDisruptionBudget",
        "HorizontalPodAutoscaler",
    }
    template = made["Deployment"]["template"]
    pod, labels = template["spec"], template["metadata"]["labels"]
    assert made["Service"]["selector"] == labels
    assert made["PodDisruptionBudget"]["selector"] == {"matchLabels": labels}
    assert made["HorizontalPodAutoscaler"]["scaleTargetRef"]["name"] == "games-cardtable"
    assert "replicas" not in made["Deployment"]

    config, (container,) = config_from(variables_of(pod, tmp_path)), pod["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    api = config.api
    assert config.archive is None
    assert ports == {"http": api.http_port, "grpc": api.grpc_port, "metrics": config.metrics_port}
    assert [port["targetPort"] for port in made["Service"]["ports"]] == ["http", "grpc"]
    assert 2 * config.shutdown_delay <= config.shutdown_grace < pod["terminationGracePeriodSeconds"]
    assert container["readinessProbe"]["httpGet"]["path"] == "/readyz"
    assert container["livenessProbe"]["httpGet"]["path"] == "/healthz"
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert container["image"] == f"registry.example/cardtable:{version}"
    user = "USER {runAsUser}:{runAsGroup}\n".format(**pod["securityContext"])
    dockerfile = (ROOT / "deploy" / "Dockerfile").read_text()
    assert user in dockerfile
    assert "CARDTABLE_HOST=::\n" in dockerfile
    assert made["Service"]["ipFamilyPolicy"] == "PreferDualStack"


def test_the_chart_with_everything_turned_on(render, config_from, tmp_path):
    provider = {"tenant": "acme", "issuer": "i", "audience": "a", "jwksUrl": "https://a.example"}
    settings = {
        "WEBHOOKS": "acme=https://a.example/?a=b&c",
        "IDENTITY_PROVIDERS": [provider],
        "MAX_STREAMS": 2_000_000,
        "PLAYER_RATE": 0,
        "PAGE": True,
    }
    made = render(
        settings=settings,
        archive={"enabled": True},
        tlsSecretName="certificate",
        extraEnv=[{"name": "CARDTABLE_WORKERS", "value": "2"}],
        autoscaling={"enabled": False},
        podMonitor={"enabled": True},
    )
    assert (made["Deployment"]["replicas"], "HorizontalPodAutoscaler" in made) == (3, False)
    assert made["PodMonitor"]["podMetricsEndpoints"] == [{"port": "metrics"}]
    pod = made["Deployment"]["template"]["spec"]
    assert pod["containers"][0]["readinessProbe"]["httpGet"]["scheme"] == "HTTPS"
    config = config_from(variables_of(pod, tmp_path))
    assert config.webhooks == {"acme": "https://a.example/?a=b&c"}
    assert (config.limits.max_streams, config.limits.player_rate) == (2_000_000, 0)
    assert (config.page, config.workers, len(config.identity_providers)) == (True, 2, 1)
    assert config.archive.parameters["host"] == "postgres"
    assert config.api.tls_key.name == "tls.key"


def test_the_chart_wants_an_image_and_takes_no_secret_as_a_value():
    assert "Set image.repository" in run("helm", "template", CHART, succeeds=False)
    for name in ("API_KEYS", "WEBHOOK_SECRETS"):
        flags = [*IMAGE, "--set", f"settings.{name}=x,settings.WEBHOOKS=y"]
        assert f"settings.{name} is" in run("helm", "template", CHART, *flags, succeeds=False)


def test_the_chart_serves_tls_from_its_balancer_and_not_behind_it():
    flags = [*IMAGE, "--set", "balancer.enabled=true,balancer.tlsSecretName=certificate"]
    run("helm", "lint", "--strict", CHART, *flags)
    made = yaml.safe_load_all(run("helm", "template", CHART, *flags))
    pods = [item["spec"]["template"]["spec"] for item in made if item["kind"] == "Deployment"]
    (pod,) = [pod for pod in pods if pod["containers"][0]["name"] == "haproxy"]
    (container,) = pod["containers"]
    folder = container["volumeMounts"][-1]["mountPath"]
    files = {
        item["key"]: f"{folder}/{item['path']}" for item in pod["volumes"][-1]["secret"]["items"]
    }
    pem = {v["name"]: v["value"] for v in container["env"]}["TLS_PEM"]
    assert files == {"tls.crt": pem, "tls.key": f"{pem}.key"}
    behind = [*flags, "--set", "tlsSecretName=certificate"]
    assert "set balancer.tlsSecretName" in run("helm", "template", CHART, *behind, succeeds=False)


def test_the_compose_file_joins_haproxy_to_three_replicas_and_exposes_nothing_else(config_from):
    command = ["docker-compose", "--file", "deploy/compose.yaml", "config"]
    assert "is missing a value" in run(*command, env=environment(), succeeds=False)
    env = environment(API_KEYS=f"acme:{SECRET}", TOKEN_SECRET=SECRET)
    services = yaml.safe_load(run(*command, env=env))["services"]
    haproxy = services["haproxy"]
    for number in (1, 2, 3):
        name = f"replica{number}"
        config = config_from(services[name]["environment"])
        api, archive = config.api, config.archive.parameters
        database = services[archive["host"]]
        assert database["environment"]["POSTGRES_USER"] == archive["user"] == archive["dbname"]
        assert database["networks"] == services["redis"]["networks"]
        assert any(ip_address("172.18.0.2") in network for network in api.trusted_proxies)
        assert haproxy["environment"][f"REPLICA_{number}_HTTP"] == f"{name}:{api.http_port}"
        assert haproxy["environment"][f"REPLICA_{number}_GRPC"] == f"{name}:{api.grpc_port}"
        assert Path(
            services[name]["build"]["context"], services[name]["build"]["dockerfile"]
        ).exists()
    assert [name for name, service in services.items() if "ports" in service] == ["haproxy"]
    assert haproxy["networks"].keys().isdisjoint(services["redis"]["networks"])
    read = Path(haproxy["volumes"][0]["source"]).read_text()
    assert all(f'"${name}"' in read for name in haproxy["environment"])


def test_the_build_context_has_all_that_the_wheel_is_made_of():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel, about = project["tool"]["hatch"]["build"]["targets"]["wheel"], project["project"]
    needed = {*wheel["packages"], *wheel["force-include"], about["readme"], *about["license-files"]}
    let_in = set(re.findall("^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert needed <= let_in
    assert all((ROOT / path).exists() for path in let_in)


def test_the_alerts_fire_when_they_should_and_are_all_documented():
    run("promtool", "check", "rules", "deploy/alerts.yaml")
    run("promtool", "test", "rules", "tests/deploy/alerts_test.yaml")
    texts = [(ROOT / name).read_text() for name in ("deploy/alerts.yaml", "docs/monitoring.md")]
    alerts, documented = [set(re.findall(r"Cardtable[A-Z]\w+", text)) for text in texts]
    assert alerts == documented
