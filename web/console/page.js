import {drawBuckets, troublesOfBuckets} from "./buckets.js";
import {drawLatency, drawThroughput} from "./charts.js";
import {byId, element, reconcile} from "./dom.js";
import {explain, withCommands} from "./explanation.js";
import {count, duration, plural, size} from "./format.js";
import {outage, showReportedTroubles, watchHealth} from "./health.js";
import {keepFresh, requestJson} from "./session.js";

// These cost space, or say only that this console lacks a setting. The others hold work up.
const MILD = new Set(["orphan_blobs", "invalid_blob_keys", "active_at_budget", "failed_checks"]);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const pill = (tone, text) => element("span", {class: `pill ${tone}`}, text);

// While a part is down, these are most likely its symptoms.
const WAITING = new Set(["queued_too_long", "expired_leases", "old_pending_outbox", "expired_claims"]);

function findingsOf(overview) {
  const cause = outage();
  return Object.entries(overview.checks)
    .filter(([, check]) => check.count > 0)
    .map(([name, check]) => ({name, ...check, cause: WAITING.has(name) ? cause : undefined}));
}

function troublesOf(overview) {
  return [
    ...Object.entries(overview.kinds).filter(([, kind]) => kind.paused).map(([name]) =>
      ({why: `The ${name} jobs are paused.`})),
    ...findingsOf(overview).map((one) =>
      ({is_grave: !MILD.has(one.name), why: `${one.meaning[0].toUpperCase()}${one.meaning.slice(1)} (${count(one.count)}).`})),
    ...(overview.orphan_deletion_frozen ? [{why: "Orphan deletion is frozen since a restore."}] : []),
  ];
}

function noteFailedReport(error) {
  if (error.status !== 401) {
    showReportedTroubles([{is_grave: true, why: "The report below could not be made."}]);
  }
  throw error;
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
    finding.cause && element("p", {class: "small"}, withCommands(`${finding.cause.why} ${finding.cause.next_step}`)),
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

const refresh = keepFresh(async (isLatest) => {
  const [overview, chart, buckets] = await Promise.all([
    requestJson("api/overview"),
    requestJson(`api/chart?span=${byId("span").value}`),
    requestJson("api/buckets"),
  ]).catch(noteFailedReport);
  if (isLatest()) {
    // A chart is as wide as its place, which a hidden page does not have.
    byId("content").hidden = false;
    byId("subtitle").textContent = `as of ${new Date().toLocaleTimeString()}`;
    showReportedTroubles([...troublesOf(overview), ...troublesOfBuckets(buckets.items)]);
    drawFigures(overview, chart);
    drawThroughput(byId("throughput"), chart);
    drawLatency(byId("latency"), chart);
    drawBuckets(buckets.items);
    const checks = Object.values(overview.checks);
    byId("checks").textContent = `${checks.filter((check) => check.count === 0).length} of ${checks.length} checks are clear`;
    reconcile(byId("findings"), findingsOf(overview), (finding) => finding.name, drawFinding);
    reconcile(byId("incidents"), overview.incidents, (job) => job.job_id, drawJob);
    reconcile(byId("unfinished"), overview.unfinished, (job) => job.job_id, drawJob);
    reconcile(byId("kinds"), Object.entries(overview.kinds), ([name]) => name, drawKind);
  }
  // The first look has started the walk over the store.
  return overview.checks.state_mismatches.count === null ? 1000 : 5000;
});

watchHealth();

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
