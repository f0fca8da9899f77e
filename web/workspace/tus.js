// One file on its way through tus. It goes on by itself after a cut connection or a restart of the server.
import {authorization, Problem, request, sleep} from "./session.js";

const ENDPOINT = "../v1/resumable";
const TUS = {"Tus-Resumable": "1.0.0"};
// A proxy that buffers requests loses no more than this in a cut.
const CHUNK = 8 << 20;
const PATIENCE_WHILE_SENDING = 30_000;
// The last answer waits until the whole file is stored.
const PATIENCE_FOR_ANSWER = 120_000;

const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const isPassing = (error) =>
  [0, 408, 423, 429, 502, 503, 504].includes(error.status) || ["offset-mismatch", "incomplete-request"].includes(error.type);

async function persistently(attempt, onWait = () => {}) {
  for (let delay = 250; ; delay = Math.min(2 * delay, 4000)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isPassing(error)) {
        throw error;
      }
      onWait(error);
      await sleep(delay);
    }
  }
}

// An unfinished upload counts against the quota until it expires.
export const discard = (id) =>
  persistently(() => request(`${ENDPOINT}/${id}`, {method: "DELETE", headers: TUS})).catch(() => {});

// To a request, a file that cannot be read looks like a server that is away.
async function checkReadable(file) {
  await (file.size > 0 ? file.slice(0, 1) : file).arrayBuffer().catch(() => {
    throw new Error("It cannot be read. It is a folder, or it has been changed or moved since you chose it.");
  });
}

// Only XMLHttpRequest tells how much has been sent.
function patch(id, file, offset, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    const abort = () => call.abort();
    let watchdog;
    const allow = (patience) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, patience);
    };
    call.upload.addEventListener("progress", ({loaded}) => {
      allow(offset + loaded < file.size ? PATIENCE_WHILE_SENDING : PATIENCE_FOR_ANSWER);
      onProgress(offset + loaded);
    });
    call.addEventListener("loadend", () => {
      clearTimeout(watchdog);
      signal.removeEventListener("abort", abort);
      call.status === 204 ? resolve((name) => call.getResponseHeader(name)) : reject(new Problem(call.status, call.response));
    });
    signal.addEventListener("abort", abort);
    call.open("PATCH", `${ENDPOINT}/${id}`);
    call.responseType = "json";
    Object.entries({
      ...TUS,
      "Authorization": authorization(),
      "Content-Type": "application/offset+octet-stream",
      "Upload-Offset": offset,
    }).forEach(([name, value]) => call.setRequestHeader(name, value));
    allow(PATIENCE_WHILE_SENDING);
    call.send(file.slice(offset, offset + CHUNK));
  });
}

// Returns the id of the version. Under the same `key`, a creation answers with the upload that it made before.
export function send(file, {key, documentId, password, signal, onCreated, onProgress, onWait}) {
  const headers = {
    ...TUS,
    "Idempotency-Key": key,
    "Upload-Length": file.size,
    "Upload-Metadata": `filename ${base64(file.name)}${documentId ? `,document_id ${base64(documentId)}` : ""}`,
    ...(password && {"Aid-Password": encodeURIComponent(password)}),
  };
  return persistently(async () => {
    signal.throwIfAborted();
    await checkReadable(file);
    const created = await request(ENDPOINT, {method: "POST", headers});
    // The address itself may name another host than this page's.
    const id = created.headers.get("Location").split("/").at(-1);
    onCreated(id);
    let header = (name) => created.headers.get(name);
    while (!header("Aid-Version-Id")) {
      signal.throwIfAborted();
      const offset = Number(header("Upload-Offset"));
      onProgress(offset);
      header = await patch(id, file, offset, signal, onProgress);
    }
    return header("Aid-Version-Id");
  }, onWait);
}
