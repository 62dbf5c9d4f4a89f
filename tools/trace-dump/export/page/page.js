// Draws the flame graph and the table from the data that Html.cpp writes. Whatever comes from the
// trace enters the page as text, never as markup.
"use strict";

const LEVEL_PIXELS = 20;
const LETTER_PIXELS = 7;
const LEAST_PIXELS = 2;
const MOST_FRAMES = 10000;
const ROWS_AT_ONCE = 200;
const [ESTIMATED, TOTAL_DISTORTED, SELF_DISTORTED] = [1, 2, 4];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Numbers as text

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (ns) => `${(100 * ns / (data.allNs || 1)).toFixed(1)}%`;
const droppedMark = (fn) => fn.dropped ? " [dropped]" : "";
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

function duration(ns) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]].find(([size]) => ns >= size) ??
      [1, "ns"];
  return `${(ns / size).toFixed(size === 1 ? 0 : 2)} ${unit}`;
}

// A time of a function or a path, with what must be said of it.
function timeOf(costs, key) {
  const isBound = costs.marks & (key === "self" ? SELF_DISTORTED : TOTAL_DISTORTED);
  return `${isBound ? "<" : ""}${costs.marks & ESTIMATED ? "~" : ""}${duration(costs[key])}`;
}

// The data

const functions = data.functions.map(
    ([name, label, file, line, calls, total, self, min, median, p99, max, marks, partial, dropped]) =>
        ({name, label, file, line, calls, total, self, min, median, p99, max, marks, partial, dropped}));
const standIn = {name: data.standIn, label: data.standIn};
const everything = {name: "all threads", label: "all threads"};

// Each path comes before those that go on from it, and `end` is the index after the last of them.
// `start` is how far from the left it is drawn, in nanoseconds.
function readPaths() {
  const paths = [{fn: everything, index: 0, depth: 0, start: 0, used: 0, total: data.allNs}];
  const open = [paths[0]];
  const closeFrom = (depth) => open.splice(depth).forEach((path) => path.end = paths.length);
  for (let at = 0; at < data.paths.length; at += 6) {
    const [level, place, calls, total, self, marks] = data.paths.slice(at, at + 6);
    closeFrom(level + 1);
    const parent = open[level];
    const path = {
      fn: functions[place] ?? standIn, index: paths.length, depth: level + 1, parent,
      start: parent.start + parent.used, used: 0, calls, total, self, marks,
    };
    parent.used += total;
    paths.push(path);
    open.push(path);
  }
  closeFrom(0);
  return paths;
}

const paths = readPaths();
const view = {zoom: paths[0], matches: null, chosen: null, key: "self", descending: true, rows: 0};

// The summary

function drawSummary() {
  const program = baseName(data.program);
  const started = new Date(data.startMs).toISOString().slice(0, 19).replace("T", " ");
  document.title = `${program} - Weft`;
  byId("program").textContent = program;
  byId("origin").textContent = `Traced with Weft on ${data.host}, ${started} UTC`;
  const totals = {
    duration: duration(data.durationNs),
    calls: count(functions.reduce((sum, fn) => sum + fn.calls, 0)),
    functions: count(functions.length),
    [data.threads === 1 ? "thread" : "threads"]: count(data.threads),
    ...(data.processes > 1 && {processes: count(data.processes)}),
  };
  for (const [name, value] of Object.entries(totals))
    byId("totals").append(element("div", element("dt", name), element("dd", value)));

  const notices = [
    functions.length === 0 && "No calls are selected.",
    data.filtered && "Filters were used. The time of a call that they left out is its caller's own.",
    data.hooks && `${data.hooks}.`,
    functions.some((fn) => fn.marks & (TOTAL_DISTORTED | SELF_DISTORTED)) &&
        "Times marked < are upper bounds, as are their widths in the graph: hooks took over a " +
            "fifth of them. `weft profile` measures without hooks.",
    functions.some((fn) => fn.marks & ESTIMATED) && "Times marked ~ are estimates (clock=adaptive).",
    functions.some((fn) => fn.partial) && "Calls of functions marked [?] may be missing.",
    data.leastPathNs > 0 &&
        `The graph leaves out paths under ${duration(data.leastPathNs)}. The table counts them.`,
    data.drops.length > 0 && element("details", element("summary", data.drops[0]),
        ...data.drops.slice(1).map((line) => element("div", line))),
    ...data.problems,
  ];
  for (const notice of notices.filter(Boolean))
    byId("notices").append(element("li", notice));
}

