"""The Sphinx extension that turns the notebooks into the book."""

import base64
import os
import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from .. import ours
from ..execution import ROOT, code_cells, executed, in_parallel
from ..public.launch import BINDER, COLAB
from ..public.record import BRANCH, read_record

CAPTION = re.compile(r"(Figure|Explorer|Playground) \d+[a-z]\b")
logger = logging.getLogger(__name__)


def repository() -> str | None:
    """The book's public address on GitHub, if the environment or `make public` gave one."""
    if url := os.environ.get("BOOK_REPOSITORY") or read_record(ROOT).repository:
        return url.rstrip("/").removesuffix(".git")
    if name := os.environ.get("GITHUB_REPOSITORY"):
        return f"{os.environ.get('GITHUB_SERVER_URL', 'https://github.com')}/{name}"
    return None


def configure_theme(_app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    options["navbar_persistent"] = []  # otherwise: two search bars, and a dead phone menu
    options["launch_buttons"], options["repository_url"] = {}, ""
    if url := repository():
        branch = os.environ.get("BOOK_BRANCH") or os.environ.get("GITHUB_REF_NAME") or BRANCH
        options.update(repository_url=url, repository_branch=branch, use_repository_button=True)
        options["launch_buttons"] = {
            "binderhub_url": BINDER,
            "notebook_interface": "jupyterlab",
        }
        if read_record(ROOT).repository:  # only there do the notebooks install the library
            options["launch_buttons"]["colab_url"] = COLAB


def reread_everything(_app: Sphinx, env: BuildEnvironment, *_changes: set[str]) -> set[str]:
    """Reading is cheap, and only the execution cache knows which outputs are still good."""
    return env.found_docs


def execute_notebooks(_app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    paths = [Path(env.doc2path(name)) for name in docnames]
    in_parallel(executed, [path for path in paths if path.suffix == ".ipynb"])


def insert_outputs(app: Sphinx, docname: str, source: list[str]) -> None:
    path = Path(app.env.doc2path(docname))
    if path.suffix == ".ipynb":
        notebook = executed(path)
        for output in (o for cell in code_cells(notebook) for o in cell.outputs):
            if output.get("name") == "stderr" and docname in ours.PAGES:
                logger.warning("a cell wrote to stderr: %s", output.text, location=docname)
        tagged = [(cell, cell.metadata.get("tags", [])) for cell in notebook.cells]
        notebook.cells = [cell for cell, tags in tagged if "notebook-only" not in tags]
        source[0] = nbformat.writes(notebook)


def mark_captions(_app: Sphinx, doctree: nodes.document) -> None:
    for paragraph in doctree.findall(nodes.paragraph):
        if CAPTION.match(paragraph.astext()) and paragraph.next_node(nodes.strong):
            paragraph["classes"].append("figure-caption-text")


def unwrap_formulas(_app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx would put a formula of several lines in `split`, where a tag is an error."""
    for formula in doctree.findall(nodes.math_block):
        if r"\tag" in formula.astext():
            formula["nowrap"] = True
            formula[:] = [nodes.Text(rf"\[{formula.astext()}\]")]


def drop_thebe(_app: Sphinx, _page: str, _template: str, context: dict[str, Any], _: Any) -> None:
    """Jupyter Book always loads Thebe, which we do not use and which throws on every page."""
    for key in "script_files", "css_files":
        context[key][:] = [
            asset
            for asset in context[key]
            if "thebe" not in f"{asset.filename}{asset.attributes.get('body', '')}".lower()
        ]


def name_folds(_app: Sphinx, _page: str, _template: str, context: dict[str, Any], _: Any) -> None:
    """MyST-NB gives every fold one label, which hides its own words from a screen reader."""
    if "body" in context:
        context["body"] = context["body"].replace(' aria-label="Toggle hidden content"', "")


def embed_source(app: Sphinx, page: str, _template: str, context: dict[str, Any], _: Any) -> None:
    """From disk, a browser shows a linked file instead of saving it; it does save a data URL."""
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("label") == "download-source-button":
                source = Path(app.env.doc2path(page))
                data = base64.b64encode(source.read_bytes()).decode()
                button["url"] = f"data:application/octet-stream;name={source.name};base64,{data}"


def setup(app: Sphinx) -> None:
    app.connect("config-inited", configure_theme)
    app.connect("env-get-outdated", reread_everything)
    app.connect("env-before-read-docs", execute_notebooks)
    app.connect("source-read", insert_outputs)
    app.connect("doctree-read", mark_captions)
    app.connect("doctree-read", unwrap_formulas)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("html-page-context", name_folds)
    app.connect("html-page-context", embed_source, priority=900)
    app.add_css_file("book.css")
    app.add_css_file("reading.css")
    app.add_css_file("explorer.css")
    for script in "explorer", "fit", "preview", "enlarge", "theme":
        app.add_js_file(f"{script}.js", loading_method="defer")
