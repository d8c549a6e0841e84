import os

import pytest
from browser_app import Visitor, chromium, find_chromium, serving


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        reason = "The browser tests need Chromium on PATH."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def url(browser):
    with serving() as (url, _):
        yield url


@pytest.fixture
def visit(browser, url):
    """visit("/choose") is a new visitor on that page. A whole address is used as it is.

    3-D is slow without a graphics card, so WebGL is off unless a test asks for it.
    """
    visitors = []

    def visit(path="", webgl=False, **settings):
        address = path if "://" in path else url + path
        visitors.append(Visitor(browser, address, webgl=webgl, **settings))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
        assert visitor.errors == []
