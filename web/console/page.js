import {drawLatency, drawThroughput} from "./charts.js";
import {byId, element, reconcile} from "./dom.js";
import {explain, withCommands} from "./explanation.js";
import {count, duration, plural, size} from "./format.js";
import {keepFresh, requestJson} from "./session.js";

// These cost space, or say only that this console lacks a setting. The others hold work up.
const MILD = new Set(["orphan_blobs", "invalid_blob_keys", "active_at_budget", "failed_checks"]);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const pill = (tone, text) => element("span", {class: `pill ${tone}`}, text);

function findingsOf(overview) {
  return Object.entries(overview.checks)
    .filter(([, check]) => check.count > 0)
    .map(([name, check]) => ({name, ...check}));
}

function drawHealth(overview) {
  const troubles = [
    ...overview.processes.filter((one) => !one.is_connected).map((one) =>
      ({isGrave: one.is_essential, text: `No "aid ${one.command}" is connected, so ${one.without_it}.`})),
    ...Object.entries(overview.kinds).filter(([, kind]) => kind.paused).map(([name]) =>
      ({text: `The ${name} jobs are paused.`})),
    ...findingsOf(overview).map((one) =>
      ({isGrave: !MILD.has(one.name), text: `${one.meaning[0].toUpperCase()}${one.meaning.slice(1)} (${count(one.count)}).`})),
    ...(overview.orphan_deletion_frozen ? [{text: "Orphan deletion is frozen since a restore."}] : []),
  ];
  const [tone, title] = [
    ["bad", "Needs attention", troubles.some((one) => one.isGrave)],
    ["warn", "Working, with something to look at", troubles.length > 0],
    ["good", "All is well", true],
  ].find((level) => level[2]);
  const lines = troubles.length > 0 ? troubles : [{text: "Every process is connected, and no check finds anything."}];
  byId("health").className = `notice ${tone}`;
  reconcile(byId("health"), [{text: title}, ...lines], (line) => line.text,
    (line) => element(line.text === title ? "h2" : "p", {}, line.text));
}

function drawFigures(overview, chart) {
  const latest = chart.points.findLast((point) => point.verdicts > 0);
  const figures = {
    [`Verdicts, ${byId("span").selectedOptions[0].text.toLowerCase()}`]: count(sum(chart.points.map((point) => point.verdicts))),
    "Latest median to verdict": latest ? duration(latest.median_ms / 1000) : "–",
    "Unfinished jobs": count(sum(Object.values(overview.kinds).map((kind) => kind.queued + kind.running))),
    "Open incidents": count(overview.checks.needs_attention.count),
    [overview.blobs ? `Stored, in ${plural(overview.blobs.total, "blob")}` : "Stored"]:
      overview.blobs ? size(overview.blobs.bytes) : "–",
  };
  reconcile(byId("figures"), Object.entries(figures), ([name]) => name, ([name, value]) =>
    element("div", {class: "card padded"}, element("dt", {class: "faint small"}, name), element("dd", {}, value)));
}

function drawJob(job) {
  const title = `${job.kind}: ${job.status === "needs_attention" ? job.last_error : job.status}`;
  return element("li", {}, element("div", {class: "row spread"},
    element("div", {},
      element("h3", {}, title),
      element("p", {class: "faint small"}, `${duration(job.age_seconds)} old, ${job.attempts} of ${job.max_attempts} attempts`),
      element("code", {class: "faint"}, job.job_id)),
    element("button", {click: () => explain(job.job_id), "aria-label": `Explain ${job.job_id}`}, "Explain")));
}

function drawFinding(finding) {
  const canExplain = finding.next_step.includes("aid job explain") || finding.name.includes("outbox");
  return element("li", {},
    element("div", {class: "row spread"},
      element("h3", {}, finding.name),
      pill(MILD.has(finding.name) ? "warn" : "bad", count(finding.count))),
    element("p", {class: "faint small"}, finding.meaning),
    element("p", {class: "small"}, withCommands(finding.next_step)),
    canExplain
      ? element("button", {click: () => explain(finding.samples[0])}, "Explain the first")
      : finding.samples.map((sample) => element("p", {class: "faint small"}, sample)));
}

function drawKind([name, kind]) {
  const isIdle = kind.queued + kind.running === 0;
  return element("tr", {},
    element("th", {scope: "row"}, `${name} `, kind.paused && pill("warn", "paused")),
    [count(kind.queued), count(kind.running), isIdle ? "–" : duration(kind.oldest_age_seconds)]
      .map((value) => element("td", {class: isIdle ? "faint" : ""}, value)));
}

function drawProcess(process) {
  const tone = process.is_essential ? "bad" : "warn";
  return element("li", {}, element("div", {class: "row spread"},
    element("code", {}, `aid ${process.command}`),
    process.is_connected ? pill("good", "connected") : pill(tone, "missing")));
}

const refresh = keepFresh(async (isLatest) => {
  const [overview, chart] = await Promise.all([
    requestJson("api/overview"),
    requestJson(`api/chart?span=${byId("span").value}`),
  ]);
  if (isLatest()) {
    // A chart is as wide as its place, which a hidden page does not have.
    byId("content").hidden = false;
    byId("subtitle").textContent = `as of ${new Date().toLocaleTimeString()}`;
    drawHealth(overview);
    drawFigures(overview, chart);
    drawThroughput(byId("throughput"), chart);
    drawLatency(byId("latency"), chart);
    const checks = Object.values(overview.checks);
    byId("checks").textContent = `${checks.filter((check) => check.count === 0).length} of ${checks.length} checks are clear`;
    reconcile(byId("findings"), findingsOf(overview), (finding) => finding.name, drawFinding);
    reconcile(byId("incidents"), overview.incidents, (job) => job.job_id, drawJob);
    reconcile(byId("unfinished"), overview.unfinished, (job) => job.job_id, drawJob);
    reconcile(byId("kinds"), Object.entries(overview.kinds), ([name]) => name, drawKind);
    reconcile(byId("processes"), overview.processes, (process) => process.command, drawProcess);
  }
  // The first look has started the walk over the store.
  return overview.checks.state_mismatches.count === null ? 1000 : 5000;
});

byId("span").addEventListener("change", refresh);
byId("lookup").addEventListener("submit", (event) => {
  event.preventDefault();
  explain(byId("id").value);
});

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(refresh, 200);
});
