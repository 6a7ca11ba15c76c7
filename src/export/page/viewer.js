
"use strict";
// Shows the record that history.rs and tables.rs describe. Users' text only ever becomes text nodes.

const byId = id => document.getElementById(id);
const record = JSON.parse(byId("record").textContent);
const { strings, words, lines, nodes, units } = record;
const idWidth = Object.keys(nodes).reduce((widest, node) => Math.max(widest, node.length), 1) + 2;

// `chosen` is the node that was clicked. What stands for it is worked out at each pass, so stepping back finds it again.
const place = { unit: 0, pass: 0, chosen: 0 };
// The rows of the listing on show, each with the block that holds it.
let listing = [];

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function withData(element, data) {
  Object.assign(element.dataset, data);
  return element;
}

function fill(id, rows, whenEmpty) {
  const all = document.createDocumentFragment();
  for (const row of rows.length ? rows : [make("div", "row Comment", whenEmpty)]) all.append(row);
  byId(id).replaceChildren(all);
}

const passes = () => units[place.unit].passes;
const textOf = line => lines[line].map(word => words[word][0]).join("");

function lineElement(line) {
  const element = make("span", "");
  for (const [text, tag, node] of lines[line].map(word => words[word])) {
    element.append(withData(make("span", strings[tag], text), node ? { node } : {}));
  }
  return element;
}

// The listing and the CFG after the first `count` passes.
function replay(count) {
  const rows = new Map();
  let cfg = null, block = 0;
  for (const [, , , work] of passes().slice(0, count)) {
    if (!work?.edits) continue;
    work.gone.forEach(node => rows.delete(node));
    work.rows.forEach(([node, above, line, kind, assigns]) => rows.set(node, { node, above, line, kind, assigns }));
    cfg = work.cfg;
  }
  const below = new Map([...rows.values()].map(row => [row.above, row])), ordered = [];
  for (let row = below.get(0); row; row = below.get(row.node)) {
    if (row.kind === "b") block = row.node;
    ordered.push({ ...row, block });
  }
  return { rows: ordered, cfg };
}

// Rows are matched by their nodes. A removed row goes after the last row above it that stays where it was.
function difference(before, after, moved) {
  const [old, now] = [before, after].map(rows => new Map(rows.map(row => [row.node, row])));
  const removedAfter = new Map();
  let anchor = 0;
  for (const row of before) {
    if (now.has(row.node)) anchor = moved.has(row.node) ? anchor : row.node;
    else (removedAfter.get(anchor) ?? removedAfter.set(anchor, []).get(anchor)).push(row);
  }
  const changes = [];
  let headed = 0;
  const add = (sign, row) => {
    if (row.block && row.block !== headed && row.kind !== "b") changes.push([" ", now.get(row.block) ?? old.get(row.block)]);
    headed = row.block;
    changes.push([sign, row]);
  };
  removedAfter.get(0)?.forEach(row => add("-", row));
  for (const row of after) {
    const was = old.get(row.node), isChanged = was && textOf(was.line) !== textOf(row.line);
    if (isChanged) add("-", { ...was, block: row.block });
    if (isChanged || !was) add("+", row);
    else if (moved.has(row.node)) add(">", row);
    removedAfter.get(row.node)?.forEach(row => add("-", row));
  }
  return changes;
}

function rowElement(sign, row) {
  const id = `#${row.node}`.padEnd(idWidth + (row.kind === "i" ? 2 : 0));
  const className = "row " + ({ "+": "added", "-": "removed" }[sign] ?? "");
  const element = make("div", className, sign && sign + " ", make("span", "Id", id), lineElement(row.line));
  return Object.assign(withData(element, { node: row.node }), { row });
}

function reasonElement([line, site, edited], mark) {
  const element = make("div", "row", make("span", "Id", mark + " "), lineElement(line));
  return Object.assign(withData(element, { node: edited[0] }), { edited, title: strings[site] });
}

// The rewrites, each after the steps of the algorithm that lead to it, and then the notes.
function reasonElements({ rewrites, lessons, notes }) {
  const taught = lessons.map(([before, ...lesson]) => [before, reasonElement(lesson, "how")]);
  const made = rewrites.map((rewrite, index) => [index, reasonElement(rewrite, index + 1)]);
  const inOrder = taught.concat(made).sort(([one], [other]) => one - other).map(([, element]) => element);
  return inOrder.concat(notes.map(note => reasonElement(note, "·")));
}

