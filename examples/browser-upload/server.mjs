// An application in front of AID. The browser never has a key, and the files never pass through here.
import {createHmac, randomUUID, timingSafeEqual} from "node:crypto";
import {once} from "node:events";
import {readFile} from "node:fs/promises";
import {createServer} from "node:http";
import {text} from "node:stream/consumers";

const {AID_URL, AID_API_KEY, PORT = 3000} = process.env;
if (!AID_URL || !AID_API_KEY) {
  throw new Error("Set AID_URL and AID_API_KEY.");
}

// In place of your database. Each attachment's id is its document's reference in AID.
const attachments = new Map();

async function aid(method, path, body) {
  const response = await fetch(`${AID_URL}/v1/${path}`, {
    method,
    headers: {Authorization: `Bearer ${AID_API_KEY}`},
    body: body && JSON.stringify(body),
  });
  const answer = response.status === 204 ? {} : await response.json();
  if (!response.ok) {
    throw new Error(answer.detail);
  }
  return answer;
}

// Any Standard Webhooks library does the same.
function isSigned(secret, headers, body) {
  const expected = Buffer.from("v1," + createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"))
    .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
    .digest("base64"));
  return Math.abs(Date.now() / 1000 - headers["webhook-timestamp"]) < 300 &&
    (headers["webhook-signature"] ?? "").split(" ").map((one) => Buffer.from(one))
      .some((one) => one.length === expected.length && timingSafeEqual(one, expected));
}

const json = (value) => [200, {"Content-Type": "application/json"}, JSON.stringify(value)];
const file = async (name, type) => [200, {"Content-Type": type}, await readFile(new URL(name, import.meta.url))];

const routes = {
  "GET /": () => file("index.html", "text/html"),
  "GET /page.js": () => file("page.js", "text/javascript"),
  "GET /attachments": () => json([...attachments.values()].filter((one) => one.name)),

  // 1. Here you would check who is asking. Then the browser gets a ticket for one file.
  "POST /tickets": async () => {
    const id = randomUUID();
    attachments.set(id, {id});
    const allowed = ["application/pdf", "image/*", "text/*"];
    return json(await aid("POST", "tickets", {reference: id, max_size: "10MiB", allowed_types: allowed}));
  },

  // 2. AID says what became of it. Events may repeat or overtake each other, so this asks afresh.
  "POST /webhook": async (request) => {
    const body = await text(request);
    if (!isSigned(webhook.secret, request.headers, body)) {
      return [401];
    }
    const {data} = JSON.parse(body);
    if (attachments.has(data.reference)) {
      const {name, version_id, security_status, downloadable} = await aid("GET", `versions/${data.version_id}`);
      attachments.set(data.reference, {id: data.reference, name, version_id, security_status, downloadable});
    }
    return [204];
  },

  // 3. Here too you would check who is asking. AID asks its gate when the link is followed.
  "GET /download": async (request, query) => {
    const version = attachments.get(query.get("id"))?.version_id;
    return version ? [302, {Location: (await aid("POST", `versions/${version}/links`, {expires_in: 60})).url}] : [404];
  },
};

const server = createServer(async (request, response) => {
  const {pathname, searchParams} = new URL(request.url, "http://localhost");
  const route = routes[`${request.method} ${pathname}`] ?? (() => [404]);
  const [status, headers, body] = await Promise.resolve(route(request, searchParams))
    .catch((error) => [502, {"Content-Type": "text/plain"}, error.message]);
  response.writeHead(status, headers).end(body);
});
await once(server.listen(PORT, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

// A real application does these two once, and keeps the secret.
const {allowed_origins: origins} = await aid("GET", "workspace");
await aid("PATCH", "workspace", {allowed_origins: [...new Set([...origins, origin])]});
const webhook = await aid("POST", "webhooks", {url: `${origin}/webhook`});
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => aid("DELETE", `webhooks/${webhook.webhook_id}`).finally(() => process.exit()));
}
console.log(`Open ${origin}`);
