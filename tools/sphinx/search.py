"""A Sphinx extension that lists the book's passages, for search.js to look through.

Sphinx's own index knows only whole pages, splits 3.77 at the dot, and cannot read a formula.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from ..contents import chapter_number, pages
from .references import ancestors, anchor, formula, labels

GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in map(chr, range(0x3B1, 0x3CA))
}
DEFINES_A_SYMBOL = re.compile(rf"\\({'|'.join(GREEK.values())})\s*=")
BLOCKS = (
    nodes.title,
    nodes.paragraph,
    nodes.math_block,
    nodes.literal_block,
    nodes.row,
    addnodes.desc_signature,
)
passages: dict[str, list[dict[str, Any]]] = {}


def text_of(node: nodes.Node) -> str:
    """A node's words, with its formulas between MathJax's inline delimiters."""
    if isinstance(node, nodes.math_block):
        return rf"\(\displaystyle {formula(node)}\)"
    if isinstance(node, nodes.math):
        return rf"\({node.astext()}\)"
    if isinstance(node, nodes.raw):
        return ""
    if isinstance(node, nodes.Text | addnodes.desc_signature):
        return node.astext()
    if isinstance(node, nodes.row):
        return " \N{MIDDLE DOT} ".join(filter(None, map(text_of, node.children)))
    return "".join(map(text_of, node.children))


def blocks(node: nodes.Node) -> Iterator[nodes.Element]:
    """The passages under a node, leaving out code cells and tables of contents."""
    if isinstance(node, BLOCKS):
        yield node
    elif isinstance(node, nodes.Element) and not {"cell", "toctree-wrapper"} & {*node["classes"]}:
        for child in node.children:
            yield from blocks(child)


def describe(block: nodes.Element, number: int) -> dict[str, Any]:
    """What search.js needs to rank and show a block, which gets an anchor if it has none."""
    own = labels(block)
    names = [f"{kind} {n}" for kind, n in own]
    if isinstance(block, nodes.math_block) and own:
        names += [n for _, n in own]
        names += [symbol[1]] if (symbol := DEFINES_A_SYMBOL.match(formula(block))) else []
    heading = isinstance(block, nodes.title)
    holder = block.parent if heading else block
    if not own and not holder["ids"]:
        holder["ids"].append(f"passage-{number}")
    stressed = block.findall(lambda node: isinstance(node, nodes.strong | nodes.emphasis))
    section = next((node for node in ancestors(block) if isinstance(node, nodes.section)), None)
    return {
        "anchor": anchor(*own[0]) if own else holder["ids"][0],
        "title": names[0].capitalize() if own else text_of(section[0]) if section else "",
        "names": names,
        "stressed": text_of(block) if heading else " ".join(map(text_of, stressed)),
        "text": text_of(block),
    }


def collect_passages(_app: Sphinx, doctree: nodes.document, page: str) -> None:
    passages[page] = [describe(block, number) for number, block in enumerate(blocks(doctree))]


def write_index(app: Sphinx, error: Exception | None) -> None:
    """Write a script, not JSON, because a page opened from disk may not fetch."""
    if error or app.builder.name != "html":
        return
    listed = [
        {
            "url": app.builder.get_target_uri(page),
            "title": app.env.titles[page].astext(),
            "chapter": chapter_number(page) is not None,
            "passages": passages[page],
        }
        for page in pages()
    ]
    index = json.dumps({"greek": GREEK, "pages": listed}, separators=(",", ":"))
    Path(app.outdir, "passages.js").write_text(f"window.book = {index};", encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", collect_passages, priority=600)
    app.connect("build-finished", write_index)
