"""Keys and secrets change while a replica serves."""

import base64

from standardwebhooks import Webhook

from tests.support.errors import refused
from tests.support.probes import messages
from tests.support.replica import api_key
from tests.support.tables import new_table
from tests.support.waiting import wait_until
from tests.support.web_server import WebServer

KEYS = [api_key(number=number) for number in (1, 2)]
SECRETS = [letter * 40 for letter in "xy"]
WEBHOOK_SECRETS = [
    "whsec_" + base64.b64encode(secret.upper().encode()).decode() for secret in SECRETS
]
FILES = ("API_KEYS_FILE", "TOKEN_SECRET_FILE", "WEBHOOK_SECRETS_FILE")


def mount(folder, name, *generations):
    """Swap all the files at once through a link, as Kubernetes does."""
    texts = [
        [f"acme:{KEYS[number]}" for number in generations],
        [SECRETS[number] for number in generations],
        [f"acme:{WEBHOOK_SECRETS[number]}" for number in generations],
    ]
    (folder / name).mkdir()
    for file, lines in zip(FILES, texts, strict=True):
        (folder / name / file).write_text("\n".join(lines))
    (folder / "next").symlink_to(name)
    (folder / "next").replace(folder / "live")


def test_keys_and_secrets_rotate_with_no_refusal_of_a_valid_one(servers, tmp_path):
    receiver = servers.add(WebServer())
    mount(tmp_path, "old", 0)
    files = {name: tmp_path / "live" / name for name in FILES}
    settings = {"API_KEYS": None, "TOKEN_SECRET": None, "WEBHOOKS": f"acme={receiver.url}"}
    replica = servers.replica(servers.redis(), **settings, **files)
    old, new = [replica.caller().using(key) for key in KEYS]
    table = new_table(old)
    old_ann = old.with_token("ann")

    def served(caller):
        return isinstance(caller.attempt("GetTable", tableId=table.id), dict)

    def until(condition, *callers):
        def done():
            assert all(map(served, callers))
            return condition()

        wait_until(done, interval=0.05)

    assert not served(new)
    with old_ann.watch(table.id) as old_watch:
        mount(tmp_path, "both", 1, 0)
        until(lambda: served(new), old, old_ann)
        new_ann = new.with_token("ann")
        new_table(new).call(None, "CloseTable")
        (request,) = wait_until(lambda: receiver.requests)
        for secret in WEBHOOK_SECRETS:
            assert Webhook(secret).verify(request.body, request.headers)["type"] == "table.ended"

        (tmp_path / "live" / "API_KEYS_FILE").write_text("")
        until(lambda: messages(replica, "error"), old, new, old_ann, new_ann)

        with new_ann.watch(table.id) as new_watch:
            mount(tmp_path, "new", 1)
            until(lambda: not served(old), new, new_ann)
            assert not served(old_ann)
            with refused("BAD_CREDENTIAL"):
                old_watch.until_end()
            new.call("Deal", tableId=table.id)
            assert new_watch.next()["events"]

    (complaint,) = messages(replica, "error")
    assert "CARDTABLE_API_KEYS_FILE) is empty" in complaint
    assert not any(secret in replica.logs() for secret in KEYS + SECRETS + WEBHOOK_SECRETS)
