"use strict";
// Users' text reaches the page only as text nodes. Rows are made a page at a time, and their
// evidence when they are opened, so a long list costs no more than a short one.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const entries = JSON.parse(byId("entries").textContent);
const searchable = entries.map((entry) => fold(`${entry.id} ${entry.claim}`));
const marksOf = (entry) => [entry.status, ...entry.tags];
let matches = [];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function quoteBlock(quote) {
  const source = element("p", "source", element("b", "", quote.kb), ` · ${quote.origin}`);
  source.append(` · relevance ${quote.score.toFixed(2)}`);
  if (/^https?:\/\//i.test(quote.url ?? "")) {
    const link = element("a", "", "source");
    Object.assign(link, { href: quote.url, rel: "noreferrer noopener", target: "_blank" });
    source.append(" · ", link);
  }
  const tone = (quote.stance ?? "").split(" ").pop();
  const sentence = element(
    "p",
    "",
    element("span", "neighbour", `${quote.before ?? ""} `),
    element("span", "sentence", quote.text),
    element("span", "neighbour", ` ${quote.after ?? ""}`),
  );
  const block = element("blockquote", tone, sentence, source);
  if (quote.context) block.prepend(element("p", "under", quote.context));
  if (quote.stance) block.prepend(element("p", "stance", quote.stance));
  if (quote.before || quote.after) {
    const button = element("button", "", "nearby text");
    button.ariaExpanded = false;
    button.onclick = () => (button.ariaExpanded = block.classList.toggle("in-context"));
    source.append(" · ", button);
  }
  return block;
}

function row(entry) {
  const tags = entry.tags.map((tag) => element("span", "mark tag", tag));
  const marks = element("span", "marks", element("span", `mark ${entry.tone}`, entry.status), ...tags);
  const summary = element("summary", "", element("span", "claim", entry.claim), marks);
  const details = element("details", "", summary);
  const fill = () => {
    const note = element("p", "note", `Claim ${entry.id}. ${entry.note}`);
    details.append(note, ...entry.quotes.map(quoteBlock));
    if (entry.graph) details.append(integralGraph(entry));
  };
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function showMore() {
  const list = byId("claims");
  const shown = list.childElementCount;
  list.append(...matches.slice(shown, shown + PAGE).map(row));
  byId("more").hidden = list.childElementCount === matches.length;
}

function search() {
  const words = fold(byId("search").value).split(/\s+/);
  const mark = byId("filter").value;
  matches = entries.filter(
    (entry, at) =>
      (!mark || marksOf(entry).includes(mark)) && words.every((word) => searchable[at].includes(word)),
  );
  const [found, total] = [matches, entries].map((some) => some.length.toLocaleString("en"));
  byId("count").textContent = `${found} of ${total}. Open a claim to read its evidence.`;
  byId("claims").replaceChildren();
  showMore();
}

for (const mark of [...new Set(entries.flatMap(marksOf))].sort()) {
  byId("filter").append(new Option(mark, mark));
}
byId("search").oninput = byId("filter").onchange = search;
byId("more").onclick = showMore;
search();
