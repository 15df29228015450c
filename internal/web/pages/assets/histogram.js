// The histogram: its axis, and choosing a range with a pointer or with keys.

const minute = 60_000, hour = 60 * minute, day = 24 * hour;

function monthTicks(start, end, most) {
  const step = Math.ceil((end - start) / most / (30 * day));
  const names = new Intl.DateTimeFormat("en", { month: "short", year: "numeric" });
  return Array.from({ length: most + 1 }, (_, i) => new Date(start.getFullYear(), start.getMonth() + 1 + i * step))
    .filter((time) => time < end)
    .map((time) => ({ time, text: names.format(time) }));
}

// ticks returns round times in the reader's zone, at most so many.
function ticks(start, end, most) {
  if (end - start > 120 * day) return monthTicks(start, end, most);
  const steps = [1000, 5000, 15_000, minute, 5 * minute, 15 * minute, 30 * minute, hour, 3 * hour, 6 * hour, 12 * hour];
  const step = steps.find((step) => (end - start) / step <= most) ?? Math.ceil((end - start) / most / day) * day;
  const found = [];
  const [year, month, date] = [start.getFullYear(), start.getMonth(), start.getDate()];
  const first = Math.ceil((start - new Date(year, month, date)) / step);
  for (let i = first; i <= first + most; i++) {
    // Counting from midnight on the clock keeps the times round when clocks change.
    const time = new Date(year, month, date, 0, 0, (i * step) / 1000);
    let text = step < minute ? localClock(time) : localMinute(time);
    if (localClock(time) === "00:00:00") text = dayAndMonth.format(time);
    if (time < end) found.push({ time, text });
  }
  return found;
}

function drawAxis(chart, bars) {
  const start = new Date(bars[0].dataset.start), end = new Date(bars.at(-1).dataset.end);
  const labels = [];
  for (const { time, text } of ticks(start, end, Math.max(4, Math.floor(chart.clientWidth / 80)))) {
    const at = (time - start) / (end - start);
    // A label at an end would reach out of the card.
    if (Math.min(at, 1 - at) * chart.clientWidth < text.length * 3.5) continue;
    const label = element("span", "tick", text);
    label.style.left = `${at * 100}%`;
    labels.push(label);
  }
  chart.nextElementSibling.replaceChildren(...labels);
}

function describeRange(bars) {
  const start = new Date(bars[0].dataset.start), end = new Date(bars.at(-1).dataset.end);
  const total = bars.reduce((sum, bar) => sum + Number(bar.dataset.count), 0);
  const endText = localDate(start) === localDate(end) ? shortTime(end).slice(11) : shortTime(end);
  return `${count(total, "change")} · ${shortTime(start)} to ${endText}`;
}

function setUpChart() {
  const chart = byID("chart");
  if (!chart) return;
  const bars = [...chart.querySelectorAll("rect")];
  const band = element("div", "band"), readout = element("div", "readout");
  // The range runs from the bar where choosing began to the bar that the reader is at.
  let anchor = bars.length - 1, at = anchor, dragging = false;
  const chosen = () => bars.slice(Math.min(anchor, at), Math.max(anchor, at) + 1);

  const show = (visible) => {
    const range = chosen(), first = Math.min(anchor, at);
    band.hidden = readout.hidden = !visible;
    for (const bar of bars) bar.classList.toggle("chosen", visible && range.includes(bar));
    chart.ariaValueNow = at;
    chart.ariaValueText = readout.textContent = describeRange(range);
    band.style.left = `${(first / bars.length) * 100}%`;
    band.style.width = `${(range.length / bars.length) * 100}%`;
    const middle = ((first + range.length / 2) / bars.length) * 100;
    readout.style.left = `${middle}%`;
    readout.style.translate = `${-middle}%`;
  };
  const apply = () => {
    const parameters = new URLSearchParams(location.search);
    parameters.delete("cursor");
    parameters.set("since", chosen()[0].dataset.start);
    // A change at the very end of a bar is counted in the next one, and until includes its own second.
    parameters.set("until", utcTime(new Date(new Date(chosen().at(-1).dataset.end) - 1000)));
    go("/", parameters);
  };
  const move = (to, extend) => {
    at = Math.min(Math.max(to, 0), bars.length - 1);
    if (!extend) anchor = at;
    show(true);
  };
  const barUnder = (event) => {
    const box = chart.getBoundingClientRect();
    return Math.floor(((event.clientX - box.left) / box.width) * bars.length);
  };
  const cancel = () => {
    dragging = false;
    anchor = at;
    show(false);
  };

  chart.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    dragging = true;
    chart.setPointerCapture(event.pointerId);
    move(barUnder(event), false);
  });
  chart.addEventListener("pointermove", (event) => move(barUnder(event), dragging));
  chart.addEventListener("pointerup", () => {
    if (dragging) apply();
    dragging = false;
  });
  for (const name of ["pointercancel", "pointerleave", "blur"]) chart.addEventListener(name, cancel);
  chart.addEventListener("focus", () => show(chart.matches(":focus-visible") || dragging));
  chart.addEventListener("keydown", (event) => {
    const to = {
      ArrowLeft: at - 1, ArrowDown: at - 1, ArrowRight: at + 1, ArrowUp: at + 1,
      PageDown: at - 10, PageUp: at + 10, Home: 0, End: bars.length - 1,
    }[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (to !== undefined) move(to, event.shiftKey);
    else if (event.key === "Enter") apply();
    else if (event.key === "Escape") cancel();
    else return;
    event.preventDefault();
  });

  Object.assign(chart, { tabIndex: 0, role: "slider", ariaLabel: "Choose a time range" });
  Object.assign(chart, { ariaValueMin: 0, ariaValueMax: bars.length - 1 });
  chart.setAttribute("aria-describedby", "chart-help");
  chart.append(band, readout);
  show(false);
  drawAxis(chart, bars);
}

let histogramTimer = null;

// refreshHistogram counts again, after a delay that gathers further calls, and not while the reader is choosing a range.
function refreshHistogram(delay = 2000) {
  const inUse = () => byID("chart")?.querySelector(".band:not([hidden])");
  histogramTimer ??= setTimeout(async () => {
    const part = inUse() ? null : await fetchPart(`/part/histogram${location.search}`).catch(() => undefined);
    histogramTimer = null;
    if (inUse() || part === null) return refreshHistogram();
    // After a failure, the live stream says that the server is lost.
    if (!part || timeline?.hidden) return;
    const hadFocus = document.activeElement === byID("chart");
    byID("total").textContent = part.firstElementChild.dataset.total;
    byID("histogram").replaceChildren(part);
    setUpChart();
    if (hadFocus) byID("chart")?.focus({ preventScroll: true });
  }, delay);
}

setUpChart();
if (document.querySelector(".histogram .pending")) refreshHistogram(0);
addEventListener("resize", () => {
  if (byID("chart")) drawAxis(byID("chart"), [...byID("chart").querySelectorAll("rect")]);
});
