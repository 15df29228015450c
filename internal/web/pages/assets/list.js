// The timeline's list: its days, its older pages and its keys.

const timeline = byID("timeline");
const changeList = timeline?.querySelector(".changes");
const timeOf = (row) => row.querySelector("time").dateTime;

function markDays() {
  const now = new Date();
  const names = {
    [localDate(now)]: "Today · ",
    [localDate(new Date(now.getFullYear(), now.getMonth(), now.getDate() - 1))]: "Yesterday · ",
  };
  let previous;
  for (const row of changeList.children) {
    const time = new Date(timeOf(row)), date = localDate(time);
    if (date === previous) delete row.dataset.day;
    else row.dataset.day = (names[date] ?? "") + wholeDay.format(time);
    previous = date;
  }
}

function unlisted(rows) {
  const listed = new Set([...changeList.children].map((row) => row.dataset.id));
  return [...rows].filter((row) => !listed.has(row.dataset.id));
}

function listChanged() {
  if (changeList.children.length) timeline.querySelector(".empty")?.remove();
  markDays();
}

// appendPage adds the rows of a page that the list lacks, and that page's link to the next. It returns the rows.
function appendPage(part) {
  const rows = unlisted(part.querySelector(".changes").children);
  changeList.append(...rows);
  timeline.querySelector(".older")?.remove();
  changeList.after(...part.querySelectorAll(".older"));
  listChanged();
  return rows;
}

async function showOlder(link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  link.textContent = "Loading…";
  try {
    const rows = appendPage(await fetchPart(`/part/changes${link.search}`));
    rows[0]?.querySelector("summary").focus({ preventScroll: true });
    announce(count(rows.length, "older change"));
  } catch (error) {
    link.ariaBusy = null;
    link.textContent = "Try again";
    link.parentElement.querySelector(".notice")?.remove();
    link.before(element("span", "notice bad", error.message), " ");
    announce(error.message);
  }
}

function moveFocus(step) {
  const row = document.activeElement.closest(".changes > li");
  const next = row ? row[step > 0 ? "nextElementSibling" : "previousElementSibling"] : changeList.firstElementChild;
  (next?.querySelector("summary") ?? (step > 0 ? timeline.querySelector(".older a") : null))?.focus();
}

if (timeline) {
  markDays();
  // "Today" must end at midnight.
  setInterval(markDays, 60_000);

  timeline.addEventListener("click", (event) => {
    const link = event.target.closest(".older a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    showOlder(link);
  });

  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select, textarea")) return;
    const onRow = event.target.matches(".changes summary");
    const open = event.target.closest(".changes details[open]");
    if (event.key === "/") byID("q").focus();
    else if (event.key === "j" || (onRow && event.key === "ArrowDown")) moveFocus(1);
    else if (event.key === "k" || (onRow && event.key === "ArrowUp")) moveFocus(-1);
    else if (event.key === "Escape" && open) {
      open.open = false;
      open.querySelector("summary").focus();
    } else return;
    event.preventDefault();
  });
}

byID("more-filters")?.addEventListener("click", ({ target }) => {
  target.ariaExpanded = String(target.ariaExpanded !== "true");
});
