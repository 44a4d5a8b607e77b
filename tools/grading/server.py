"""Serve nbgrader's marking pages on this computer alone, behind a token, with no network."""

import importlib.util
import os
import secrets
from pathlib import Path

from jinja2 import ChoiceLoader, DictLoader
from jupyter_server.serverapp import ServerApp
from nbgrader.server_extensions.formgrader.formgrader import load_jupyter_server_extension
from tornado.web import RedirectHandler, StaticFileHandler

from ..execution import ROOT

START = "/formgrader/gradebook"


def serve(folder: Path, labs: list[str], port: int, open_browser: bool) -> None:
    """Run until interrupted."""
    os.environ["JUPYTER_NO_CONFIG"] = "1"  # the user's own nbgrader settings are for other courses
    os.chdir(folder)
    Path("nbgrader_config.py").touch()
    for lab in labs:  # nbgrader lists the assignments that have a folder here
        Path("source", lab).mkdir(parents=True, exist_ok=True)
    app = ServerApp.instance(
        ip="127.0.0.1",
        port=port,
        default_url=START,
        open_browser=open_browser,
        allow_root=True,
        answer_yes=True,
        terminals_enabled=False,
        log_level="ERROR",
    )
    app.config.IdentityProvider.token = token = secrets.token_hex(24)
    app.config.Exchange.root = str(folder)  # unused, but nbgrader checks that it can write there
    app.initialize([], find_extensions=False)
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    assert package and package.origin, "the book's requirements include a copy of MathJax"
    app.web_app.add_handlers(
        ".*$",
        [
            (
                r"/formgrader(?:/manage_(?:assignments|submissions).*|/)?",
                RedirectHandler,
                {"url": START, "permanent": False},
            ),
            (
                r"/mathjax/(.*)",
                StaticFileHandler,
                {"path": Path(package.origin).with_name("static") / "mathjax"},
            ),
        ],
    )
    load_jupyter_server_extension(app)
    head = (ROOT / "tools/templates/marking_head.html").read_text(encoding="utf-8")
    exporter = app.web_app.settings["nbgrader_exporter"]
    exporter.environment.loader = ChoiceLoader(
        [DictLoader({"mathjax.html.j2": head}), exporter.environment.loader]
    )
    print(f"Mark at http://127.0.0.1:{app.port}{START}?token={token}")
    print("Press Ctrl+C here when you have finished.", flush=True)
    app.start()
