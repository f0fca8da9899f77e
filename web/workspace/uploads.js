import {byId, element} from "./dom.js";
import {size} from "./format.js";
import {authorization, requestJson} from "./session.js";
import {plainName} from "./wording.js";

// A browser has six connections to a server, and the list needs some.
const AT_ONCE = 3;

const waiting = [];
let sending = 0;

function detailOf(request) {
  const detail = request.response?.detail?.replace(/(\d+) bytes/, (_, bytes) => size(Number(bytes)));
  return detail ?? (request.status ? `The server answered ${request.status}.` : null);
}

function showRow(...children) {
  const row = element("li", {}, children);
  byId("uploads").append(row);
  byId("uploads").hidden = false;
  return row;
}

function removeRow(row) {
  row.remove();
  byId("uploads").hidden = !byId("uploads").firstChild;
}

// The file goes again as a new version of its document, so that the list keeps one row for it.
async function askForPasswordIfLocked(file, version, page, hasTriedOne) {
  while (!version.scan) {
    // Not a long wait, which would hold one of the browser's few connections.
    await new Promise((resume) => setTimeout(resume, 500));
    version = await requestJson(`../v1/versions/${version.version_id}`);
  }
  if (version.reason !== "encrypted") {
    return;
  }
  const input = element("input", {type: "password", required: "", autocomplete: "off",
    "aria-label": `Password of ${plainName(file.name)}`});
  const submit = (event) => {
    event.preventDefault();
    removeRow(row);
    enqueue(file, page, {documentId: version.document_id, password: input.value});
  };
  const row = showRow(
    element("p", {role: "alert"}, element("bdi", {}, plainName(file.name)),
      hasTriedOne ? " did not open with that password." : " is protected by a password."),
    element("form", {class: "row", submit}, input,
      element("button", {class: "primary"}, "Send again"),
      element("button", {type: "button", class: "quiet", click: () => removeRow(row)}, "Dismiss")));
}

// Its row shows at once. It returns the function that sends the file.
function prepare(file, page, again) {
  const request = new XMLHttpRequest();
  const progress = element("progress", {max: file.size || 1, value: 0, "aria-label": "Sent so far"});
  const remove = () => {
    request.abort();
    removeRow(row);
  };
  const button = element("button", {class: "quiet", click: remove}, "Cancel");
  const title = element("span", {}, element("bdi", {}, plainName(file.name)), " ",
    element("span", {class: "faint small"}, size(file.size)));
  const row = showRow(element("div", {class: "row spread"}, title, button), progress);

  return () => new Promise((done) => {
    if (!row.isConnected) {
      return done();
    }
    request.upload.addEventListener("progress", (event) => (progress.value = event.loaded));
    request.addEventListener("loadend", () => {
      if (request.status === 201) {
        page.onStored().finally(remove);
        // The list shows the verdict whatever happens here.
        page.acceptsPasswords() && askForPasswordIfLocked(file, request.response, page, Boolean(again)).catch(() => {});
      } else {
        const why = detailOf(request) ?? "It could not be sent. Is it a folder, or is the server away?";
        progress.replaceWith(element("p", {class: "notice bad small", role: "alert"}, why));
        button.textContent = "Dismiss";
      }
      done();
    });
    const path = again ? `../v1/documents/${again.documentId}/versions` : "../v1/documents";
    request.open("POST", `${path}?name=${encodeURIComponent(file.name.toWellFormed?.() ?? file.name)}`);
    request.responseType = "json";
    request.setRequestHeader("Authorization", authorization());
    request.setRequestHeader("Content-Type", "application/octet-stream");
    again && request.setRequestHeader("Aid-Password", encodeURIComponent(again.password));
    request.send(file);
  });
}

async function sendWaiting() {
  while (waiting.length > 0 && sending < AT_ONCE) {
    ++sending;
    await waiting.shift()();
    --sending;
  }
}

function enqueue(file, page, again) {
  waiting.push(prepare(file, page, again));
  sendWaiting();
}

export function acceptFiles(onStored, acceptsPasswords) {
  const add = (files) => [...files].forEach((file) => enqueue(file, {onStored, acceptsPasswords}));
  byId("choose").addEventListener("click", () => byId("files").click());
  byId("files").addEventListener("change", (event) => {
    add(event.target.files);
    event.target.value = "";
  });
  // The whole page takes a drop, or a near miss would have the browser open the unscanned file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      type === "drop" && !byId("content").hidden && add(event.dataTransfer.files);
    });
  }
  addEventListener("beforeunload", (event) => sending > 0 && event.preventDefault());
}
