// The files that are dropped or chosen: their queue, and their rows in the tray.
import {action, named, TrayRow} from "./controls.js";
import {byId, element, setText} from "./dom.js";
import {size} from "./format.js";
import {recall, remember, requestJson, sleep} from "./session.js";
import {discard, newKey, send} from "./tus.js";
import {plainName, wordsFor} from "./wording.js";

// A browser has six connections to a server, and the list needs some.
const AT_ONCE = 3;

const waiting = [];
// The uploads that a reload has cut, by their files' fingerprints.
const interrupted = new Map();
let sending = 0;
let page;

const fingerprintOf = ({name, size: bytes, lastModified}) => JSON.stringify([name, bytes, lastModified]);
const titleOf = (file) => [named(file.name), " ", element("span", {class: "faint small"}, size(file.size))];

// The file goes again as a new version of its document, so that the list keeps one row for it.
async function askForPasswordIfLocked(file, versionId, hasTriedOne) {
  let version;
  while (!version || ["pending", "scanning"].includes(version.security_status)) {
    // Not a long wait, which would hold one of the browser's few connections.
    await sleep(500);
    version = await requestJson(`../v1/versions/${versionId}`).catch((error) =>
      ([401, 403, 404].includes(error.status) ? {} : undefined));
  }
  if (version.reason !== "encrypted") {
    return;
  }
  const row = new TrayRow("uploads");
  const input = element("input", {type: "password", required: "", autocomplete: "off",
    "aria-label": `Password of ${plainName(file.name)}`});
  const submit = () => new Upload(file, row, {documentId: version.document_id, password: input.value}).enqueue();
  row.show(
    element("span", {role: "alert"}, named(file.name),
      hasTriedOne ? " did not open with that password." : " is protected by a password."),
    action("Dismiss", file.name, () => row.remove()),
    element("form", {class: "row", submit}, input, element("button", {class: "primary"}, "Send again")));
}

class Upload {
  #cancelled = new AbortController();
  #progress = element("progress", {value: 0, "aria-label": "Sent so far"});
  #state = element("p", {class: "faint small"});

  // `terms` may have a `documentId` and a `password`, or the `key` and `id` of an upload to go on with.
  constructor(file, row, terms = {}) {
    Object.assign(this, {file, row, key: newKey()}, terms);
  }

  enqueue() {
    const largest = page.workspace().largest_upload ?? Infinity;
    if (this.file.size > largest) {
      return this.#showFailure(`A file may have at most ${size(largest)}.`, false);
    }
    setText(this.#state, "Waiting for its turn.");
    this.row.show(titleOf(this.file), action("Cancel", this.file.name, () => this.#cancel()), this.#progress, this.#state);
    waiting.push(this);
    sendWaiting();
  }

  async run() {
    const {file, key, documentId, password} = this;
    try {
      const versionId = await send(file, {
        key,
        documentId,
        password,
        signal: this.#cancelled.signal,
        onCreated: (id) => this.#note(id),
        onProgress: (sent) => {
          this.#progress.value = sent / (file.size || 1);
          setText(this.#state, `${size(sent)} sent.`);
        },
        onWait: (error) => setText(this.#state, `${wordsFor(error)} The upload will go on by itself.`),
      });
      remember("uploads", key);
      page.onStored().finally(() => this.row.remove());
      page.workspace().accept_passwords && askForPasswordIfLocked(file, versionId, Boolean(password));
    } catch (error) {
      // After a fault of the server's, what it has is still good.
      error.status >= 500 || this.#startAfresh();
      this.#showFailure(wordsFor(error), Boolean(error.status));
    }
  }

  #note(id) {
    const {name, size: bytes, lastModified} = this.file;
    this.id = id;
    // A password is not kept, so a reload could not go on with its upload.
    this.password || remember("uploads", this.key, {id, file: {name, size: bytes, lastModified}});
  }

  #startAfresh() {
    this.id && discard(this.id);
    remember("uploads", this.key);
    [this.id, this.key] = [undefined, newKey()];
  }

  #cancel() {
    this.#cancelled.abort();
    this.#startAfresh();
    this.row.remove();
  }

  #showFailure(words, canRetry) {
    this.row.show(titleOf(this.file), [
      canRetry && action("Try again", this.file.name, () => this.enqueue()),
      action("Dismiss", this.file.name, () => this.#cancel()),
    ], element("p", {class: "notice bad small", role: "alert"}, words));
  }
}

async function sendWaiting() {
  while (waiting.length > 0 && sending < AT_ONCE) {
    ++sending;
    await waiting.shift().run();
    --sending;
  }
}

// A page cannot open a file by itself.
function offerToGoOn(key, {id, file}) {
  const row = new TrayRow("uploads");
  interrupted.set(fingerprintOf(file), {row, key, id});
  const giveUp = () => {
    interrupted.delete(fingerprintOf(file));
    remember("uploads", key);
    discard(id);
    row.remove();
  };
  row.show(titleOf(file), [action("Choose it", file.name, () => byId("files").click()), action("Cancel", file.name, giveUp)],
    element("p", {class: "notice warn small"}, "It was interrupted. Choose the same file, and it goes on where it stopped."));
}

function add(files) {
  files.length > 0 && page.onChosen();
  for (const file of files) {
    const {row = new TrayRow("uploads"), ...terms} = interrupted.get(fingerprintOf(file)) ?? {};
    interrupted.delete(fingerprintOf(file));
    new Upload(file, row, terms).enqueue();
  }
}

export function acceptFiles(hooks) {
  page = hooks;
  recall("uploads").forEach((note) => offerToGoOn(...note));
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
