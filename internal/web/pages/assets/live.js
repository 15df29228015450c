// Changes that arrive while the timeline is open. events.go has the events.

// A page that is left open must not grow without end. Past this many rows it is read again.
const maxRows = 3000;
// The server sends something every 10 seconds.
const silenceLimit = 40_000;

const live = {
  stream: null,
  timer: null,
  failures: 0,
  // held has the rows that would have moved what the reader is reading, by ID.
  held: new Map(),
  // outdated is true once only reading the page again can bring it up to date. That happens after mustReload.
  outdated: false,
  mustReload: false,
  ended: false,
  pointedAt: 0,
};

function showState(state, text) {
  const node = byID("live-state");
  node.dataset.state = state;
  if (node.textContent !== text) node.textContent = text;
}

function isReading() {
  return changeList.getBoundingClientRect().top < 0
    || changeList.querySelector("details[open], :focus-visible") !== null
    || (!getSelection().isCollapsed && changeList.contains(getSelection().anchorNode))
    || Date.now() - live.pointedAt < 700;
}

// insertByTime leaves out a row that belongs on a page that is not loaded yet.
function insertByTime(row) {
  const next = [...changeList.children].find((other) => timeOf(other) <= timeOf(row));
  if (next || !timeline.querySelector(".older")) changeList.insertBefore(row, next ?? null);
}

function showHeld() {
  // The oldest goes first, so that changes of one second keep their order.
  const rows = unlisted(live.held.values());
  for (const row of rows) {
    row.classList.add("arrived");
    insertByTime(row);
  }
  live.held.clear();
  byID("held").hidden = true;
  listChanged();
  if (changeList.children.length > maxRows) outdate();
  return rows;
}

// catchUp does what has been waiting for the reader to stop reading.
function catchUp() {
  if (isReading()) return;
  const isTyping = [...document.querySelectorAll("input")].some((input) => input.value !== input.defaultValue);
  if (live.mustReload && !isTyping) {
    live.mustReload = false;
    location.reload();
  } else if (live.held.size) showHeld();
}

function showEnded(state, paragraph) {
  showState("ended", state);
  byID("live-notice").replaceChildren(paragraph);
}

// clear takes the history off the page, even a line that is being read, because the reader may no longer see it.
function clear() {
  live.ended = true;
  disconnect();
  live.held.clear();
  for (const node of [changeList, byID("histogram"), byID("progress"), ...document.querySelectorAll("datalist")]) {
    node.replaceChildren();
  }
  timeline.hidden = true;
  byID("total").textContent = "Time range";
}

// outdate keeps the stream, which still tells when a right ends.
function outdate(why = "This list is out of date.") {
  live.outdated = true;
  showEnded("Out of date", notice("warn", why, "Reload"));
  // Waiting keeps a history that changes all the time from reloading the page all the time.
  setTimeout(() => (live.mustReload = true), 3000);
}

// fill adds the older changes that were found since the page was read, until the list is one page long.
async function fill(stillFilling) {
  if (timeline.querySelector(".older")) return;
  const part = await fetchPart(`/part/changes${location.search}`).catch(() => null);
  if (!part || live.ended || timeline.querySelector(".older")) return;
  // Newer changes come by the stream.
  const last = changeList.lastElementChild;
  for (const row of [...part.querySelector(".changes").children]) {
    if (last && timeOf(row) > timeOf(last)) {
      row.remove();
      hold([row]);
    }
  }
  appendPage(part);
  // The words for an empty list depend on whether the history is complete.
  if (!stillFilling && !changeList.children.length) live.mustReload = true;
}

// refreshMarks gives the newest rows the marks of the findings that they have caused.
async function refreshMarks() {
  const part = await fetchPart(`/part/changes${location.search}`).catch(() => null);
  if (!part || live.ended) return;
  const rows = new Map([...changeList.children, ...live.held.values()].map((row) => [row.dataset.id, row]));
  for (const fresh of part.querySelector(".changes").children) {
    const what = rows.get(fresh.dataset.id)?.querySelector(".what");
    what?.querySelector(".caused")?.remove();
    what?.append(...fresh.querySelectorAll(".caused"));
  }
}

