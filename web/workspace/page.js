// Puts the views together, and switches between them by the address's fragment.
import {accessLogView} from "./access-log.js";
import {followEarlierDeletions} from "./bulk-deletion.js";
import {documentsView} from "./documents.js";
import {byId, setText} from "./dom.js";
import {size} from "./format.js";
import {giveFocus} from "./place.js";
import {keepFresh, requestJson} from "./session.js";
import {settingsView, usageInWords} from "./settings.js";
import {acceptFiles} from "./uploads.js";
import {wordsFor} from "./wording.js";

const refresh = () => refreshNow();
// Each draws itself, and returns the milliseconds until it wants to again.
const views = new Map([
  ["documents", documentsView(refresh)],
  ["log", accessLogView(refresh)],
  ["settings", settingsView(refresh)],
]);
// Where the reader was in each view.
const tops = new Map();
const lastFocused = new Map();

let workspace;
let shown;

// `#log=ID` is the log of one document.
function wantedView() {
  const [name, subject = ""] = location.hash.slice(1).split("=");
  return views.has(name) ? {name, subject} : {name: "documents", subject: ""};
}

function switchView() {
  const {name} = wantedView();
  const isFirst = !shown;
  tops.set(shown, scrollY);
  shown = name;
  for (const one of views.keys()) {
    byId(`${one}-view`).hidden = one !== name;
    byId(`${one}-tab`).ariaCurrent = one === name ? "page" : null;
  }
  scrollTo(0, tops.get(name) ?? 0);
  if (!isFirst) {
    giveFocus(lastFocused.get(name)?.isConnected ? lastFocused.get(name) : byId(`${name}-tab`));
  }
}

for (const name of views.keys()) {
  byId(`${name}-view`).addEventListener("focusin", ({target}) => lastFocused.set(name, target));
  byId(`${name}-tab`).addEventListener("click", () => lastFocused.delete(name));
}
history.scrollRestoration = "manual";
switchView();
addEventListener("hashchange", () => {
  switchView();
  refresh();
});

const refreshNow = keepFresh(async (isLatest) => {
  workspace = await requestJson("../v1/workspace");
  setText(byId("subtitle"), workspace.name);
  setText(byId("usage"), usageInWords(workspace));
  setText(byId("largest"), workspace.largest_upload ? `Up to ${size(workspace.largest_upload)} a file.` : "");
  byId("content").hidden = false;
  const {name, subject} = wantedView();
  return views.get(name)(workspace, isLatest, subject);
}, wordsFor);

followEarlierDeletions(refresh);
acceptFiles({
  workspace: () => workspace,
  // A filter would hide what is about to arrive.
  onChosen: () => byId("search").reset(),
  onStored: refresh,
});