function drawCfg([blocks, scene]) {
  const shape = (tag, attributes, ...children) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    element.append(...children);
    return element;
  };
  const text = (content, [x, y]) => shape("text", { x, y }, content);
  const marker = { id: "head", markerUnits: "userSpaceOnUse", markerWidth: 11, markerHeight: 12, refX: 10, refY: 6, orient: "auto" };
  const [width, height] = [scene.width + 8, scene.height + 8];
  const drawing = shape("svg", { width: width * 0.85, height: height * 0.85, viewBox: `-4 -4 ${width} ${height}` },
    shape("marker", marker, shape("path", { d: "M0 0L11 6L0 12z" })));
  for (const arrow of scene.arrows) {
    drawing.append(shape("polyline", { points: arrow.corners.join(" "), class: arrow.is_back ? "back" : "" }));
    if (arrow.label) drawing.append(text(...arrow.label));
  }
  scene.frames.forEach(({ area: [x, y, width, height], text_at }, index) => {
    const [node, name] = blocks[index];
    drawing.append(shape("g", { "data-node": node }, shape("rect", { x, y, width, height, rx: 4 }), text(name, text_at)));
  });
  return drawing;
}

function showPass() {
  const [name, , remark, work] = passes()[place.pass];
  const { rows, cfg } = replay(place.pass + 1);
  listing = rows;
  byId("unit").value = place.unit;
  const said = remark === null ? "" : ` (${strings[remark]})`;
  byId("place").textContent = `after ${strings[name]}, pass ${place.pass + 1} of ${passes().length}${said}`;
  fill("passes", passes().map(([name, , , work], pass) => {
    const className = `row ${work?.edits ? "" : "idle"} ${pass === place.pass ? "current" : ""}`;
    const edits = work?.edits ? ` ${work.edits} edit${work.edits > 1 ? "s" : ""}` : "";
    return withData(make("div", className, strings[name], make("span", "Id", edits)), { pass });
  }));
  fill("listing", rows.map(row => rowElement("", row)), "There is no code.");
  const changes = work?.edits ? difference(replay(place.pass).rows, rows, new Set(work.moved)) : [];
  fill("diff", changes.map(change => rowElement(...change)), "This pass changed no line.");
  fill("reasons", work ? reasonElements(work) : [], "This pass made no rewrite.");
  const hasBlocks = rows.some(row => row.block);
  fill("cfg", hasBlocks && cfg !== null ? [drawCfg(record.cfgs[cfg])] : [],
    hasBlocks ? "The CFG is too large for this page; --emit svg draws it." : "There are no blocks.");
  reveal(byId("passes").querySelector(".current"));
}

function showSource() {
  fill("source", record.files.flatMap(([name, text], file) => [
    make("div", "row Comment", name),
    ...text.map((line, index) => {
      const number = make("span", "Id", `${index + 1}`.padStart(`${text.length}`.length) + " ");
      return withData(make("div", "row", number, line), { line: `${file + 1}:${index + 1}` });
    }),
  ]), "No node has a place in a source.");
}

const lineOf = node => nodes[node]?.slice(4).join(":");

// What stands for `node` at `step`: its origin if it is yet to be made, and its heir if it has been replaced.
function follow(node, step) {
  const life = () => nodes[node] ?? [0, 0, 0, 0];
  while (life()[0] > step && life()[1]) node = life()[1];
  while (life()[2] && life()[2] <= step && life()[3]) node = life()[3];
  const [birth, , death] = life();
  return { node, state: birth > step ? "is not made yet" : death && death <= step ? "is erased" : "" };
}

