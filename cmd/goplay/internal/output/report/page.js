"use strict";
// Text from the run only ever becomes text nodes: nothing here parses it as HTML.

const OUTCOMES = ["skipped", "ok", "changed", "ignored", "failed", "unreachable"];
const FIRST_BAD_OUTCOME = OUTCOMES.indexOf("ignored");
const MAX_NOTES = 100, MAX_NAMED_HOSTS = 12, MAX_SLOWEST = 15;
const TIMELINE = { maxHeight: 520, maxRow: 22, labelledRow: 12, labels: 130, axis: 22 };

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
// Worse outcomes come later, so that they are drawn on top.
const allRuns = data.runs
  .map(([task, host, outcome, start, length]) => ({ task, host, outcome, start, length }))
  .sort((a, b) => a.outcome - b.outcome);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function toned(node, outcome) {
  node.style.setProperty("--tone", `var(--${outcome})`);
  return node;
}

const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function duration(millis) {
  if (millis < 1000) return `${+millis.toFixed(millis < 10 ? 1 : 0)} ms`;
  if (millis < 60000) return `${+(millis / 1000).toFixed(1)} s`;
  const seconds = Math.round(millis / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

// select keeps what matches every word of the filter, in its host, its task or a note about the two.
function select(filter) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const hits = (text) => words.map((word) => text.toLowerCase().includes(word));
  const hostHits = data.hosts.map(hits);
  const taskHits = data.tasks.map((task) => hits(`${task.name} ${task.play}`));
  const matches = (task, host, more) => words.every((_, i) => hostHits[host][i] || taskHits[task][i] || more[i]);
  const notes = data.notes
    .map((note) => {
      const noteHits = hits(`${note.kind} ${note.text}`);
      return { ...note, hosts: [...new Set(note.hosts)].filter((host) => matches(note.task, host, noteHits)) };
    })
    .filter((note) => note.hosts.length > 0);
  const noted = new Set(notes.flatMap((note) => note.hosts.map((host) => `${note.task} ${host}`)));
  const outcomeHits = OUTCOMES.map((name) => words.map((word) => word === name));
  const runs = allRuns.filter((run) => matches(run.task, run.host, outcomeHits[run.outcome]) || noted.has(`${run.task} ${run.host}`));
  return { runs, notes };
}

function showTotals(runs) {
  const counts = OUTCOMES.map(() => 0);
  for (const run of runs) counts[run.outcome]++;
  byId("totals").replaceChildren(
    ...OUTCOMES.map((name, i) => toned(element("li", "", element("b", "", counts[i].toLocaleString("en")), name), name)));
}

function showTimeline(runs) {
  const canvas = byId("timeline");
  const hosts = [...new Set(runs.map((run) => run.host))].sort((a, b) => a - b);
  const rowOf = new Map(hosts.map((host, row) => [host, row]));
  const rowHeight = Math.min(TIMELINE.maxRow, TIMELINE.maxHeight / Math.max(1, hosts.length));
  const width = canvas.clientWidth, height = Math.ceil(TIMELINE.axis + rowHeight * hosts.length) + 2;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const color = (name) => style.getPropertyValue(`--${name}`);
  const scale = (width - TIMELINE.labels - 4) / Math.max(data.millis, 0.01);
  const box = (run) => {
    const least = run.outcome >= FIRST_BAD_OUTCOME ? 4 : 1; // a failure stays visible among thousands
    return [TIMELINE.labels + run.start * scale, TIMELINE.axis + rowOf.get(run.host) * rowHeight,
      Math.max(least, run.length * scale - 1), Math.max(least, rowHeight > 4 ? rowHeight - 2 : rowHeight)];
  };

  drawAxes(pen, color, { hosts, rowHeight, scale, width, height });
  const colors = OUTCOMES.map(color);
  for (const run of runs) {
    pen.fillStyle = colors[run.outcome];
    pen.fillRect(...box(run));
  }

  const hint = `${counted(hosts.length, "host")} shown. Point at a bar to see its task.`;
  byId("hover").textContent = hint;
  canvas.onmousemove = ({ offsetX, offsetY }) => {
    const run = runs.findLast((candidate) => {
      const [x, y, w, h] = box(candidate);
      return offsetX >= x - 1 && offsetX <= x + w + 1 && offsetY >= y && offsetY <= y + h;
    });
    byId("hover").textContent = run
      ? `${data.hosts[run.host]} · ${data.tasks[run.task].name} · ${OUTCOMES[run.outcome]} · ${duration(run.length)}` : hint;
  };
}

function drawAxes(pen, color, { hosts, rowHeight, scale, width, height }) {
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const least = 90 / scale, power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least);
  for (let time = 0; step > 0 && TIMELINE.labels + time * scale < width - 50; time += step) {
    const x = Math.round(TIMELINE.labels + time * scale);
    pen.fillStyle = color("line");
    pen.fillRect(x, 2, 1, height);
    pen.fillStyle = color("quiet");
    pen.fillText(duration(time), x + 4, 9);
  }
  const every = Math.ceil((rowHeight < TIMELINE.labelledRow ? 2 : 1) * TIMELINE.labelledRow / rowHeight);
  pen.fillStyle = color("text");
  for (let row = 0; row < hosts.length; row += every) {
    const name = data.hosts[hosts[row]];
    pen.fillText(name.length > 18 ? `${name.slice(0, 17)}…` : name, 0, TIMELINE.axis + (row + 0.5) * rowHeight, TIMELINE.labels - 8);
  }
}

