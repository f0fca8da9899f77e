import {byId, element, showDialog} from "./dom.js";
import {moment, size} from "./format.js";
import {request, requestJson} from "./session.js";
import {showTree} from "./tree.js";
import {FINDINGS, plainName, stateOf} from "./wording.js";

const HAS_PREVIEW = /^image\/|pdf$|officedocument|opendocument/;

// A search may have matched an older version than the latest.
const shownVersion = (item) => `../v1/versions/${item.match?.version_id ?? item.latest_version.version_id}`;

async function loadThumbnail(frame, path, delay = 500) {
  try {
    const url = URL.createObjectURL(await (await request(`${path}/preview`)).blob());
    frame.replaceChildren(element("img", {src: url, alt: "", load: () => URL.revokeObjectURL(url)}));
  } catch (error) {
    if (error.type === "text-pending" && frame.isConnected) {
      setTimeout(loadThumbnail, delay, frame, path, Math.min(1.5 * delay, 15_000));
    }
  }
}

function thumbnail(item) {
  const frame = element("div", {class: "thumbnail", "aria-hidden": true}, /\.(\w{1,4})$/.exec(item.name)?.[1] ?? "file");
  if (item.latest_version.downloadable && HAS_PREVIEW.test(item.latest_version.media_type)) {
    loadThumbnail(frame, shownVersion(item));
  }
  return frame;
}

function snippet({snippet: text, highlights}) {
  const characters = [...text];
  const edges = [0, ...highlights.flat(), characters.length];
  return element("p", {class: "small snippet"}, edges.slice(1).map((end, place) => {
    const piece = characters.slice(edges[place], end).join("");
    return place % 2 ? element("mark", {}, piece) : piece;
  }));
}

function partThatDecided(where) {
  const names = where.flatMap((name, place) => [place > 0 && " › ", element("bdi", {}, plainName(name))]);
  return element("p", {class: "small where"}, "In: ", names);
}

function labels(item) {
  const fields = Object.entries(item.fields).map(([name, value]) => `${name}: ${value}`);
  const kinds = new Set(item.latest_version.findings?.map(({kind}) => FINDINGS[kind] ?? kind));
  return [...kinds, item.type, ...fields, ...item.tags, item.assignee]
    .filter(Boolean)
    .map((label) => element("span", {class: "pill label"}, label));
}

async function download(item) {
  const link = await requestJson(`${shownVersion(item)}/links`, {method: "POST", body: {expires_in: 60}});
  const path = `../v1/downloads/${link.url.split("/").at(-1)}`;
  element("a", {href: path, download: ""}).click();
}

async function showText(item) {
  const text = await request(`${shownVersion(item)}/text`).then(
    (response) => response.text(),
    async (error) => {
      if (error.type !== "text-not-requested") {
        throw error;
      }
      await request(`${shownVersion(item)}/text`, {method: "POST"});
      return "Its text is being read now. Look again in a moment.";
    });
  showDialog(plainName(item.name), element("pre", {tabindex: 0}, text.trim() || "No words were found in it."));
}

function confirmDeletion(item, refresh) {
  const erase = async () => {
    await request(`../v1/documents/${item.document_id}`, {method: "DELETE"});
    byId("dialog").close();
    await refresh();
    byId("query").focus();
  };
  showDialog("Delete this document?",
    element("p", {}, element("bdi", {}, plainName(item.name)), " is erased for good, with all its versions."),
    element("div", {}, action("Delete it", item, erase, "bad")));
}

function action(label, item, act, look = "") {
  const click = async () => {
    try {
      await act(item);
    } catch (error) {
      showDialog(plainName(item.name), element("p", {class: "notice warn"}, error.message));
    }
  };
  return element("button", {class: look, "aria-label": `${label}: ${plainName(item.name)}`, click}, label);
}

export function drawRow(item, refresh) {
  const version = item.latest_version;
  const state = stateOf(version);
  const facts = [size(version.size), moment(version.created_at)];
  version.version_number > 1 && facts.push(`version ${version.version_number}`);
  return element("li", {},
    thumbnail(item),
    element("div", {class: "details"},
      element("div", {class: "row"},
        element("h3", {}, element("bdi", {}, plainName(item.name))),
        element("span", {class: `pill state ${state.tone}`}, state.label)),
      element("p", {class: "faint small"}, facts.join(" · ")),
      state.why && element("p", {class: "small"}, state.why),
      state.where?.length > 1 && partThatDecided(state.where),
      item.match && snippet(item.match),
      labels(item).length > 0 && element("div", {class: "row"}, labels(item))),
    element("div", {class: "row actions"},
      version.downloadable && [action("Download", item, download), action("Text", item, showText, "quiet")],
      (state.where?.length > 1 || version.findings?.length > 0) &&
        action("Contents", item, () => showTree(version), "quiet"),
      action("Delete", item, () => confirmDeletion(item, refresh), "quiet")));
}
