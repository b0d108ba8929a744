// Every page works without this. It adds the keys, and advice while typing.

const entries = [...document.querySelectorAll(".entry")];
const keys = document.getElementById("keys");
let current = entries.find((entry) => `#${entry.id}` === location.hash) ?? entries[0];

function move(step) {
  const next = entries[entries.indexOf(current) + step];
  if (!next) return document.querySelector(`a[rel=${step > 0 ? "next" : "prev"}]`)?.click();
  next.focus({ preventScroll: true });
  next.scrollIntoView();
}

if (keys) {
  keys.checked = localStorage.keys !== "off";
  keys.addEventListener("change", () => (localStorage.keys = keys.checked ? "on" : "off"));
  current?.focus({ preventScroll: true });
  for (const entry of entries) entry.addEventListener("focusin", () => (current = entry));
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
    if (isTyping && event.key === "Escape") return current?.focus();
    // A key that is held down must not decide on one question after another.
    if (isTyping || !keys.checked || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "n" || event.key === "p") return move(event.key === "n" ? 1 : -1);
    const scope = "u/".includes(event.key) ? document : current;
    const control = scope?.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (!control) return;
    event.preventDefault();
    control.matches("input") ? control.focus() : control.click();
  });
}

const draft = document.querySelector(".draft");
let timer, asked = 0;

async function advise() {
  const mine = ++asked, advice = document.getElementById("advice");
  let found;
  try {
    const body = new URLSearchParams(new FormData(draft));
    const reply = await fetch(draft.action, { method: "POST", body });
    found = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("advice");
  } catch {
    found = null;
  }
  if (mine !== asked || found?.textContent === advice.textContent) return;
  advice.replaceChildren(...(found?.childNodes ?? ["The desk did not answer, or the draft is too long."]));
}

draft?.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(advise, 400);
});
