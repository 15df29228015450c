// What the other files share. They are joined into one module, in the order of their names.

document.documentElement.classList.add("scripted");

const byID = (id) => document.getElementById(id);

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

// announce tells a screen reader.
function announce(text) {
  byID("announcer").textContent = text;
}

// The security policy lets only this turn text into markup. It gets nothing but what the server has rendered.
const serverHTML = window.trustedTypes?.createPolicy("backflow", { createHTML: (html) => html });

function parsePart(html) {
  const template = document.createElement("template");
  template.innerHTML = serverHTML ? serverHTML.createHTML(html) : html;
  showTimes(template.content);
  return template.content;
}

// fetchPart returns a part of a page. The text of its error is for the reader.
async function fetchPart(address, signal) {
  let response, html;
  try {
    response = await fetch(address, { signal, redirect: "error" });
    html = await response.text();
  } catch {
    throw new Error("The server cannot be reached.");
  }
  if (response.ok) return parsePart(html);
  if (response.status === 401) throw new Error("You are no longer signed in. Reload the page to sign in.");
  const problem = parsePart(html).querySelector(".notice");
  throw new Error(problem?.textContent ?? `The server answered with the status ${response.status}.`);
}

// notice returns a message, which may end with a link.
function notice(kind, text, linkText, address = location.pathname + location.search) {
  const paragraph = element("p", `notice ${kind}`, text);
  if (linkText) paragraph.append(" ", Object.assign(element("a", "", linkText), { href: address }));
  return paragraph;
}
