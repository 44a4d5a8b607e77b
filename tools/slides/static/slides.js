// Show one slide at a time, and its steps one by one. The address keeps the slide's number.
const slides = [...document.querySelectorAll("section")];
let current, shown;

// The notes are this same page in a second window. The two tell each other when they move.
const isNotesWindow = location.search === "?notes";
const deck = location.pathname.split("/").pop();
let otherWindow = isNotesWindow ? opener : null;

// The projector's window forgets the notes when it loads another deck, so they keep calling it.
const CALL_MILLISECONDS = 500;

// A step is what follows a pause, or a later row of an aligned formula.
function steps(slide) {
  const rows = [...slide.querySelectorAll(".rows")].flatMap((formula) => {
    const table = formula.querySelector("mjx-mtable:not(:has(mjx-labels)) mjx-itable");
    return [...(table?.children ?? [])].slice(1);
  });
  return [...slide.querySelectorAll(".step, mjx-mtr")].filter(
    (e) => e.matches(".step") || rows.includes(e),
  );
}

function show(index, count = 0) {
  current = Math.min(Math.max(index, 0), slides.length - 1);
  const all = steps(slides[current]);
  shown = Math.min(count, all.length);
  all.forEach((step, i) => step.classList.toggle("waiting", i >= shown));
  slides.forEach((slide, i) => slide.classList.toggle("current", i === current));
  document.getElementById("count").textContent = `${current + 1} / ${slides.length}`;
  history.replaceState(null, "", `#${current + 1}`);
}

function next() {
  if (shown < steps(slides[current]).length) show(current, shown + 1);
  else if (current < slides.length - 1) show(current + 1);
}

function back() {
  if (shown) show(current, shown - 1);
  else if (current) show(current - 1, Infinity);
}

const fromAddress = () => show((parseInt(location.hash.slice(1)) || 1) - 1);

function openNotes() {
  if (isNotesWindow) return;
  open(`./${deck}?notes#${current + 1}`, "notes", "popup,width=960,height=720");
}

/** Do something to this window's place in the deck, and take the other window there too. */
function inBothWindows(move) {
  move();
  otherWindow?.postMessage({ deck, current, shown }, "*"); // a file has no origin to name
}

addEventListener("message", ({ data, source }) => {
  if (data?.isCall && (data.justLoaded || source !== otherWindow)) {
    otherWindow = source;
    inBothWindows(() => {});
  } else if (source === otherWindow && data.deck === deck) {
    show(data.current, data.shown);
  } else if (source === otherWindow && data.deck && isNotesWindow) {
    location.replace(`./${data.deck}?notes#${data.current + 1}`);
  }
});

const keys = {
  ArrowRight: next,
  ArrowDown: next,
  PageDown: next,
  " ": next,
  ArrowLeft: back,
  ArrowUp: back,
  PageUp: back,
  Home: () => show(0),
  End: () => show(Infinity),
  Escape: () => document.activeElement.blur(),
  n: openNotes,
  N: openNotes,
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in keys)) return;
  event.preventDefault();
  event.stopPropagation();
  inBothWindows(keys[event.key]);
}

// A clicker sends the keys that also move a slider or a point. Those keep them only for someone who
// came by Tab: after a click or a drag the deck takes them first, unless an answer is being typed.
let cameByPointer = false;
const isTyping = (target) => target.matches("input[type=text]") && target.value !== "";
addEventListener("pointerdown", () => (cameByPointer = true), { capture: true });
addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Tab") cameByPointer = false;
    if (cameByPointer && !isTyping(event.target)) onKey(event);
  },
  { capture: true },
);
addEventListener("keydown", onKey);

for (const [id, action] of Object.entries({ next, back, notes: openNotes }))
  document.getElementById(id).onclick = () => inBothWindows(action);
addEventListener("hashchange", () => inBothWindows(fromAddress));
fromAddress();
if (isNotesWindow) {
  document.documentElement.classList.add("notes");
  document.title = `Notes: ${document.title}`;
  // A drag here would not reach the projector.
  for (const stage of document.querySelectorAll(".stage")) stage.inert = true;
}
window.MathJax.startup.promise.then(() => {
  show(current, shown);
  if (!isNotesWindow) return;
  const call = (justLoaded) => opener?.postMessage({ isCall: true, justLoaded }, "*");
  call(true);
  setInterval(() => call(false), CALL_MILLISECONDS);
});
