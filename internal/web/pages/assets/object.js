// The page of one object.

// The list of versions scrolls by itself. It starts at the version that is shown.
const shownVersion = document.querySelector(".versions [aria-current]");
if (shownVersion) {
  const list = shownVersion.closest("ol");
  list.scrollTop = shownVersion.offsetTop - list.clientHeight / 2;
}

// loadPeers replaces the link that a browser with no script follows. After a failure, that link tries again.
async function loadPeers(note) {
  const link = note.firstElementChild;
  note.replaceChildren("Comparing…");
  try {
    note.replaceWith(await fetchPart(note.dataset.address));
  } catch (error) {
    note.replaceChildren(`${error.message} `, link);
    announce(error.message);
  }
}

if (byID("deferred-peers")) loadPeers(byID("deferred-peers"));
