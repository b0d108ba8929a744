"use strict";

const ORDERS = {
  risk: () => 0, // as packed
  newest: (a, b) => a.age_days - b.age_days,
  oldest: (a, b) => b.age_days - a.age_days,
  score: (a, b) => (a.score ?? 0) - (b.score ?? 0),
};

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });
const whole = (number) => (number === null ? "–" : WHOLE.format(number));

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const columns = Object.entries(await new Response(stream).json());
  return columns[0][1].map((_, row) => {
    const question = Object.fromEntries(columns.map(([name, values]) => [name, values[row]]));
    question.words = [question.title, question.text, ...question.tags].join(" ").toLowerCase();
    return question;
  });
}

// A question needs every term: `[tag]` is a whole tag, `#12` an id, and the rest any part of a word.
function matcher(search) {
  const terms = search.toLowerCase().match(/\[[^\]]+\]|\S+/g) ?? [];
  const tests = terms.map((term) => {
    if (/^#\d+$/.test(term)) return (question) => `#${question.question_id}` === term;
    if (/^\[.+\]$/.test(term)) {
      return (question) => question.tags.some((tag) => `[${tag.toLowerCase()}]` === term);
    }
    return (question) => question.words.includes(term);
  });
  return (question) => tests.every((test) => test(question));
}

function entryOf(question, pattern, foldedFrom) {
  const entry = pattern.cloneNode(true);
  const part = (selector) => entry.querySelector(selector);
  const items = (name, texts) =>
    texts.map((textContent) => Object.assign(document.createElement(name), { textContent }));
  const risk = `${(100 * question.probability).toFixed(1)}%`;
  const isLong = question.text.length > foldedFrom;
  part(".risk").classList.toggle("flagged", question.is_flagged);
  part(".risk b").textContent = question.probability === null ? "–" : risk;
  part(".risk rect + rect").setAttribute("width", risk);
  part(".risk small").textContent = question.is_flagged ? "flagged" : "";
  part(".title").textContent = question.title;
  if (question.link) part(".title").href = question.link;
  part(".excerpt").textContent = question.text;
  part(".excerpt").classList.toggle("folded", isLong);
  part(".unfold").hidden = !isLong;
  part(".tags").replaceChildren(...items("span", question.tags));
  part(".facts").textContent =
    `#${question.question_id} · score ${whole(question.score)} · ${whole(question.age_days)} d old`;
  part(".reasons").replaceChildren(...items("li", question.reasons));
  return entry;
}

function setUpQueue(queue) {
  const [search, order, status, list, more] = ["input", "select", "[role=status]", "ol", ".more"].map(
    (selector) => queue.querySelector(selector),
  );
  const pattern = list.firstElementChild.cloneNode(true);
  let questions; // unpacked on first use, since the first page is already there

  async function show(isAfresh) {
    const held = await (questions ??= unpack(queue.dataset.questions));
    const found = held.filter(matcher(search.value)).sort(ORDERS[order.value]);
    if (isAfresh) list.replaceChildren();
    const from = list.children.length;
    const entries = found
      .slice(from, from + Number(queue.dataset.page))
      .map((question) => entryOf(question, pattern, Number(queue.dataset.folded)));
    list.append(...entries);
    const matching = search.value.trim() ? ` that match “${search.value.trim()}”` : "";
    status.textContent = found.length
      ? `Showing ${whole(list.children.length)} of ${whole(found.length)}${matching}.`
      : `None of the ${whole(held.length)} questions matches.`;
    if (!isAfresh && entries.length) Object.assign(entries[0], { tabIndex: -1 }).focus();
    more.hidden = list.children.length >= found.length;
  }

  search.addEventListener("input", () => show(true));
  order.addEventListener("change", () => show(true));
  more.addEventListener("click", () => show(false));
  list.addEventListener("click", ({ target }) => {
    if (!target.matches(".unfold")) return;
    const isFolded = target.closest("li").querySelector(".excerpt").classList.toggle("folded");
    target.ariaExpanded = String(!isFolded);
    target.textContent = isFolded ? "More text" : "Less text";
  });
}

document.querySelectorAll(".queue").forEach(setUpQueue);
