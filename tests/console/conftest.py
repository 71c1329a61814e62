import pytest

from bench.browser import chromium
from support.console import Console, demo_lake
from support.server import serving


# Not for the session, because Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The demo's lake, with three records in quarantine."""
    lake = demo_lake(tmp_path_factory.mktemp("shop"))
    lake.ingest(
        "aws_waf", "-", stdin=b'{"timestamp": "soon"}\n{"action": "BLOCK"}\nnot json \xff\n', status=3
    )
    return lake


@pytest.fixture(scope="module")
def server(shop):
    with serving(shop) as running:
        yield running


@pytest.fixture
def new_console(browser):
    """Opens tabs. The test fails if one threw, broke its content security policy or called elsewhere."""
    opened = []

    def open_console(server, principal=None, **options):
        opened.append(Console(browser, server, **options))
        if principal:
            opened[-1].sign_in(principal)
        return opened[-1]

    yield open_console
    for console in opened:
        console.context.close()
    assert [fault for console in opened for fault in console.faults] == []


@pytest.fixture
def admin(new_console, server):
    return new_console(server, "admin")
