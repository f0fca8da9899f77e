// Every string becomes a text node. The page's policy makes the browser refuse any other way.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name, value);
    } else {
      node.setAttribute(name, value);
    }
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// A function among the attributes listens to the event of that name.
export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Gives `list` one child for each item. A child whose item has not changed stays as it is, and one
// that is drawn again hands its focus on, so that a refresh does not disturb the keyboard.
export function reconcile(list, items, keyOf, draw) {
  const old = new Map([...list.children].map((child) => [child.dataset.key, child]));
  const wanted = new Set(items.map((item) => String(keyOf(item))));
  old.forEach((child, key) => wanted.has(key) || child.remove());
  items.forEach((item, place) => {
    const key = String(keyOf(item));
    let child = old.get(key);
    if (child?.drawnFrom !== JSON.stringify(item)) {
      const before = child;
      const focused = before?.contains(document.activeElement) && document.activeElement.textContent;
      child = Object.assign(draw(item), {drawnFrom: JSON.stringify(item)});
      child.dataset.key = key;
      before?.replaceWith(child);
      [...child.querySelectorAll("button")].find((one) => one.textContent === focused)?.focus();
    }
    if (list.children[place] !== child) {
      list.insertBefore(child, list.children[place] ?? null);
    }
  });
}

export function showDialog(title, ...children) {
  byId("dialog-title").replaceChildren(title);
  byId("dialog-body").replaceChildren(...children);
  byId("dialog").open || byId("dialog").showModal();
}

// Null takes the message away.
export function showTrouble(message) {
  byId("trouble").hidden = !message;
  byId("trouble").textContent = message ?? "";
}
