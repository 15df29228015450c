// Forms, suggestions, copy buttons, and details that load when they open.

// go opens another view. The control that asked for it has the focus there too.
function go(path, parameters) {
  try {
    sessionStorage.setItem("focus", document.activeElement.id);
  } catch {
    // The browser allows no storage, which costs only the focus.
  }
  document.querySelector("main").ariaBusy = "true";
  location.assign(String(parameters) ? `${path}?${parameters}` : path);
}

addEventListener("pageshow", (event) => {
  document.querySelector("main").ariaBusy = null;
  // After Back, the fields must again say what the page shows.
  if (event.persisted) for (const form of document.forms) form.reset();
  try {
    const control = byID(sessionStorage.getItem("focus"));
    sessionStorage.removeItem("focus");
    // On a phone, the focus would bring up the keyboard over the results.
    if (!matchMedia("(pointer: coarse)").matches) control?.focus({ preventScroll: true });
    if (control?.selectionStart === 0) control.selectionStart = control.value.length;
  } catch {
    // As above.
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "get") return;
  event.preventDefault();
  const data = new FormData(form, event.submitter);
  for (const input of form.elements) {
    if (input.matches("input[data-time]")) data.set(input.name, timeToSend(input));
  }
  go(new URL(form.action).pathname, new URLSearchParams([...data].filter(([, value]) => value.trim() !== "")));
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

for (const [i, input] of document.querySelectorAll("input[data-suggest]").entries()) {
  const list = Object.assign(element("datalist"), { id: `suggestions-${i}` });
  input.form.append(list);
  input.setAttribute("list", list.id);
  let pending;
  const suggest = async () => {
    pending?.abort();
    pending = new AbortController();
    // In a list, the values before the last comma stay.
    const kept = "list" in input.dataset ? /^(.*,\s*)?/.exec(input.value)[0] : "";
    const query = new URLSearchParams({ field: input.dataset.suggest, prefix: input.value.slice(kept.length).trim() });
    try {
      const part = await fetchPart(`/part/suggestions?${query}`, pending.signal);
      for (const option of part.children) option.value = kept + option.value;
      list.replaceChildren(part);
    } catch {
      // The field works without suggestions, and the next key asks again.
    }
  };
  input.addEventListener("focus", suggest);
  input.addEventListener("input", suggest);
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const code = button.previousElementSibling;
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // A page that is not served over HTTPS has no clipboard object.
    getSelection().selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  button.textContent = copied ? "Copied" : "Press Ctrl+C";
  announce(button.textContent);
  setTimeout(() => (button.textContent = "Copy"), 2000);
});

async function loadDetails(details) {
  const part = details.querySelector(".part");
  details.dataset.loaded = "";
  part.replaceChildren(element("p", "muted", "Loading…"));
  try {
    part.replaceChildren(await fetchPart(details.dataset.part));
  } catch (error) {
    delete details.dataset.loaded;
    part.replaceChildren(notice("bad", `${error.message} Close this and open it to try again.`));
    announce(error.message);
  }
}

// This event does not bubble.
document.addEventListener("toggle", ({ target }) => {
  if (target.open && target.matches("[data-part]:not([data-loaded])")) loadDetails(target);
}, { capture: true });
