import {byId, element} from "./dom.js";
import {size} from "./format.js";
import {authorization} from "./session.js";
import {plainName} from "./wording.js";

// A browser has six connections to a server, and the list needs some.
const AT_ONCE = 3;

const waiting = [];
let sending = 0;

function detailOf(request) {
  const detail = request.response?.detail?.replace(/(\d+) bytes/, (_, bytes) => size(Number(bytes)));
  return detail ?? (request.status ? `The server answered ${request.status}.` : null);
}

// Its row shows at once. It returns the function that sends the file.
function prepare(file, onStored) {
  const request = new XMLHttpRequest();
  const progress = element("progress", {max: file.size || 1, value: 0, "aria-label": "Sent so far"});
  const row = element("li");
  const remove = () => {
    request.abort();
    row.remove();
    byId("uploads").hidden = !byId("uploads").firstChild;
  };
  const button = element("button", {class: "quiet", click: remove}, "Cancel");
  const title = element("span", {}, element("bdi", {}, plainName(file.name)), " ",
    element("span", {class: "faint small"}, size(file.size)));
  row.append(element("div", {class: "row spread"}, title, button), progress);
  byId("uploads").append(row);
  byId("uploads").hidden = false;

  return () => new Promise((done) => {
    if (!row.isConnected) {
      return done();
    }
    request.upload.addEventListener("progress", (event) => (progress.value = event.loaded));
    request.addEventListener("loadend", () => {
      if (request.status === 201) {
        onStored().finally(remove);
      } else {
        const why = detailOf(request) ?? "It could not be sent. Is it a folder, or is the server away?";
        progress.replaceWith(element("p", {class: "notice bad small", role: "alert"}, why));
        button.textContent = "Dismiss";
      }
      done();
    });
    request.open("POST", `../v1/documents?name=${encodeURIComponent(file.name.toWellFormed?.() ?? file.name)}`);
    request.responseType = "json";
    request.setRequestHeader("Authorization", authorization());
    request.setRequestHeader("Content-Type", "application/octet-stream");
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

export function acceptFiles(onStored) {
  const add = (files) => {
    for (const file of files) {
      waiting.push(prepare(file, onStored));
      sendWaiting();
    }
  };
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
