"""A Sphinx extension that turns equation, figure and exercise numbers in prose into links.

The targets are found in the pages themselves: a formula's tag, a caption's label and an
exercise's title. Each has an anchor such as ``equation-3-77``, ``figure-4a`` or ``exercise-3-20``.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

from .. import ours
from ..contents import chapter_number, pages
from .book import CAPTION

TAG = re.compile(r"\\tag\{(\d+\.\d+)\}")
EXERCISE = re.compile(r"PRML exercise (\d+\.\d+)")
REDRAWN = re.compile(r"After PRML figure (\d+\.\d+)")

KIND = "equation|formula|figure|explorer|playground|exercise|section|table|python|version"
NUMBER = r"(?<![\w.\N{MINUS SIGN}-])(?:\d+(?:\.\d+)+|\d+[a-z])(?![\w%]|\.\d)"
MENTION = re.compile(
    rf"\b(?P<several>{KIND})s\s+{NUMBER}(?:(?:,|,?\s+(?:and|or|to))\s+{NUMBER})*"
    rf"|\b(?P<one>{KIND})\s+{NUMBER}"
    rf"|(?=3\.\d\d(?!\.?\d)){NUMBER}(?!\s+(?:times|ms|s|seconds|nats|ppm|per)\b)",
    re.IGNORECASE,
)
BARE_EQUATIONS = set(ours.PAGES) - {"docs/performance"}  # elsewhere a bare 3.83 is a quantity
NOT_PROSE = (
    nodes.FixedTextElement,
    nodes.literal,
    nodes.math,
    nodes.reference,
    nodes.title,
    addnodes.desc_signature,
)
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Target:
    kind: str
    number: str
    page: str
    tex: str = ""

    @property
    def anchor(self) -> str:
        return anchor(self.kind, self.number)


def anchor(kind: str, number: str) -> str:
    return f"{kind}-{number.replace('.', '-')}"


def labels(node: nodes.Node) -> list[tuple[str, str]]:
    """The kind and number of all that a block defines; a caption may have PRML's number too."""
    text = node.astext()
    if isinstance(node, nodes.math_block):
        return [("equation", number) for number in TAG.findall(text)]
    if not isinstance(node, nodes.paragraph):
        return []
    if "figure-caption-text" in node["classes"] and (caption := CAPTION.match(text)):
        kind, number = caption[0].lower().split()
        return [(kind, number), *(("figure", n) for n in REDRAWN.findall(text))]
    return [("exercise", match[1])] if (match := EXERCISE.match(text)) else []


def mentions(text: str, bare: bool = True) -> Iterator[tuple[str, re.Match[str]]]:
    """Each number in `text` that refers to something, with the kind of thing."""
    for mention in MENTION.finditer(text):
        word = mention["several"] or mention["one"]
        if word or bare:
            kind = (word or "equation").lower().replace("formula", "equation")
            for number in re.compile(NUMBER).finditer(text, *mention.span()):
                yield kind, number


def formula(node: nodes.math_block) -> str:
    """A displayed formula's TeX, without its tag or delimiters."""
    return TAG.sub("", node.astext()).removeprefix(r"\[").removesuffix(r"\]").strip()


def targets(env: BuildEnvironment) -> dict[str, Target]:
    """Every target in this build, by its anchor."""
    return vars(env).setdefault("bayeslr_targets", {})


def add_anchors(_app: Sphinx, doctree: nodes.document) -> None:
    for node in list(doctree.findall(nodes.TextElement)):
        for name in (anchor(*label) for label in labels(node)):
            if name in doctree.ids:
                continue
            holder: nodes.Element = node
            if "figure-caption-text" in node["classes"]:  # land on the picture, not below it
                holder = nodes.target()
                node.parent.insert(max(node.parent.index(node) - 1, 0), holder)
            holder["ids"].append(name)
            doctree.ids[name] = holder


def collect_targets(_app: Sphinx, env: BuildEnvironment) -> None:
    found = targets(env)
    found.clear()
    for page in sorted(pages(), key=lambda page: page not in ours.PAGES):  # ours keep their labels
        for node in env.get_doctree(page).findall(nodes.TextElement):
            for kind, number in labels(node):
                tex = formula(node) if isinstance(node, nodes.math_block) else ""
                target = Target(kind, number, page, tex)
                if target.anchor in found and "." not in number:
                    logger.warning("two captions say %s %s", kind, number, location=page)
                found.setdefault(target.anchor, target)


def link(app: Sphinx, page: str, target: Target) -> nodes.reference:
    label = nodes.Text(target.number)
    reference = make_refnode(app.builder, page, target.page, target.anchor, label)
    reference["classes"].append(f"{target.kind}-link")
    return reference


def ancestors(node: nodes.Node) -> Iterator[nodes.Element]:
    while node.parent is not None:
        node = node.parent
        yield node


def link_numbers(app: Sphinx, doctree: nodes.document, page: str) -> None:
    known = targets(app.env)
    built = {chapter_number(name) for name in pages() if name in ours.PAGES}
    for text in list(doctree.findall(nodes.Text)):
        found = list(mentions(str(text), bare=page in BARE_EQUATIONS))
        if not found or any(isinstance(node, NOT_PROSE) for node in ancestors(text)):
            continue
        own = [label for node in ancestors(text) for label in labels(node)]
        pieces: list[nodes.Node] = []
        done = 0
        for kind, match in found:
            number = match[0]
            if (kind, number) in own:
                continue
            here = Target(kind, number, page)
            if target := here if here.anchor in doctree.ids else known.get(here.anchor):
                pieces += [nodes.Text(text[done : match.start()]), link(app, page, target)]
                done = match.end()
            elif CAPTION.match(f"{kind.title()} {number}") and int(number[:-1]) in built:
                logger.warning("no caption says %s %s", kind, number, location=page)
        text.parent.replace(text, [*pieces, nodes.Text(text[done:])])


def embed_formulas(
    app: Sphinx, _page: str, _template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Give preview.js the TeX of the equations to which this page links."""
    linked = re.findall(r'#(equation-[\d-]+)"', context.get("body", ""))
    known = targets(app.env)
    formulas = {name: known[name].tex for name in linked if name in known}
    for node in doctree.findall(nodes.math_block) if doctree else ():  # a page's own come first
        formulas |= {name: formula(node) for name in node["ids"] if name in linked}
    body = json.dumps(formulas).replace("<", r"\u003c")
    app.add_js_file(None, body=body, type="application/json", id="linked-formulas")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", add_anchors, priority=600)  # once the captions are marked
    app.connect("env-updated", collect_targets)
    app.connect("doctree-resolved", link_numbers)
    app.connect("html-page-context", embed_formulas)
    app.set_html_assets_policy("always")  # a page with no formula of its own may preview one
