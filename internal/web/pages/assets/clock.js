// Times in the reader's zone. The server writes UTC, and addresses carry UTC.

const twoDigits = (n) => String(n).padStart(2, "0");
const localDate = (t) => `${t.getFullYear()}-${twoDigits(t.getMonth() + 1)}-${twoDigits(t.getDate())}`;
const localMinute = (t) => `${twoDigits(t.getHours())}:${twoDigits(t.getMinutes())}`;
const localClock = (t) => `${localMinute(t)}:${twoDigits(t.getSeconds())}`;
const localTime = (t) => `${localDate(t)} ${localClock(t)}`;
const shortTime = (t) => localTime(t).replace(/:00$/, "");
const utcTime = (t) => t.toISOString().replace(/\.\d+Z$/, "Z");

const dayAndMonth = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const wholeDay = new Intl.DateTimeFormat("en", { dateStyle: "full" });

function ago(time) {
  const seconds = (Date.now() - time) / 1000;
  const units = [["y", 365 * 86400], ["d", 86400], ["h", 3600], ["min", 60]];
  const [name, length] = units.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  if (!name) return "just now";
  const amount = `${Math.floor(Math.abs(seconds) / length)} ${name}`;
  return seconds > 0 ? `${amount} ago` : `in ${amount}`;
}

function showTimes(root) {
  for (const node of root.querySelectorAll("time[datetime]")) {
    const time = new Date(node.dateTime);
    node.textContent = ({ ago, clock: localClock }[node.dataset.form] ?? localTime)(time);
    if (node.dataset.form) node.title = localTime(time);
  }
  for (const option of root.querySelectorAll("option[data-time]")) {
    option.text = option.text.replace(/^.*? UTC/, localTime(new Date(option.dataset.time)));
    delete option.dataset.time;
  }
}

// parseLocal reads a date with no zone. It returns null for anything else, which the server then judges.
function parseLocal(text) {
  const [, date, clock = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d)?))?$/i.exec(text.trim()) ?? [];
  const time = new Date(`${date}T${clock}`);
  // A browser reads the 31st of February as a day in March.
  return date && localDate(time) === date ? time : null;
}

// parseClock reads a time of day as the last time that the clock showed it. It returns null for anything else.
function parseClock(text) {
  const match = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(text.trim());
  if (!match) return null;
  const now = new Date(), [, hours, minutes, seconds = 0] = match;
  const daysAgo = (days) => new Date(now.getFullYear(), now.getMonth(), now.getDate() - days, hours, minutes, seconds);
  return daysAgo(0) <= now ? daysAgo(0) : daysAgo(1);
}

// timeToSend keeps a time that was not edited. When clocks go back, a local time has two meanings.
function timeToSend(input) {
  if (input.value === input.dataset.shown) return input.dataset.utc;
  const time = parseLocal(input.value) ?? parseClock(input.value);
  return time ? utcTime(time) : input.value;
}

for (const input of document.querySelectorAll("input[data-time]")) {
  const time = new Date(input.defaultValue);
  if (/^\d{4}-.*T.*(Z|[-+]\d\d:\d\d)$/i.test(input.defaultValue) && !isNaN(time)) {
    input.dataset.utc = input.defaultValue;
    input.dataset.shown = input.defaultValue = shortTime(time);
  }
}

for (const node of document.querySelectorAll("[data-zone]")) {
  node.textContent = `your zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
}

showTimes(document);
setInterval(() => {
  for (const node of document.querySelectorAll("time[data-form=ago]")) node.textContent = ago(new Date(node.dateTime));
}, 30_000);
