"""Checks that apply to any built page, whether of the book or of the slides."""

from tools.execution import ROOT

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}

FORMULA_FAULTS = """() => {
  const faults = [...document.querySelectorAll("mjx-merror, mjx-mtext[style*='red']")]
    .map((e) => e.closest("mjx-container").textContent);
  for (const e of document.querySelectorAll(".math"))
    if (!e.querySelector("mjx-container")) faults.push(e.textContent);
  const copy = (document.querySelector("article") ?? document.body).cloneNode(true);
  const verbatim = "pre, code, script, mjx-container, .sig, .field-list strong";
  copy.querySelectorAll(verbatim).forEach((e) => e.remove());
  return faults.concat(copy.textContent.match(/.{0,30}(\\$|\\\\[a-z]{3,}|\\*\\*).{0,30}/g) ?? []);
}"""

# Move every slider through every position, and wait for each picture to decode.
SLIDER_STEPS = """async () => {
  const results = [];
  for (const slider of document.querySelectorAll(".explorer input")) {
    const image = slider.closest(".explorer").querySelector("img");
    const start = slider.value, pictures = new Set(), labels = new Set(), began = performance.now();
    for (let i = 0; i <= slider.max; i++) {
      slider.value = i;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await image.decode();
      pictures.add(image.src);
      labels.add(slider.nextElementSibling.textContent);
    }
    const steps = +slider.max + 1, ms = (performance.now() - began) / steps;
    results.push({ steps, ms, pictures: pictures.size, labels: labels.size });
    slider.value = start;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return results;
}"""


def assert_formulas_and_sliders_work(page):
    assert page.evaluate(FORMULA_FAULTS) == []
    for slider in page.evaluate(SLIDER_STEPS):
        assert slider["pictures"] == slider["labels"] == slider["steps"] > 1


# What is wider than its box, and whether the reader is told.
TOO_WIDE = """(selector) => [...document.querySelectorAll(`article :is(${selector})`)]
  .filter((e) => e.clientWidth && e.scrollWidth > e.clientWidth + 1 && e.checkVisibility())
  .map((e) => ({
    text: e.textContent.slice(0, 60),
    told: getComputedStyle(e, "::after").content.includes("scroll"),
  }))"""

# Both themes, over the parts of a page that we write.
VIOLATIONS = """async () => {
  const found = [], colours = ["color-contrast", "link-in-text-block"];
  for (const theme of ["light", "dark"]) {
    document.documentElement.dataset.theme = theme;
    document.getAnimations().forEach((animation) => animation.finish());
    const { violations } = await axe.run(
      { include: ["article, .bd-search-container, #preview, #enlarged"], exclude: ["mjx-container"] },
      { resultTypes: ["violations"], preload: false, ...(theme == "dark" && { runOnly: colours }) },
    );
    for (const { id, impact, nodes } of violations)
      if (["serious", "critical"].includes(impact))
        found.push(...nodes.map((n) => `${theme} ${id} ${n.html.slice(0, 90)} ${n.any[0]?.message}`));
  }
  return found;
}"""


def settle(page):
    """Wait for the formulas to be typeset and fitted."""
    page.evaluate("""async () => {
      await window.MathJax?.startup?.promise;
      await document.fonts.ready;
      for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame);
    }""")


def assert_accessible(page):
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    assert page.evaluate(VIOLATIONS) == []
