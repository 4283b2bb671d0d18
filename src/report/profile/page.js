"use strict";

// Everything from the user's program enters the page as text nodes, through element().
const { report, sources: sourceList } = JSON.parse(document.getElementById("data").textContent);
const sources = new Map(sourceList);
const PIPES = Object.keys(PIPE_COLORS);
const byId = (id) => document.getElementById(id);
const micros = (us) => `${us.toFixed(us < 1 ? 3 : 2)} µs`;
const placeOf = (at) => (at?.line ? `${at.file}:${at.line}` : "");
let profile = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function linkTo(at, text, className = "link") {
  return Object.assign(element("button", className, text), { onclick: () => chooseLine(at, true) });
}

function fill(id, children, otherwise = "None.") {
  byId(id).replaceChildren(...(children.length ? children : [element("span", "quiet", otherwise)]));
}

function barRow(label, us, pipe) {
  const bar = element("div", "bar");
  Object.assign(bar.style, { width: `${(100 * us) / profile.time_us}%`, background: PIPE_COLORS[pipe] });
  return element("div", "row", typeof label === "string" ? element("span", "", label) : label, bar, element("span", "", micros(us)));
}

function showSource(file) {
  byId("file").value = file;
  const shares = new Map(), marks = new Map();
  for (const { line, us } of profile?.critical_path ?? []) {
    const at = profile.lines[line];
    if (at.file === file) shares.set(at.line, (shares.get(at.line) ?? 0) + us / profile.time_us);
  }
  for (const { severity, locations } of report.findings)
    for (const at of locations) if (at.file === file && !marks.has(at.line)) marks.set(at.line, severity);
  const lines = sources.get(file)?.split(/\r?\n/) ?? [];
  fill("source", lines.map((text, index) => {
    const line = index + 1, share = shares.get(line) ?? 0;
    const cell = element("span", "share", share >= 0.005 ? `${Math.round(100 * share)}%` : "");
    cell.style.background = `rgba(217, 98, 43, ${share >= 0.005 ? 0.12 + 0.6 * share : 0})`;
    const row = element("div", `line ${marks.get(line) ?? ""}`, element("span", "number", line), cell, text);
    row.onclick = () => chooseLine(row.classList.contains("chosen") ? null : { file, line }, false);
    return row;
  }), "The source is not available.");
}

function scrollTo(at) {
  if (byId("file").value !== at.file && sources.has(at.file)) showSource(at.file);
  const row = byId("file").value === at.file ? byId("source").children[at.line - 1] : null;
  if (row) byId("source").scrollTop = row.offsetTop - byId("source").clientHeight / 2;
  return row;
}

function chooseLine(at, scroll) {
  document.querySelector(".line.chosen")?.classList.remove("chosen");
  if (at?.line) (scroll ? scrollTo(at) : byId("source").children[at.line - 1])?.classList.add("chosen");
  timeline.choose(at?.line ? ({ line }) => placeOf(profile.lines[line]) === placeOf(at) : null);
}

function showFindings() {
  fill("findings", report.findings.map((finding) =>
    element("div", "finding",
      element("div", "", element("strong", finding.severity, `${finding.severity}[${finding.kind}] `), finding.message),
      element("div", "", ...finding.locations.map((at) => linkTo(at, placeOf(at)))),
      ...finding.notes.map((note) => element("div", "quiet", note)),
      element("div", "", finding.fix && `Fix: ${finding.fix}`))));
}

function pipeRows() {
  const kinds = [...new Set(profile.cores.map((core) => core.kind))];
  return kinds.flatMap((kind) => {
    const cores = profile.cores.filter((core) => core.kind === kind);
    return PIPES.flatMap((pipe, index) => {
      const busy = cores.reduce((sum, core) => sum + core.busy_us[index], 0) / cores.length;
      return busy ? [barRow(`${kind} ${pipe}`, busy, pipe)] : [];
    });
  });
}