// The flame graph

const pathOfFrame = new WeakMap();

// A function has one colour wherever it is.
function paint(frame, fn) {
  fn.hash ??= [...fn.name].reduce((sum, c) => Math.imul(sum ^ c.charCodeAt(0), 16777619) >>> 0, 7);
  frame.style.setProperty("--hue", 8 + (fn.hash >>> 8) % 40);
  frame.style.setProperty("--light", `${64 + (fn.hash >>> 20) % 11}%`);
}

// A name that is too long loses its outer scopes first, since its end says most.
function fitLabel(label, pixels) {
  const scope = /^[\w ]+(<[^<>]*>)?::/;
  while (label.length * LETTER_PIXELS > pixels && scope.test(label))
    label = label.replace(scope, "");
  return label;
}

function makeFrame(path, left, share, pixels) {
  const hasLabel = share * pixels > 4 * LETTER_PIXELS;
  const frame = element("div", hasLabel ? fitLabel(path.fn.label, share * pixels) : "");
  frame.className = "frame";
  frame.classList.toggle("above", path.depth < view.zoom.depth || path.depth === 0);
  frame.classList.toggle("match", Boolean(view.matches?.has(path.fn)));
  frame.style.cssText =
      `top: ${path.depth * LEVEL_PIXELS}px; left: ${100 * left}%; width: ${100 * share}%`;
  if (hasLabel) {
    frame.tabIndex = 0;
    frame.role = "button";
  }
  paint(frame, path.fn);
  pathOfFrame.set(frame, path);
  return frame;
}

function visiblePaths(pixels) {
  const {zoom} = view;
  for (let least = LEAST_PIXELS * zoom.total / pixels;; least *= 2) {
    const visible = [];
    for (let index = zoom.index + 1; index < zoom.end;) {
      const path = paths[index];
      const isWide = path.total > 0 && path.total >= least;
      if (isWide)
        visible.push(path);
      index = isWide ? index + 1 : path.end;
    }
    if (visible.length <= MOST_FRAMES)
      return visible;
  }
}

function drawGraph() {
  const {zoom} = view;
  const graph = byId("graph");
  const pixels = graph.clientWidth || 1;
  const frames = [];
  for (let path = zoom; path; path = path.parent)
    frames.unshift(makeFrame(path, 0, 1, pixels));
  let deepest = zoom.depth;
  for (const path of visiblePaths(pixels)) {
    const left = (path.start - zoom.start) / zoom.total;
    frames.push(makeFrame(path, left, path.total / zoom.total, pixels));
    deepest = Math.max(deepest, path.depth);
  }
  graph.replaceChildren(...frames);
  graph.style.height = `${(deepest + 1) * LEVEL_PIXELS}px`;
  graph.classList.toggle("searching", view.matches !== null);
  byId("reset").disabled = zoom === paths[0];
}

function zoomTo(path) {
  view.zoom = path;
  byId("tip").hidden = true;
  drawGraph();
  byId("viewport").scrollTop = (path.depth - 4) * LEVEL_PIXELS;
}

