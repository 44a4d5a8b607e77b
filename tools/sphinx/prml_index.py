"""A Sphinx extension that indexes PRML's equation, figure and exercise numbers.

It finds them in the chapters themselves, so the index cannot fall out of step.
"""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from .. import ours
from ..contents import pages
from .references import link, targets


class Placeholder(nodes.General, nodes.Element):
    pass


class PrmlIndex(SphinxDirective):
    """``{prml-index} equation`` lists every numbered thing of that kind."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        return [Placeholder(kind=self.arguments[0])]


def fill_index(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for placeholder in list(doctree.findall(Placeholder)):
        listed = [
            target
            for target in targets(app.env).values()
            if target.kind == placeholder["kind"] and "." in target.number
        ]
        listed.sort(key=lambda target: [int(part) for part in target.number.split(".")])
        listing = nodes.bullet_list()
        for page in (page for page in pages() if page in ours.PAGES):
            if here := [target for target in listed if target.page == page]:
                line = nodes.paragraph("", f"{app.env.titles[page].astext()} \N{EM DASH} ")
                for target in here:
                    line += link(app, docname, target)
                    line += nodes.Text(", " if target != here[-1] else "")
                listing += nodes.list_item("", line)
        placeholder.replace_self(listing)


def setup(app: Sphinx) -> None:
    app.add_directive("prml-index", PrmlIndex)
    app.connect("doctree-resolved", fill_index, priority=700)  # after links and search
