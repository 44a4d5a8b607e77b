"""A Sphinx extension that lets an instructor's own pages be as plain Jupyter Book would have them.

A warning about one of those is printed, and the build goes on. Any other warning fails it.
"""

import logging
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.logging import WarningStreamHandler

from .. import ours
from ..contents import listed_files, page_of, site_map


def add_missing_title(app: Sphinx, doctree: nodes.document) -> None:
    """Without a heading a page would be built, but no menu would lead to it."""
    if doctree.next_node(nodes.section):
        return
    source = Path(app.env.doc2path(app.env.docname))
    entry = site_map(frozenset())[source.relative_to(app.srcdir).as_posix()]
    title = nodes.title(text=entry.title or source.stem.replace("_", " "))
    doctree[:] = [section := nodes.section("", title, *doctree.children)]
    doctree.set_id(section)


def setup(app: Sphinx) -> None:
    theirs = tuple(str(path) for path in listed_files() if page_of(path) not in ours.PAGES)

    def fail_unless_theirs(warning: logging.LogRecord) -> bool:
        # By now Sphinx has dropped the suppressed warnings, and made each location a path.
        if not str(getattr(warning, "location", "")).startswith(theirs):
            app.statuscode = 1
        return True

    for handler in logging.getLogger("sphinx").handlers:
        if isinstance(handler, WarningStreamHandler):
            handler.addFilter(fail_unless_theirs)
    app.connect("doctree-read", add_missing_title, priority=200)  # before headings are collected
