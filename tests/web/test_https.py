"""The main flows over TLS, through deploy/haproxy.cfg."""

from tests.api.test_listening import write_certificate
from tests.support.topologies import start_balancer
from tests.web.evening import play_an_evening


def test_two_friends_meet_play_replay_and_play_again(servers, server, portal, new_screen, tmp_path):
    both = tmp_path / "both.pem"
    both.write_bytes(b"".join(path.read_bytes() for path in write_certificate(tmp_path)))
    url = f"https://127.0.0.1:{start_balancer(servers, [server], TLS_PEM=str(both)).port}"
    host, friend = (new_screen(ignoreHTTPSErrors=True) for _ in range(2))
    play_an_evening(url, portal, host, friend)
    assert host.page.origins() == friend.page.origins() == [url]
    protocol = "performance.getEntriesByType('navigation')[0].nextHopProtocol"
    assert host.page.evaluate(protocol) == "h2"
