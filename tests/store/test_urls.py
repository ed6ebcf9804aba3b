"""The Redis URL."""

import pytest

from cardtable.store.connection.urls import Topology, read_redis_url


@pytest.mark.parametrize(
    ("url", "topology", "seeds", "options"),
    [
        ("redis://one", Topology.SINGLE, ["one:6379"], {}),
        (" REDIS://one:7000/3\n", Topology.SINGLE, ["one:7000"], {"db": 3}),
        (
            "rediss://me:p%40%2F%3F%23%2C@one?ssl_ca_certs=/a%20b",
            Topology.SINGLE,
            ["one:6379"],
            {"username": "me", "password": "p@/?#,", "ssl_ca_certs": "/a b"},
        ),
        ("unix:///run/redis.sock?db=2", Topology.SINGLE, ["/run/redis.sock"], {"db": 2}),
        (
            "redis+sentinel://:a@one,two:5/main/2?sentinel_password=b",
            Topology.SENTINEL,
            ["one:26379", "two:5"],
            {"password": "a", "db": 2, "sentinel_password": "b"},
        ),
        ("rediss+cluster://one,two:5", Topology.CLUSTER, ["one:6379", "two:5"], {}),
    ],
)
def test_a_url_is_read(url, topology, seeds, options):
    read = read_redis_url(url)
    assert (read.topology, list(map(str, read.seeds)), read.options) == (topology, seeds, options)
    assert read.tls == url.startswith("rediss")


def test_an_ipv6_address_is_read():
    assert read_redis_url("redis+cluster://[::1]:7000,[::1]").seeds == (
        ("::1", 7000),
        ("::1", 6379),
    )


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("hunter2@one:6379", "must begin with redis://"),
        ("redis://:hunter2@", "host or host:port"),
        ("redis://:hunter2@one:port", "host or host:port"),
        ("redis://:hunter2/x@one", "percent-encoded"),
        ("redis://me:hunter2?x@one", "percent-encoded"),
        ("redis://:hunter2@one,two", "several hosts"),
        ("redis://:hunter2@one/main", "database number"),
        ("redis+sentinel://:hunter2@one", "name the master"),
        ("redis+cluster://:hunter2@one/1", "no database but 0"),
        ("redis://:hunter2@one?ssl_ca_certs=ca.pem", "the option ssl_ca_certs"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(url, complaint):
    with pytest.raises(ValueError, match=complaint) as caught:
        read_redis_url(url)
    assert "hunter2" not in str(caught.value)


def test_a_url_does_not_show_its_password():
    assert "hunter2" not in repr(read_redis_url("redis://:hunter2@one"))
