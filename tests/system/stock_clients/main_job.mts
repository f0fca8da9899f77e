// The main job, through a client that is generated from /openapi.json. It needs no cast.
import {argv} from "node:process";
import createClient from "openapi-fetch";
import type {components, paths} from "./aid.js";

type Schemas = components["schemas"];

const [baseUrl, key, text] = argv.slice(2);
const aid = createClient<paths>({baseUrl, headers: {Authorization: `Bearer ${key}`}});

function must<T>({data, error}: {data?: T; error?: Schemas["Problem"]}): T {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

async function upload(name: string, body: Blob): Promise<Schemas["Version"]> {
  const {version_id} = must(
    await aid.POST("/v1/documents", {
      params: {query: {name, reference: "typed"}, header: {"Idempotency-Key": name}},
      headers: {"Content-Type": "application/octet-stream"},
      body,
      bodySerializer: (bytes) => bytes,
    }),
  );
  return must(await aid.GET("/v1/versions/{id}", {params: {path: {id: version_id}, query: {wait: 60}}}));
}

function download({version_id}: Schemas["Version"]) {
  return aid.GET("/v1/versions/{id}/content", {params: {path: {id: version_id}}, parseAs: "text"});
}

const [good, empty] = [await upload("Grüße 1+1.txt", new Blob([text])), await upload("empty.txt", new Blob([]))];
const {items} = must(
  await aid.GET("/v1/documents", {params: {query: {security_status: ["clean", "unscannable"], sort: "-size"}}}),
);
const path = {id: good.document_id};
const held = must(await aid.PATCH("/v1/documents/{id}", {params: {path}, body: {legal_hold: true}}));
const log = must(await aid.GET("/v1/access-log", {params: {query: {action: ["upload", "legal_hold_placed"]}}}));
const ticket = must(await aid.POST("/v1/tickets", {body: {max_size: "1MiB"}}));

console.log(
  JSON.stringify({
    statuses: [good.security_status, empty.security_status],
    content: must(await download(good)),
    refusal: (await download(empty)).error?.type,
    names: items.map((item) => item.name),
    versions: held.versions.length,
    actions: log.items.map((entry) => entry.action),
    has_tus: ticket.resumable_url.startsWith(ticket.url),
  }),
);

// Never called. The compiler must refuse each line, or the types would prove nothing.
export async function mistakes() {
  // @ts-expect-error: there is no such status.
  await aid.GET("/v1/documents", {params: {query: {security_status: "safe"}}});
  // @ts-expect-error: the id is missing.
  await aid.GET("/v1/versions/{id}", {});
  // @ts-expect-error: a webhook needs its URL.
  await aid.POST("/v1/webhooks", {body: {enabled: true}});
  // @ts-expect-error: there is no scan before the verdict.
  return good.scan.threat;
}