function showTip(event) {
  const path = pathOfFrame.get(event.target);
  const tip = byId("tip");
  tip.hidden = !path;
  if (!path)
    return;
  const time = (key) => element("span", `${key} ${timeOf(path, key)} (${percent(path[key])})`);
  tip.replaceChildren(element("strong", path.fn.name), time("total"));
  if (path.parent)
    tip.append(time("self"), element("span", counted(path.calls, "call") + droppedMark(path.fn)));
  if (path.fn.file)
    tip.append(element("small", `${path.fn.file}:${path.fn.line}`));
  tip.style.left = tip.style.top = "0";
  const place = (mouse, size, room) => `${Math.max(0, Math.min(mouse + 14, room - size - 20))}px`;
  tip.style.left = place(event.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = place(event.clientY, tip.offsetHeight, innerHeight);
}

// The table

const COLUMNS = ["name", "calls", "total", "self", "min", "median", "p99", "max"];

function makeRow(fn) {
  const name = element("button", fn.label + (fn.partial ? " [?]" : "") + droppedMark(fn));
  name.title = fn.name;
  name.onclick = () => choose(fn);
  const source = element("small", fn.file && `${baseName(fn.file)}:${fn.line}`);
  const row = element("tr", element("td", name, source), element("td", count(fn.calls)));
  row.classList.toggle("chosen", fn === view.chosen);
  for (const key of COLUMNS.slice(2)) {
    const cell = element("td", timeOf(fn, key));
    if (key === "total" || key === "self") {
      cell.className = "share";
      cell.title = percent(fn[key]);
      cell.style.setProperty("--share", cell.title);
    }
    row.append(cell);
  }
  return row;
}

function searchResults() {
  const text = byId("search").value.trim().toLowerCase();
  return text ? functions.filter((fn) => fn.name.toLowerCase().includes(text)) : null;
}

function drawTable(rows = ROWS_AT_ONCE) {
  const {key, descending} = view;
  const order = (one, other) => (one[key] > other[key]) - (one[key] < other[key]);
  const listed = (searchResults() ?? [...functions])
      .sort((one, other) => descending ? order(other, one) : order(one, other));
  view.rows = rows;
  byId("rows").replaceChildren(...listed.slice(0, rows).map(makeRow));
  byId("more").hidden = listed.length <= rows;
  byId("more").textContent = `Show more (${count(listed.length - rows)} left)`;
  COLUMNS.forEach((column, index) => {
    byId("headings").children[index].ariaSort =
        column !== key ? null : descending ? "descending" : "ascending";
  });
}

function sortBy(key) {
  view.descending = key === view.key ? !view.descending : key !== "name";
  view.key = key;
  drawTable();
}

// Finding functions

// A match inside another adds nothing.
function timeIn(matches) {
  let ns = 0;
  for (let index = 0; index < paths.length;) {
    const path = paths[index];
    ns += matches.has(path.fn) ? path.total : 0;
    index = matches.has(path.fn) ? path.end : index + 1;
  }
  return ns;
}

function highlight() {
  const found = view.chosen ? [view.chosen] : searchResults();
  view.matches = found && new Set(found);
  let summary = found ? "No function matches" : "";
  if (found?.length) {
    const what = view.chosen ? view.chosen.label : counted(found.length, "function");
    const about = (found.some((fn) => fn.marks & TOTAL_DISTORTED) ? "<" : "") +
        (data.leastPathNs > 0 || found.some((fn) => fn.marks & ESTIMATED) ? "~" : "");
    summary = `${what}: ${about}${percent(timeIn(view.matches))} of the time`;
  }
  byId("matches").textContent = summary;
  drawGraph();
}

function choose(fn) {
  view.chosen = fn === view.chosen ? null : fn;
  view.zoom = paths[0];
  highlight();
  drawTable(view.rows);
  scrollTo({top: 0});
}

function search() {
  view.chosen = null;
  highlight();
  drawTable();
}

// Starting

function zoomToFrame(event) {
  if (pathOfFrame.has(event.target))
    zoomTo(pathOfFrame.get(event.target));
}

function pressKey(event) {
  if (event.key === "Enter") {
    zoomToFrame(event);
  } else if (event.key === "Escape") {
    byId("search").value = "";
    view.zoom = paths[0];
    search();
  } else if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
}

for (const key of COLUMNS) {
  const heading = element("th", element("button", key === "name" ? "function" : key));
  heading.onclick = () => sortBy(key);
  byId("headings").append(heading);
}
byId("graph").onclick = zoomToFrame;
byId("graph").onmousemove = showTip;
byId("graph").onmouseleave = () => byId("tip").hidden = true;
byId("search").oninput = search;
byId("reset").onclick = () => zoomTo(paths[0]);
byId("more").onclick = () => drawTable(view.rows + 5 * ROWS_AT_ONCE);
onkeydown = pressKey;
onresize = drawGraph;
drawSummary();
search();