// A task's time is how long it was running on at least one host.
function busyTime(runs) {
  let total = 0, end = 0;
  for (const run of runs.sort((a, b) => a.start - b.start)) {
    total += Math.max(0, run.start + run.length - Math.max(end, run.start));
    end = Math.max(end, run.start + run.length);
  }
  return total;
}

function showSlowest(runs) {
  const byTask = data.tasks.map(() => []);
  for (const run of runs) byTask[run.task].push(run);
  const rows = byTask
    .filter((own) => own.length > 0)
    .map((own) => ({ own, time: busyTime(own), slowest: own.reduce((a, b) => (b.length > a.length ? b : a)) }))
    .sort((a, b) => b.time - a.time)
    .slice(0, MAX_SLOWEST);
  byId("slowest").replaceChildren(...rows.map(({ own, time, slowest }) => {
    const task = data.tasks[slowest.task];
    const bar = element("div", "bar");
    bar.style.width = `${(100 * time) / (rows[0].time || 1)}%`;
    const name = element("td", "", task.name);
    name.title = task.path;
    return element("tr", "", name, element("td", "number", duration(time)), element("td", "", bar),
      element("td", "number", new Set(own.map((run) => run.host)).size.toLocaleString("en")),
      element("td", "", `${data.hosts[slowest.host]} (${duration(slowest.length)})`));
  }));
}

function noteCard(note) {
  const task = data.tasks[note.task];
  const names = note.hosts.slice(0, MAX_NAMED_HOSTS).map((host) => data.hosts[host]).join(", ");
  const more = note.hosts.length > MAX_NAMED_HOSTS ? ` and ${note.hosts.length - MAX_NAMED_HOSTS} more` : "";
  const isDiff = note.kind === "diff";
  const lineClass = (line) => (isDiff && { "+": "added", "-": "removed", "@": "hunk" }[line[0]]) || "";
  const text = element("pre", "");
  for (const line of note.text.trimEnd().split("\n")) text.append(element("span", lineClass(line), `${line}\n`));
  return toned(element("article", "",
    element("p", "", element("b", "", task.name), " ", element("span", "quiet", task.path)),
    element("p", "quiet", `${isDiff ? "changed" : note.kind} on ${names}${more}`), text), isDiff ? "changed" : note.kind);
}

function showNotes(id, notes, whenEmpty) {
  const cards = notes.slice(0, MAX_NOTES).map(noteCard);
  if (notes.length === 0) cards.push(element("p", "quiet", whenEmpty));
  if (notes.length > MAX_NOTES) cards.push(element("p", "quiet", `${notes.length - MAX_NOTES} more; the filter finds them.`));
  byId(id).replaceChildren(...cards);
}

function show() {
  const filter = byId("filter").value;
  const { runs, notes } = select(filter);
  const failures = notes.filter((note) => note.kind !== "diff").sort((a, b) => (a.kind === "ignored") - (b.kind === "ignored"));
  showTotals(runs);
  showTimeline(runs);
  showSlowest(runs);
  showNotes("failures", failures, filter ? "None match." : "None.");
  showNotes("diffs", notes.filter((note) => note.kind === "diff"), filter ? "None match." : "None. Diffs are recorded under --diff.");
}

// The filter lives in the address, so that a link can point at one host.
function showFromAddress() {
  byId("filter").value = new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
  show();
}

document.title = byId("title").textContent = data.playbooks.join(", ") || "goplay report";
byId("subtitle").textContent = [
  new Date(data.started).toLocaleString(), duration(data.millis), counted(data.hosts.length, "host"), counted(data.tasks.length, "task"),
  data.checkMode && "check mode", !data.finished && "cut short",
].filter(Boolean).join(" · ");
byId("filter").addEventListener("input", () => {
  history.replaceState(null, "", `#${new URLSearchParams({ filter: byId("filter").value })}`);
  show();
});
addEventListener("hashchange", showFromAddress);
addEventListener("resize", show);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
showFromAddress();
