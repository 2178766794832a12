// Update and Export, their progress, and the runs that they leave.

import { element, key } from "./colours.js";
import { $, act, changed, complain, onChange, state } from "./state.js";

const JOBS = { fit: "Update", predict: "Export" };

export function startModel() {
  $("update").onclick = () => act("update", { thorough: $("thorough").checked }).catch(complain);
  $("export").onclick = () => act("export").catch(complain);
  $("cancel").onclick = () => act("cancel").catch(complain);
  $("run").onchange = () => act("choose_run", { run: $("run").value || null }).catch(complain);
  $("compared").onchange = changed;
  onChange(() => {
    showJob(state.server);
    showRuns(state.server);
    showLegend(state.shown?.prediction);
  });
}

function showJob({ job, run }) {
  const isRunning = job?.status === "running";
  $("update").disabled = isRunning;
  $("export").disabled = isRunning || !run;
  $("cancel").hidden = $("progress").hidden = !isRunning;
  $("progress").value = job?.share ?? 0;
  const name = JOBS[job?.verb];
  $("job").classList.toggle("error", job?.status === "failed");
  $("job").textContent = {
    running: `${name}: ${job?.text || "working"}`,
    done: `${name} finished.`,
    cancelled: `${name} cancelled.`,
    failed: `${name} failed: ${job?.text}`,
  }[job?.status] ?? "";
}

const runName = (run) => run.replace(/^runs\/(\d+)$/, "Update $1").split(/[\\/]/).at(-1);

const reportOf = (folder) => `report?of=${encodeURIComponent(folder)}`;

let listed = null;

function showRuns({ run, runs, exports }) {
  // Building a list again would close it under the user's hand.
  if (listed === (listed = JSON.stringify([run, runs, exports]))) return;
  const options = (keys, lead = "") => keys.map((each) => new Option(lead + runName(each), each));
  const compared = $("compared").value;
  const others = runs.filter((each) => each !== run);
  $("versions").hidden = !runs.length;
  $("run").replaceChildren(new Option("No run: start afresh", ""), ...options(runs));
  $("run").value = run ?? "";
  $("compared").replaceChildren(new Option("Compare…", ""), ...options(others, "Dotted: "));
  $("compared").value = others.includes(compared) ? compared : "";
  Object.assign($("report"), { hidden: !run, href: reportOf(run) });
  const [last, folder] = Object.entries(exports).at(-1) ?? [];
  const link = element("a", { href: reportOf(last), target: "_blank" }, "Report");
  $("exports").replaceChildren(...(last ? [`Exported to ${folder} `, link] : []));
}

function showLegend(prediction) {
  if (!prediction && state.server.run) return; // It is on its way.
  const { names = [], colours } = prediction ?? {};
  $("legend").replaceChildren(...names.map((name, index) => key(name, colours[index])));
}
