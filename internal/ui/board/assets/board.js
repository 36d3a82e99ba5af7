"use strict";
// Without this script the page is one long document. With it, one view shows at a time.
document.documentElement.classList.add("js");

const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

function findTarget(hash) {
  try {
    return byId(decodeURIComponent(hash.slice(1)));
  } catch {
    return null;
  }
}

function showTargetView(event) {
  const target = findTarget(location.hash) ?? byId("overview");
  const view = target.closest(".view");
  if (!view) return;
  for (const other of queryAll(".view.shown")) other.classList.remove("shown");
  view.classList.add("shown");
  const tab = view.matches(".change") ? "#overview" : "#" + view.id;
  for (const link of queryAll("nav a")) link.ariaCurrent = link.hash === tab ? "page" : null;
  byId("tip").hidden = true;
  if (target === view) {
    scrollTo(0, 0);
    if (event) view.querySelector("h1").focus({ preventScroll: true });
    return;
  }
  if (target.closest("[hidden]")) searchCanon((byId("query").value = ""));
  target.closest("details")?.setAttribute("open", "");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

const foldCase = (text) => text.normalize("NFC").toLowerCase();
let index;

// searchCanon shows only the requirements that contain every word of the query.
function searchCanon(query) {
  const maxExpanded = 60;
  index ??= queryAll(".boundary").map((boundary) => ({
    boundary,
    wasOpen: boundary.open,
    entries: queryAll(".requirement", boundary).map((element) => ({
      element,
      text: foldCase(boundary.querySelector("h2").textContent + " " + element.textContent),
    })),
  }));
  const words = foldCase(query).split(/\s+/).filter(Boolean);
  let found = 0;
  for (const { boundary, wasOpen, entries } of index) {
    const before = found;
    for (const { element, text } of entries) {
      element.hidden = !words.every((word) => text.includes(word));
      if (!element.hidden) found++;
    }
    boundary.hidden = words.length > 0 && found === before;
    boundary.open = words.length > 0 ? before < maxExpanded : wasOpen;
  }
  byId("found").value = words.length > 0 ? `${found} found` : "";
  highlightMatches(words, queryAll(".boundary[open] .requirement:not([hidden])").slice(0, maxExpanded));
}

function highlightMatches(words, elements) {
  if (!CSS.highlights) return;
  const ranges = new Highlight();
  for (const element of words.length > 0 ? elements : []) {
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) {
      const node = nodes.currentNode;
      const text = node.data.toLowerCase();
      for (const word of words) {
        for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
          ranges.add(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + word.length }));
        }
      }
    }
  }
  CSS.highlights.set("found", ranges);
}

// updateTooltip shows a term's meaning under it, or hides the last one.
function updateTooltip(event) {
  const tip = byId("tip");
  const term = event.target.closest?.(".term");
  tip.hidden = !term;
  if (!term) return;
  tip.replaceChildren(...[...findTarget(term.hash).children].map((part) => part.cloneNode(true)));
  term.setAttribute("aria-describedby", "tip");
  const box = term.getBoundingClientRect();
  tip.style.left = "0";
  tip.style.left = Math.max(8, Math.min(box.left, document.documentElement.clientWidth - tip.offsetWidth - 8)) + "px";
  tip.style.top = scrollY + box.bottom + 6 + "px";
}

async function copyCommand(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    getSelection().selectAllChildren(code);
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

function handleClick(event) {
  const button = event.target.closest(".copy");
  if (button) copyCommand(button);
  if (event.target.closest("#theme")) switchTheme();
  if (event.target.closest(".term")) {
    event.preventDefault();
    updateTooltip(event);
  }
}

// The keys for j and k work in a Korean layout too.
function handleKey(event) {
  if (event.key === "Escape") byId("tip").hidden = true;
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  if (event.key === "/") {
    event.preventDefault();
    history.pushState(null, "", "#canon");
    showTargetView();
    byId("query").select();
    return;
  }
  const step = { j: 1, k: -1, "ㅓ": 1, "ㅏ": -1 }[event.key];
  const views = [byId("overview"), ...queryAll(".view.change")];
  const next = step && views[Math.max(0, views.findIndex((view) => view.matches(".shown"))) + step];
  if (next) location.hash = encodeURIComponent(next.id);
}

function localizeTimes() {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of queryAll("time")) time.textContent = format.format(new Date(time.dateTime));
}

addEventListener("DOMContentLoaded", () => {
  addEventListener("hashchange", showTargetView);
  addEventListener("click", handleClick);
  addEventListener("keydown", handleKey);
  addEventListener("mouseover", updateTooltip);
  addEventListener("focusin", updateTooltip);
  byId("query").addEventListener("input", (event) => searchCanon(event.target.value));
  localizeTimes();
  showTargetView();
});
