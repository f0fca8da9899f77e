/* global tus */
const [input, status, trouble, list] =
  ["input", "[role=status]", "[role=alert]", "ul"].map((selector) => document.querySelector(selector));

async function ask(method, path) {
  const response = await fetch(path, {method, signal: AbortSignal.timeout(30_000)}).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}

const statusOf = (error) => error?.originalResponse?.getStatus() ?? 0;

function whyNotSent(error) {
  if (statusOf(error) === 413) {
    return "It is too large, or there is no room for it.";
  }
  return statusOf(error) === 0 ? "The connection was lost. Please try again." : "Please try again later.";
}

// Straight to AID, on another origin and without a key. After a cut it goes on where it stopped.
function send(file, ticket) {
  let silence;
  return new Promise((resolve, reject) => {
    // The client has no timeout of its own, and a connection can die without a word.
    const watch = () => {
      clearTimeout(silence);
      silence = setTimeout(() => upload.abort().then(reject), 120_000);
    };
    const upload = new tus.Upload(file, {
      endpoint: ticket.resumable_url,
      metadata: {filename: file.name},
      // Every ticket has its own address, so a later visit could not use what is stored.
      storeFingerprintForResuming: false,
      retryDelays: [0, 1000, 2000, 4000, 8000, 15_000, 30_000],
      // The default gives up as soon as the browser is offline, and on 429.
      onShouldRetry: (error) => {
        status.textContent = `${file.name} was interrupted. Trying again.`;
        return statusOf(error) >= 500 || [0, 408, 409, 423, 429].includes(statusOf(error));
      },
      onBeforeRequest: watch,
      onProgress: (sent, total) => {
        watch();
        status.textContent = `Sending ${file.name}: ${Math.floor(100 * sent / (total || 1))}%`;
      },
      onSuccess: resolve,
      onError: reject,
    });
    upload.start();
  }).catch((error) => {
    throw new Error(whyNotSent(error));
  }).finally(() => clearTimeout(silence));
}

input.addEventListener("change", async () => {
  const [file] = input.files;
  input.disabled = true;
  status.textContent = `Sending ${file.name}`;
  try {
    await send(file, await ask("POST", "/tickets"));
    status.textContent = `Uploaded ${file.name}. The list shows whether it is accepted.`;
  } catch (error) {
    status.textContent = `${file.name} was not sent. ${error.message}`;
  }
  Object.assign(input, {value: "", disabled: false});
  input.focus();
  refresh();
});

async function remove({id, name}) {
  status.textContent = await ask("DELETE", `/attachment?id=${id}`)
    .then(() => `Deleted ${name}.`, (error) => `${name} was not deleted. ${error.message}`);
  refresh();
}

// Names and messages come from strangers, so they only ever become text.
function draw(attachment) {
  const {id, name, isReady, note} = attachment;
  const make = (tag, properties, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  };
  return make("li", {},
    isReady ? make("a", {href: `/attachment?id=${id}`}, name) : note, " ",
    make("button", {onclick: () => remove(attachment), ariaLabel: `Delete ${name}`}, "Delete"));
}

let [shown, timer, latest] = ["", 0, 0];

async function refresh() {
  clearTimeout(timer);
  const own = ++latest;
  const attachments = await ask("GET", "/attachments").catch(() => null);
  if (own !== latest) {
    return;
  }
  trouble.hidden = attachments !== null;
  if (attachments && JSON.stringify(attachments) !== shown) {
    shown = JSON.stringify(attachments);
    list.replaceChildren(...attachments.map(draw));
  }
  timer = setTimeout(refresh, 1000);
}
refresh();
