// Keeps the reader's place and the keyboard's focus while the page changes around them.

const dialog = document.getElementById("dialog");

// Where the focus returns to when the dialog closes.
let opener;

export function openDialog() {
  if (!dialog.open) {
    opener = document.activeElement;
    dialog.showModal();
  }
}

export function closeDialog() {
  dialog.close();
  opener?.focus({preventScroll: true});
  opener = undefined;
}

// What has the focus within `node`, or will have it once the dialog closes.
export function focusWithin(node) {
  const focused = dialog.open && !dialog.contains(node) ? opener : document.activeElement;
  return node.contains(focused) ? focused : undefined;
}

export function giveFocus(node) {
  if (node.tabIndex < 0) {
    node.tabIndex = -1;
  }
  if (dialog.open && !dialog.contains(node)) {
    opener = node;
  } else {
    node.focus({preventScroll: true});
  }
}

export function isInView(node) {
  const {top, bottom} = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// Call it before `node` goes. Its focus passes to the first row in view, or else to the page.
export function releaseFocus(node) {
  if (focusWithin(node)) {
    const rows = [...document.querySelectorAll("main [data-key]")];
    giveFocus(rows.find((row) => !node.contains(row) && isInView(row)) ?? document.querySelector("main"));
  }
}

export function setShown(node, isShown) {
  isShown || releaseFocus(node);
  node.hidden = !isShown;
}

export const isScrolledInto = (list) => list.getBoundingClientRect().top < 0;

// Runs `change`, and scrolls so that the first row in view that is left stays where it was.
export function keepingPlace(list, change) {
  const tops = isScrolledInto(list)
    ? [...list.children].filter(isInView).map((row) => [row.dataset.key, row.getBoundingClientRect().top])
    : [];
  change();
  for (const [key, top] of tops) {
    const row = [...list.children].find((one) => one.dataset.key === key);
    if (row) {
      return scrollBy(0, row.getBoundingClientRect().top - top);
    }
  }
}
