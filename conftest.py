"""Notebooks store text only, so nbval must not expect a playground's HTML among their outputs."""


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
