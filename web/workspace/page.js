import {byId, element, reconcile, showDialog} from "./dom.js";
import {editPolicy} from "./policy.js";
import {drawRow} from "./rows.js";
import {keepFresh, requestJson} from "./session.js";
import {acceptFiles} from "./uploads.js";
import {FINDINGS, plainName, stateOf} from "./wording.js";

const PAGE_SIZE = 25;

let pages = 1;
let workspace;
let unfinished = new Set();

async function readDocuments() {
  const filter = {q: byId("query").value.trim(), security_status: byId("status").value};
  if (byId("finding").value) {
    filter.finding = byId("finding").value;
  }
  const items = new Map();
  let cursor = "";
  for (let page = 0; page < pages && cursor !== null; ++page) {
    const answer = await requestJson(`../v1/documents?${new URLSearchParams({...filter, cursor, limit: PAGE_SIZE})}`);
    answer.items.forEach((item) => items.set(item.document_id, item));
    cursor = answer.next_cursor;
  }
  return {items: [...items.values()], hasMore: cursor !== null, isFiltered: Object.values(filter).some(Boolean)};
}

// For those who cannot see a row change.
function announceVerdicts(items) {
  const isUnfinished = (item) => !item.latest_version.scan;
  const judged = items.filter((item) => unfinished.has(item.document_id) && !isUnfinished(item));
  if (judged.length > 0) {
    byId("announcer").textContent =
      judged.map((item) => `${plainName(item.name)}: ${stateOf(item.latest_version).label}.`).join(" ");
  }
  unfinished = new Set(items.filter(isUnfinished).map((item) => item.document_id));
}

const refresh = keepFresh(async (isLatest) => {
  workspace ??= await requestJson("../v1/workspace");
  const {items, hasMore, isFiltered} = await readDocuments();
  if (isLatest()) {
    byId("subtitle").textContent = workspace.name;
    byId("text-is-off").hidden = workspace.extract_text;
    byId("unprotected").hidden &&= !items.some((item) => item.latest_version.scan?.engine === "development");
    reconcile(byId("documents"), items, (item) => item.document_id, (item) => drawRow(item, refresh));
    byId("more").hidden = !hasMore;
    byId("nothing").hidden = items.length > 0;
    byId("nothing").textContent = isFiltered ? "No document matches." : "No documents yet.";
    announceVerdicts(items);
  }
  return unfinished.size > 0 ? 500 : 3000;
});

function startOver() {
  pages = 1;
  return refresh();
}

let typing;
byId("query").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(startOver, 200);
});
byId("status").addEventListener("change", startOver);
byId("finding").append(...Object.entries(FINDINGS).map(([value, words]) => element("option", {value}, words)));
byId("finding").addEventListener("change", startOver);
byId("edit-policy").addEventListener("click", () => editPolicy((saved) => (workspace = saved))
  .catch((error) => showDialog("The policy cannot be read", element("p", {class: "notice warn"}, error.message))));
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  startOver();
});
byId("more").addEventListener("click", () => {
  ++pages;
  refresh();
});
byId("turn-text-on").addEventListener("click", async () => {
  try {
    workspace = await requestJson("../v1/workspace", {method: "PATCH", body: {extract_text: true}});
    await refresh();
  } catch (error) {
    showDialog("It stays off", element("p", {class: "notice warn"}, error.message));
  }
});

// A filter would hide what has just been uploaded.
acceptFiles(() => {
  byId("search").reset();
  return refresh();
}, () => workspace?.accept_passwords);
