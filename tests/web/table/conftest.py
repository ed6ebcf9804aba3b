import pytest

from tests.web.browser import DESKTOP
from tests.web.screen import Screen


@pytest.fixture(scope="module")
def shared_page(browser):
    page = browser.open(reducedMotion="reduce")
    yield page
    page.close()


@pytest.fixture
def screen(shared_page):
    """A page of its own would cost most tests more than all that they do."""
    yield Screen(shared_page)
    errors = shared_page.takeErrors()
    shared_page.goto("about:blank")
    shared_page.setViewportSize(DESKTOP["viewport"])
    shared_page.takeErrors()
    assert errors == []
