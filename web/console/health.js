// The headline. It asks on its own and often, so that no slow report can keep it green.
import {byId, element, reconcile} from "./dom.js";
import {withCommands} from "./explanation.js";
import {requestJson} from "./session.js";

const INTERVAL = 1000;
// Longer than the console takes to find its database gone.
const PATIENCE = 10_000;

// Each is null until its first answer.
let ofProcesses = null;
let ofReport = null;

// The gravest of what the processes report, which is the likely cause of whatever waits.
export const outage = () => ofProcesses?.find((trouble) => trouble.is_grave);

function drawTrouble(trouble) {
  return element("p", {}, trouble.why,
    trouble.next_step && [" ", element("strong", {}, "Next: "), ...withCommands(trouble.next_step)]);
}

function drawHeadline() {
  const troubles = [...ofProcesses ?? [], ...ofReport ?? []];
  const [tone, title, calm] = [
    ["bad", "Needs attention", null, troubles.some((one) => one.is_grave)],
    ["warn", "Working, with something to look at", null, troubles.length > 0],
    ["", "Checking", "The first answers are on their way.", !ofProcesses || !ofReport],
    ["good", "All is well", "Every process is at work, and no check finds anything.", true],
  ].find((level) => level[3]);
  byId("health").hidden = false;
  byId("health").className = `notice ${tone}`;
  reconcile(byId("health"), [{why: title}, ...(calm ? [{why: calm}] : troubles)], (line) => line.why,
    (line) => (line.why === title ? element("h2", {}, title) : drawTrouble(line)));
}

export function showReportedTroubles(troubles) {
  ofReport = troubles;
  drawHeadline();
}

function drawProcess(process) {
  const [tone, word] = [
    [process.is_essential ? "bad" : "warn", "missing", !process.is_live],
    ["bad", "held up", process.has_faults],
    ["good", "at work", true],
  ].find((state) => state[2]);
  return element("li", {}, element("div", {class: "row spread"},
    element("code", {}, `aid ${process.command}`), element("span", {class: `pill ${tone}`}, word)));
}

async function look() {
  const health = await requestJson("api/health", {patience: PATIENCE}).catch((error) =>
    (error.status === 401 ? null : {
      processes: [],
      troubles: [{
        is_grave: true,
        why: "The console does not answer, so nothing is known of the rest.",
        next_step: "Restart the console, and check the network to it. `aid doctor` works without it.",
      }],
    }));
  if (!health) {
    byId("health").hidden = true;
    return false;
  }
  ofProcesses = health.troubles;
  drawHeadline();
  reconcile(byId("processes"), health.processes, (process) => process.command, drawProcess);
  return true;
}

// Ends when the server asks for the token. Signing in loads the page again.
export async function watchHealth() {
  while (document.hidden || await look()) {
    await new Promise((resolve) => {
      setTimeout(resolve, INTERVAL);
    });
  }
}