// Scrolls only its own pane, and only if it is out of sight.
function reveal(element) {
  if (!element) return;
  const pane = element.closest("section > div"), [inner, outer] = [element, pane].map(it => it.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  if (pane.id === "cfg" && (inner.left < outer.left || inner.right > outer.right)) {
    pane.scrollLeft += inner.left - outer.left - outer.width / 3;
  }
}

function showSelection() {
  const { node, state } = follow(place.chosen, passes()[place.pass][1]);
  const own = listing.find(row => row.node === node);
  // What an instruction assigns is read through the variable.
  const values = new Set(node ? [node, place.chosen, ...own?.assigns ?? []] : []);
  const mentions = (row, value) => lines[row.line].filter(word => words[word][2] === value).length;
  const defines = row => values.has(row.node) || row.assigns.includes(node) || (row.kind === "s" && isArgument(row));
  const isArgument = row => row.node < node && !own && mentions(row, node) > 0;
  const uses = row => [...values].some(value => mentions(row, value) > (row.assigns.includes(value) ? 1 : 0));
  const light = (element, isDefinition, isUse) => {
    element.classList.toggle("definition", isDefinition);
    element.classList.toggle("use", isUse && !isDefinition);
  };
  const each = (selector, action) => document.querySelectorAll(selector).forEach(action);
  each("#listing > [data-node], #diff > [data-node]", it => light(it, defines(it.row), uses(it.row)));
  each("#reasons > [data-node]", it => light(it, false, it.edited.some(edited => values.has(edited))));
  each("span[data-node]", it => it.classList.toggle("selected", values.has(+it.dataset.node)));
  const [defining, using] = [defines, uses].map(test => new Set(listing.filter(test).map(row => row.block)));
  each("#cfg g", it => light(it, defining.has(+it.dataset.node), using.has(+it.dataset.node)));
  const line = nodes[node]?.[4] ? lineOf(node) : lineOf(place.chosen);
  each("#source > [data-line]", it => light(it, it.dataset.line === line, false));
  for (const id of ["listing", "diff", "reasons", "source", "cfg"]) {
    reveal(byId(id).querySelector(".definition") ?? byId(id).querySelector(".use"));
  }
  const standing = node === place.chosen ? "" : `, for #${place.chosen},`;
  byId("selection").textContent = node ? `#${node}${standing} ${state || "is selected"}` : "";
}

function go(change) {
  const isElsewhere = ["unit", "pass"].some(key => key in change && change[key] !== place[key]);
  Object.assign(place, change);
  if (isElsewhere) showPass();
  showSelection();
  const fragment = new URLSearchParams({ function: units[place.unit].name.replace(/^@/, ""), pass: passNames()[place.pass] });
  if (place.chosen) fragment.set("node", place.chosen);
  // A frame in a sandbox may not touch its address.
  try { history.replaceState(null, "", "#" + fragment.toString().replaceAll("%3A", ":")); } catch {}
}

// A pass that the driver puts in has no number of its own, so it gets one here.
function passNames() {
  const taken = new Set();
  return passes().map(([name]) => {
    let unique = strings[name];
    for (let count = 2; taken.has(unique); count++) unique = `${strings[name]}~${count}`;
    taken.add(unique);
    return unique;
  });
}

function readFragment() {
  const fragment = new URLSearchParams(location.hash.slice(1)), name = fragment.get("function");
  const named = ["@" + name, name].map(it => units.findIndex(unit => unit.name === it)).find(it => it >= 0);
  place.unit = named ?? record.start[0];
  const pass = passNames().indexOf(fragment.get("pass"));
  place.pass = pass >= 0 ? pass : place.unit === record.start[0] ? record.start[1] : 0;
  place.chosen = Math.max(0, parseInt(fragment.get("node")) || 0);
  showPass();
  showSelection();
}

function step(direction, isWanted = () => true) {
  let pass = place.pass + direction;
  while (passes()[pass] && !isWanted(passes()[pass])) pass += direction;
  if (passes()[pass]) go({ pass });
}

function onClick({ target }) {
  const { node, pass, line } = target.closest("[data-node], [data-pass], [data-line]")?.dataset ?? {};
  if (pass) go({ pass: +pass });
  if (node) go({ chosen: +node });
  if (line) {
    // Each click takes the next instruction of that line.
    const rows = listing.filter(row => row.kind !== "b" && lineOf(row.node) === line);
    go({ chosen: rows[(rows.findIndex(row => row.node === place.chosen) + 1) % rows.length]?.node ?? 0 });
  }
}

function onKey(event) {
  const hasEdits = pass => pass[3]?.edits;
  const action = {
    ArrowLeft: () => step(-1), ArrowRight: () => step(1),
    ArrowUp: () => step(-1, hasEdits), ArrowDown: () => step(1, hasEdits),
    Home: () => go({ pass: 0 }), End: () => go({ pass: passes().length - 1 }),
    Escape: () => go({ chosen: 0 }),
  }[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey || event.target === byId("unit")) return;
  event.preventDefault();
  action();
}

function chooseUnit({ target }) {
  const name = passNames()[place.pass];
  place.unit = +target.value;
  place.pass = Math.max(0, passNames().indexOf(name));
  showPass();
  go({ chosen: 0 });
  target.blur();
}

byId("file").textContent = document.title;
byId("errors").textContent = record.errors;
document.documentElement.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
byId("theme").onclick = () => document.documentElement.classList.toggle("dark");
units.forEach((unit, index) => byId("unit").add(new Option(unit.name, index)));
if (units.length) {
  byId("unit").onchange = chooseUnit;
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  document.querySelector("main").onclick = onClick;
  addEventListener("keydown", onKey);
  addEventListener("hashchange", readFragment);
  showSource();
  readFragment();
}
