"""The main flows in a stock Firefox."""

import pytest

from tests.web.browser import Browser
from tests.web.evening import play_an_evening


@pytest.fixture(scope="module")
def browser(module_servers):
    return module_servers.add(Browser("firefox"))


def test_two_friends_meet_play_replay_and_play_again(server, portal, new_screen):
    play_an_evening(server.http_url, portal, new_screen(), new_screen())
