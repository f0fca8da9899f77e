// The key of this tab. A link brings it in its fragment, which no server and no log ever sees.
import {byId, showTrouble} from "./dom.js";

const STORED = `aid ${location.pathname}`;

class Problem extends Error {
  constructor(status, body) {
    super(body?.detail ?? `The server answered ${status}.`);
    this.status = status;
    this.type = body?.type?.split(":").at(-1);
  }
}

function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) {
    sessionStorage.setItem(STORED, key);
    history.replaceState(null, "", location.pathname);
  }
  return key;
}

export const authorization = () => `Bearer ${sessionStorage.getItem(STORED) ?? ""}`;

export async function request(path, {method = "GET", body, patience = 30_000} = {}) {
  const response = await fetch(path, {
    method,
    headers: {Authorization: authorization()},
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(patience),
  }).catch(() => {
    throw new Problem(0, {detail: "The server does not answer."});
  });
  if (!response.ok) {
    throw new Problem(response.status, await response.json().catch(() => null));
  }
  return response;
}

export const requestJson = async (...parameters) => (await request(...parameters)).json();

// Calls `refresh` while the tab is in view, again after the milliseconds that it returns, and asks
// for a key whenever the server does. Returns a function that refreshes at once.
export function keepFresh(refresh) {
  let timer;
  let latest = 0;

  async function run() {
    clearTimeout(timer);
    const own = ++latest;
    let delay = 5000;
    try {
      delay = await refresh(() => own === latest);
      showTrouble(null);
      showSignIn(false);
    } catch (error) {
      if (error.status === 401) {
        showTrouble(sessionStorage.getItem(STORED) && error.message);
        showSignIn(true);
        return;
      }
      showTrouble(`${error.message} What is shown may be out of date.`);
    }
    if (own === latest && !document.hidden) {
      timer = setTimeout(run, delay);
    }
  }

  function showSignIn(isNeeded) {
    byId("sign-in").hidden = !isNeeded;
    byId("content").hidden = isNeeded;
    byId("sign-out").hidden = isNeeded || !sessionStorage.getItem(STORED);
    isNeeded && byId("key").focus();
  }

  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    // A header cannot carry anything else, and no key has it.
    sessionStorage.setItem(STORED, byId("key").value.replace(/[^ -~]/g, "").trim());
    location.reload();
  });
  byId("sign-out").addEventListener("click", () => {
    sessionStorage.removeItem(STORED);
    location.reload();
  });
  byId("dialog-close").addEventListener("click", () => byId("dialog").close());
  addEventListener("hashchange", () => takeKeyFromLink() && location.reload());
  document.addEventListener("visibilitychange", () => document.hidden || run());
  takeKeyFromLink();
  run();
  return run;
}
