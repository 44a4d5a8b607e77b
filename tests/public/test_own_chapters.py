"""What plain Jupyter Book builds is built, and a mistake gets one line that names its file."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from instructor import dead_links, edit, project, shell
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pypdf import PdfReader

CONTENTS = """format: jb-book
root: chapters/index.md
chapters:
  - file: chapters/03_posterior.ipynb
    sections:
      - file: chapters/week/30_nested
  - file: chapters/04_sequential
    sections:
      - file: chapters/aside
      - file: chapters/31_untitled
        title: A title from the contents
  - file: chapters/32_myst
  - file: syllabus
  - glob: chapters/more/*
  - url: https://example.org
"""
NESTED = """# Nested

### A skipped level

$$a = b \\tag{3.50}$$

**Figure 3a. A label that we use too, with no picture.**

See figure 3a, equation 3.50, a mean of 3.51, [a lost page](lost.md) and
<a href="../04_sequential.html">chapter 4</a>.

<details><summary>Solution</summary>

Folded words.

</details>
"""
MYST = """---
kernelspec: {name: python3, display_name: Python}
jupytext: {text_representation: {format_name: myst}}
---
# In MyST

```{code-cell}
print(6 * 7, "from MyST")
```
"""


def notebook(path, text, *code):
    cells = [new_markdown_cell(text), *map(new_code_cell, code)]
    kernel = {"name": "conda-base-py", "display_name": "Python", "language": "python"}
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


@pytest.fixture
def book(tmp_path):
    folder = project(tmp_path / "book")
    (folder / "_toc.yml").write_text(CONTENTS)
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    warn = "import warnings\nwarnings.warn('Mind this.')"
    notebook(folder / "chapters/week/30_nested.ipynb", NESTED, plot, warn, "%timeit -n1 -r1 1")
    notebook(folder / "chapters/31_untitled.ipynb", "No heading.", "print(31)")
    notebook(folder / "chapters/more/no_heading.ipynb", "None here either.")
    (folder / "chapters/32_myst.md").write_text(MYST)
    (folder / "chapters/aside.md").write_text("# An aside\n\n$$x = y$$\n")
    (folder / "syllabus.md").write_text("# Syllabus\n")
    (folder / "slides/aside.md").write_text("## A slide\n@formula x = y\n@equation 3.86\n")
    (folder / "slides/30_nested.md").write_text("## On\n[Four](../chapters/04_sequential.html)\n")
    return folder


def test_every_shape_of_page_is_built_linked_and_printed(book):
    shell(book, "touch .venv/.extra-browser; make pdf")
    site = book / "_build/html"
    assert dead_links(site, book) == []
    page = BeautifulSoup((site / "chapters/week/30_nested.html").read_text(), "html.parser")
    menu = {link.text.strip() for link in page.select(".bd-sidebar-primary a")}
    assert {"Nested", "A title from the contents", "no heading", "Syllabus"} <= menu
    links = {link.text: link["href"] for link in page.article.select("p a")}
    assert links == {
        "Slides for this chapter": "../../slides/30_nested.html",
        "3a": "#figure-3a",
        "3.50": "#equation-3-50",
        "chapter 4": "../04_sequential.html",
    }
    assert "Mind this." in page.select_one(".stderr").text
    assert "42 from MyST" in (site / "chapters/32_myst.html").read_text()
    printed = PdfReader(book / "_build/bayeslr.pdf").pages
    (sheet,) = [sheet for sheet in printed if "Folded words." in sheet.extract_text()]
    assert max(picture.image.width for picture in sheet.images) > 300


@pytest.mark.parametrize(
    ("chapters", "built"),
    [("3", {"03_posterior", "30_nested"}), ("30 31", {"30_nested", "31_untitled"})],
)
def test_a_section_goes_with_its_chapter_or_by_its_own_number(book, chapters, built):
    shell(book, f'make book CHAPTERS="{chapters}"')
    site = book / "_build/html"
    assert {path.stem for path in site.glob("chapters/**/*.html")} == built | {
        "index",
        "no_heading",
    }
    assert dead_links(site, book) == []


@pytest.mark.parametrize(
    ("name", "old", "new", "line"),
    [
        ("_toc.yml", "aside", "asid", "_toc.yml: there is no file chapters/asid.ipynb"),
        ("_toc.yml", "  - file: syllabus", "   - file: syllabus", "_toc.yml:13: "),
        ("_toc.yml", "sections", "section", "_toc.yml: Unknown keys"),
        (
            "_toc.yml",
            "syllabus",
            "chapters/aside.md",
            "_toc.yml: chapters/aside.md is listed twice",
        ),
        ("_toc.yml", "syllabus", "labs/source/6_basis/6_basis", "_toc.yml: labs/source/6_basis/6"),
        ("_config.yml", "author:", "author", "_config.yml:3: "),
        ("chapters/31_untitled.ipynb", "(31)", "(x)", "chapters/31_untitled.ipynb, cell 2: NameE"),
        ("chapters/31_untitled.ipynb", '"cells"', "<<<<<<<", "chapters/31_untitled.ipynb: cannot"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file(book, name, old, new, line):
    edit(book / name, old, new)
    said = shell(book, "make book", fails=True).splitlines()
    (error,) = [text for text in said if not text.startswith("executing")]
    assert error.startswith(line)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("chapters/index.md", "such as 4a", "such as figure 4z"), ("slides/aside.md", "3.86", "9.99")],
)
def test_a_warning_about_a_page_of_ours_or_a_deck_still_fails_the_build(book, name, old, new):
    edit(book / name, old, new)
    said = shell(book, "make book", fails=True)
    assert said.count(name) == 1 and "Traceback" not in said
