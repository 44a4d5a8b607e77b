import pytest
from playwright.sync_api import sync_playwright

from tools.browser import launch

pytest.register_assert_rewrite("checks")


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """Open a local file; afterwards, fail on any script error or outside or failed request."""
    context, faults = browser.new_context(has_touch=True), []

    def gate(route):
        if route.request.url.startswith("file:"):
            route.continue_()
        else:
            faults.append(f"outside request: {route.request.url}")
            route.abort()

    def open_page(path, query=""):
        page = context.new_page()
        page.route("**", gate)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("requestfailed", lambda request: faults.append(f"failed: {request.url}"))
        page.on("console", lambda m: m.type == "error" and faults.append(m.text))
        page.goto(path.as_uri() + query)
        page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
        return page

    yield open_page
    context.close()
    assert not faults
