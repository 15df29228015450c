// The list of an object's versions scrolls by itself. It starts at the version that is shown.

const shownVersion = document.querySelector(".versions [aria-current]");
if (shownVersion) {
  const list = shownVersion.closest("ol");
  list.scrollTop = shownVersion.offsetTop - list.clientHeight / 2;
}