function hold(rows) {
  if (live.outdated) return;
  for (const row of unlisted(rows).reverse()) live.held.set(row.dataset.id, row);
  if (!live.held.size) return;
  const text = count(live.held.size, "new change");
  announce(text);
  Object.assign(byID("held"), { textContent: `↑ ${text}`, hidden: false });
  if (live.held.size > maxRows) outdate();
  catchUp();
}

const liveEvents = {
  ready() {
    live.failures = 0;
    if (live.outdated) return outdate();
    showState("live", new URLSearchParams(location.search).has("until") ? "Live, within the range" : "Live");
    byID("live-notice").replaceChildren();
  },
  changes({ html }) {
    hold(parsePart(html).querySelector(".changes").children);
    refreshHistogram();
  },
  progress({ html, filling }) {
    // A notice that comes or goes must not move a row that is being read.
    const top = changeList.getBoundingClientRect().top;
    byID("progress").replaceChildren(parsePart(html ?? ""));
    if (isReading()) scrollBy(0, changeList.getBoundingClientRect().top - top);
    if ("filling" in timeline.dataset) {
      fill(filling);
      refreshHistogram();
    }
    timeline.toggleAttribute("data-filling", filling === true);
  },
  findings: refreshMarks,
  reload: () => outdate(),
  narrowed() {
    clear();
    outdate("What you may see has changed since this page was read.");
  },
  ended({ signedOut }) {
    clear();
    if (signedOut) showEnded("Signed out", notice("bad", "Your session has ended.", "Sign in again"));
    else showEnded("No access", notice("bad", "You may no longer see this history. Ask your administrator.", "Reload"));
  },
  // Any event shows that the connection works.
  alive() {},
};

function disconnect() {
  clearTimeout(live.timer);
  live.stream?.close();
  live.stream = null;
}

// lose connects again after a wait that grows. EventSource itself gives up after an error from a proxy.
function lose() {
  disconnect();
  showState("lost", "Reconnecting");
  // One failure is usual when a server restarts, and needs no more than the state.
  if (live.failures === 1) {
    byID("live-notice").replaceChildren(notice("warn", "The connection is lost. Changes will show when it is back."));
  }
  live.timer = setTimeout(connect, Math.min(500 * 2 ** live.failures++, 15_000));
}

function connect() {
  disconnect();
  if (live.ended || document.hidden) return;
  const address = new URL(timeline.dataset.live, location.href);
  address.searchParams.set("position", timeline.dataset.position);
  live.stream = new EventSource(address);
  live.stream.addEventListener("error", async () => {
    const wasRefused = live.stream.readyState === EventSource.CLOSED;
    lose();
    // EventSource does not tell the status.
    const response = wasRefused ? await fetch(address, { method: "HEAD" }).catch(() => null) : null;
    if (response?.status === 401) liveEvents.ended({ signedOut: true });
  });
  live.timer = setTimeout(lose, silenceLimit);
  for (const [name, handle] of Object.entries(liveEvents)) {
    live.stream.addEventListener(name, (event) => {
      clearTimeout(live.timer);
      live.timer = setTimeout(lose, silenceLimit);
      const data = JSON.parse(event.data);
      if (data.position) timeline.dataset.position = data.position;
      handle(data);
    });
  }
}

if (timeline?.dataset.live) {
  connect();
  setInterval(catchUp, 250);
  // A browser has about six connections to a host, so a tab that is not shown gives its own back.
  document.addEventListener("visibilitychange", connect);
  changeList.addEventListener("pointermove", () => (live.pointedAt = Date.now()));
  byID("held").addEventListener("click", () => {
    showHeld();
    if (timeline.getBoundingClientRect().top < 0) scrollTo({ top: 0 });
    changeList.querySelector("summary")?.focus({ preventScroll: true });
  });
}