// Banks that are contiguous stretches are drawn apart. UB's groups interleave every 32 bytes besides.
function bufferMap(buffer) {
  const size = buffer.bank_bytes || buffer.capacity, banks = [], groups = buffer.bank_groups;
  for (let start = 0; start < buffer.capacity; start += size) {
    const inBank = buffer.extents.filter(({ offset, bytes }) => offset < start + size && offset + bytes > start);
    banks.push(element("div", "bank", ...inBank.map(({ offset, bytes, line, conflicts }) => {
      const extent = linkTo(profile.lines[line], "", conflicts ? "extent conflicts" : "extent");
      Object.assign(extent.style, { left: `${(100 * (offset - start)) / size}%`, width: `${(100 * bytes) / size}%` });
      extent.title = [
        `0x${offset.toString(16)}, ${bytes} bytes`, placeOf(profile.lines[line]),
        groups && `starts in bank group ${(offset >> 5) % groups}`, conflicts && "meets bank conflicts",
      ].filter(Boolean).join("\n");
      return extent;
    })));
  }
  const use = ` ${+(buffer.peak_bytes / 1024).toFixed(1)} of ${buffer.capacity / 1024} KiB`;
  const notes = (banks.length > 1 ? `, in ${banks.length} banks` : "") + (buffer.extents.some((extent) => extent.conflicts) ? "; hatched buffers meet conflicts" : "");
  return element("div", "", element("strong", "", buffer.space), element("span", "quiet", use + notes), element("div", "banks", ...banks));
}

function showLaunch(kernel) {
  profile = kernel?.profile;
  byId("duration").textContent = profile ? `${micros(profile.time_us)} modelled${profile.calibrated ? "" : ", uncalibrated"}` : "no modelled time";
  timeline.load(profile);
  const path = profile?.critical_path.slice(0, 10) ?? [];
  fill("pipes", profile ? pipeRows() : []);
  fill("buffers", profile?.buffers.map(bufferMap) ?? []);
  fill("path", path.map(({ line, name, pipe, us }) => barRow(linkTo(profile.lines[line], `${name} ${placeOf(profile.lines[line])}`), us, pipe)));
  fill("stalls", profile?.stalls.slice(0, 10).map(({ kind, pipe, cause, us }) => barRow(`${kind} ${pipe}, by ${cause}`, us, pipe)) ?? []);
  const hottest = path.map(({ line }) => profile.lines[line]).find((at) => sources.has(at.file));
  showSource(hottest?.file ?? sourceList[0]?.[0]);
  if (hottest) scrollTo(hottest);
}

function showTip(span, event) {
  const tip = byId("tip");
  tip.hidden = !span;
  if (!span) return;
  const { row, activity, start, length } = span;
  tip.textContent = `${activity.name} on ${row.core} ${row.pipe}\n${micros(length)} from ${micros(start)}\n${placeOf(profile.lines[activity.line])}`;
  tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${event.clientY + 14}px`;
}

const timeline = new Timeline(byId("timeline"), byId("scroller"), byId("spacer"), {
  onPick: (span) => chooseLine(span && profile.lines[span.activity.line], true),
  onHover: showTip,
});
byId("chip").textContent = `${report.arch} (${report.soc}). No chip was used: every time here comes from Jumar's model.`;
byId("launch").append(...report.kernels.map((kernel, index) => new Option(`${index + 1}: ${kernel.name} <<<${kernel.blocks}>>>`, index)));
byId("file").append(...sourceList.map(([file]) => new Option(file, file)));
byId("launch").onchange = ({ target }) => showLaunch(report.kernels[target.value]);
byId("file").onchange = ({ target }) => showSource(target.value);
byId("zoom-in").onclick = () => timeline.zoom(0.5);
byId("zoom-out").onclick = () => timeline.zoom(2);
byId("zoom-all").onclick = () => timeline.show(0, timeline.end);
showFindings();
showLaunch(report.kernels[0]);
