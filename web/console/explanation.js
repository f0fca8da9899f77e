import {element, showDialog} from "./dom.js";
import {duration} from "./format.js";
import {requestJson} from "./session.js";

// The server puts each command between backticks.
export function withCommands(text) {
  return text.split("`").map((piece, place) =>
    (place % 2 ? element("code", {}, piece.replace(/ --data-dir .*/, "")) : piece));
}

function command(line) {
  const code = element("code", {}, line);
  const copy = async ({target}) => {
    // Without TLS there is no clipboard, and the selection is the next best thing.
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(line).then(() => (target.textContent = "Copied"), () => {});
  };
  return element("div", {class: "command"}, code, element("button", {click: copy}, "Copy"));
}

function facts(item) {
  const {job, events} = item;
  const version = item.version ?? {};
  const status = [version.security_status, version.withdrawn && "withdrawn", version.deleted && "deleted",
    version.reason, version.threat];
  const rows = {
    Job: job?.job_id,
    Attempts: job && `${job.attempts} of ${job.max_attempts}${job.last_error ? `, last error ${job.last_error}` : ""}`,
    Age: job && duration(job.age_seconds),
    "Wake-up": events[0] && `${events[0].status} ${events[0].dispatched_at ?? events[0].last_error ?? ""}`,
    Version: version.version_id,
    Subject: job?.subject_id,
    Verdict: status.filter(Boolean).join(", "),
    Workspace: (job ?? version).workspace_id,
    "In the logs": job?.correlation_id,
  };
  return element("dl", {class: "facts small"}, Object.entries(rows).flatMap(([name, value]) =>
    (value ? [element("dt", {class: "faint"}, name), element("dd", {}, value)] : [])));
}

function draw(item) {
  const tones = {
    needs_attention: "bad", damaged: "bad", blob_missing: "bad", blob_altered: "bad",
    finished: "good", running: "", waiting: "",
  };
  const tone = tones[item.state] ?? "warn";
  return element("article", {class: "stack"},
    element("div", {class: "row"},
      element("h3", {}, item.job ? `The ${item.job.kind} job` : "The version"),
      element("span", {class: `pill ${tone}`}, item.state.replaceAll("_", " "))),
    element("p", {}, item.why),
    element("p", {}, element("strong", {}, "Next: "), withCommands(item.next_step)),
    item.next_step.split("`").filter((_, place) => place % 2).map(command),
    facts(item));
}

export async function explain(id) {
  try {
    const {items} = await requestJson(`api/explain?${new URLSearchParams({id})}`);
    showDialog("Explanation", ...items.map(draw));
  } catch (error) {
    showDialog("No explanation", element("p", {class: "notice warn"}, error.message));
  }
}
