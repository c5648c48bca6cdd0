/* The page's sections, and what the reader can do with them. */

const {launch, quantities} = data;
const byId = new Map(data.regions.map((region) => [region.id, Object.assign(region, {children: []})]));
const root = data.regions[0];
for (const region of data.regions.slice(1))
    (region.above = byId.get(region.parent) || root).children.push(region);

const LABELS = {calls: "Calls", time: "Time", thread_time: "Thread time", wait_time: "Waiting, all threads", work_time: "Working time"};
const labelOf = (quantity) => LABELS[quantity.name] || quantity.name;
const numberIn = (cell) => Array.isArray(cell) ? cell[0] : cell;
const isFlagged = (cell) => Array.isArray(cell) && cell[1].includes("*");
const explain = (quantity) => [quantity.description, quantity.formula && "= " + quantity.formula].filter(Boolean).join("\n");

const columns = [
    {label: "Region", key: (region) => region.label},
    ...(launch.time === null ? [] : [{label: "Share", key: (region) => region.share, cell: shareElement,
                                      tip: "The part of the run spent in the region and outside its children, waiting included. The column adds up to 100%."}]),
    ...(data.regions.some((region) => region.waiting > 0) ? [{label: "Of it, waiting", key: (region) => region.waiting, cell: waitingElement,
                                                              tip: "The part of the run that the region's threads spent waiting in OpenMP, on average. It is within the share."}] : []),
    ...quantities.map((quantity, index) => ({label: labelOf(quantity), key: (region) => numberIn(region.cells[index]), tip: explain(quantity), quantity, index}))
        .filter((column) => column.quantity.inGrid),
];
const state = {column: columns.find((column) => column.label === "Time") || columns[0], descending: true, chosen: root, opened: new Map()};

function valueElement(tag, cell, quantity) {
    const [number, marks, note] = Array.isArray(cell) ? [cell[0], cell[1], data.notes[cell[2]]] : [cell, "", ""];
    const tip = [isFlagged(cell) && quantity.advice, note].filter(Boolean).join("\n");
    const text = (marks.includes("~") ? "~" : "") + figure(number, quantity.unit) + (marks.includes("?") ? "?" : "");
    return make(tag, {class: isFlagged(cell) ? "value issue" : number === null ? "value missing" : "value", "data-tip": tip, tabindex: isFlagged(cell) ? 0 : null}, text);
}

const mostShare = Math.max(...data.regions.map((region) => region.share));
const meter = (share) => ({class: "meter", style: `--share: ${Math.max(0, Math.min(100, 100 * share))}%`});

function shareElement(region) {
    const bar = meter(region.share / mostShare);
    return make("td", {...bar, class: bar.class + " share"}, figure(region.share, "fraction") + (region.beside ? "+" : ""));
}

function waitingElement(region) {
    return make("td", {class: "value waiting"}, region.waiting > 0 ? figure(region.waiting, "fraction") : "–");
}

function toggle(isOpen, label, focusKey, onclick) {
    return make("button", {class: "plain toggle", type: "button", "aria-expanded": isOpen, "aria-label": label, "data-focus": focusKey, onclick});
}

/* Redrawing replaces the buttons, so the keyboard's place is carried over. */
function keepingFocus(redraw) {
    const key = document.activeElement.dataset.focus;
    redraw();
    if (key)
        find(`[data-focus="${key}"]`)?.focus({preventScroll: true});
}

function compare(a, b) {
    const [first, second] = [a, b].map(state.column.key);
    if (first === null || second === null)
        return (first === null) - (second === null);
    return (state.descending ? -1 : 1) * (typeof first === "string" ? first.localeCompare(second) : first - second);
}

function regionRow(region, depth, isOpen) {
    const opener = region.children.length ? toggle(isOpen, "Regions in " + region.label, "open" + region.id, () => {
        region.isOpen = !isOpen;
        keepingFocus(drawGrid);
    }) : make("span", {class: "toggle"});
    const name = make("button", {class: "plain name", type: "button", "data-focus": "name" + region.id, onclick: () => choose(region),
                                 "data-tip": [region.name, region.kind === "omp" ? "" : region.source].filter(Boolean).join("\n")}, region.label);
    return make("tr", {class: region === state.chosen ? "chosen" : null},
                make("td", {style: `padding-left: ${4 + 16 * Math.min(depth, 16)}px`}, opener, name,
                     make("span", {class: "kind"}, region.kind + (region.tooShort ? " !" : ""))),
                ...columns.slice(1).map((column) => column.quantity ? valueElement("td", region.cells[column.index], column.quantity) : column.cell(region)));
}

function drawGrid() {
    const wanted = find("#filter").value.toLowerCase();
    const matches = (region) => region.name.toLowerCase().includes(wanted) || region.children.some(matches);
    const rows = [];
    const add = (region, depth) => {
        const isOpen = Boolean(wanted || region.isOpen);
        rows.push(regionRow(region, depth, isOpen));
        for (const child of isOpen ? region.children.filter(matches).sort(compare) : [])
            add(child, depth + 1);
    };
    add(root, 0);
    find("#grid tbody").replaceChildren(...rows);
    find("#grid thead").replaceChildren(make("tr", {}, ...columns.map((column, index) => {
        const onclick = () => {
            state.descending = column === state.column ? !state.descending : index > 0;
            state.column = column;
            keepingFocus(drawGrid);
        };
        return make("th", {scope: "col", "aria-sort": column !== state.column ? null : state.descending ? "descending" : "ascending"},
                    make("button", {class: "plain", type: "button", "data-tip": column.tip || "", "data-focus": "sort" + index, onclick}, column.label));
    })));
}

function drawTree() {
    const nodes = [];
    let hiddenBelow = Infinity;
    data.tree.forEach((line, index) => {
        const rest = data.tree.slice(index + 1), end = rest.findIndex((later) => later.depth <= line.depth);
        const hasChildren = rest.slice(0, end < 0 ? undefined : end).some((below) => below.quantity >= 0);
        const quantity = quantities[line.quantity], cell = state.chosen.cells[line.quantity];
        if (line.depth > hiddenBelow || (!quantity && !hasChildren))
            return;
        const isOpen = state.opened.get(index) ?? (!line.collapsed || isFlagged(cell));
        hiddenBelow = isOpen ? Infinity : line.depth;
        const opener = hasChildren ? toggle(isOpen, "Metrics under " + line.label, "tree" + index, () => {
            state.opened.set(index, !isOpen);
            keepingFocus(drawTree);
        }) : make("span", {class: "toggle"});
        const bar = quantity && isShare(quantity.unit) ? meter(numberIn(cell)) : {};
        nodes.push(make("div", {class: quantity ? "node" : "node heading", style: `padding-left: ${14 * line.depth}px`}, opener,
                        make("span", {...bar, class: "label " + (bar.class || ""), "data-tip": quantity ? explain(quantity) : "", tabindex: quantity ? 0 : null}, line.label),
                        quantity ? valueElement("span", cell, quantity) : null));
    });
    find("#tree").replaceChildren(...(nodes.length ? nodes : [make("p", {class: "hint"}, "No metric has a value; the notes below say why.")]));
    find("#metrics .of").textContent = "of " + state.chosen.label;
}

function drawHeat() {
    if (find("#heat-quantity").value !== "")
        drawHeatMap(byId.get(Number(find("#heat-region").value)), Number(find("#heat-quantity").value));
}

function choose(region) {
    state.chosen = region;
    for (let above = region.above; above; above = above.above)
        above.isOpen = true;
    if (data.heat.planes[region.id])
        find("#heat-region").value = region.id;
    keepingFocus(drawGrid);
    drawTree();
    drawHeat();
}

const pairs = (entries) => entries.filter(([, value]) => value).map(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);

function drawHeader() {
    document.title = launch.program + " – inst report";
    find("#title").textContent = launch.program;
    const cost = launch.overhead === null ? "" : launch.overhead < 5e-4 ? "under 0.1%" : figure(launch.overhead, "fraction");
    find("#facts").append(...pairs([["Time", launch.time === null ? "" : figure(launch.time, "s")], ["Ranks", launch.ranks.toLocaleString("en")],
                                    ["Threads", launch.threads?.toLocaleString("en")], ["Nodes", launch.nodes.length.toLocaleString("en")],
                                    ["Measuring cost", cost], ["Origin", launch.origin === "measured" ? "" : launch.origin]]).map((pair) => make("div", {}, ...pair)));
    find("#ending").hidden = !launch.endings.length;
    find("#ending h2").textContent = launch.partial ? "This result is partial" : "At the end";
    find("#ending ul").append(...launch.endings.map((text) => make("li", {}, text)));
}

function drawFindings() {
    for (const finding of launch.findings) {
        const region = byId.get(finding.id);
        const onclick = () => {
            choose(region || root);
            find("#regions").scrollIntoView();
        };
        find("#findings").append(make("div", {class: "finding"},
            make("div", {class: "stake"}, ...(finding.stake === null ? [] : [figure(finding.stake, "s"), make("small", {}, "at stake")])),
            make("div", {}, make("h3", {}, finding.name + " in ", make("button", {class: "plain", type: "button", onclick}, region?.label ?? finding.region)),
                 make("p", {class: "of"}, finding.evidence), make("p", {}, finding.advice))));
    }
    if (!launch.findings.length)
        find("#findings").append(make("p", {class: "hint"}, "None: nothing that was measured is past its threshold."));
}

function drawHotLines({event, unit, rows}) {
    find("#hot").hidden = false;
    find("#hot .of").textContent = "by " + event;
    find("#hot thead").append(make("tr", {}, ...["Line", "Share", "Estimated", "Error"].map((label) => make("th", {scope: "col"}, label))));
    find("#hot tbody").append(...rows.map((row) => make("tr", {}, make("td", {}, row.label), make("td", meter(row.share), figure(row.share, "fraction")),
                                                        make("td", {}, figure(row.events, unit)), make("td", {}, "±" + figure(row.error, "fraction")))));
}

function drawMethod() {
    const nodes = launch.nodes.slice(0, 6).join(", ") + (launch.nodes.length > 6 ? ` and ${launch.nodes.length - 6} more` : "");
    const started = launch.started ? new Date(1000 * launch.started).toISOString().replace("T", " ").slice(0, 19) + " UTC" : "";
    find("#method dl").append(...pairs([["Command", launch.command], ["Launch", launch.launch], ["Job", launch.job], ["Started", started], ["Nodes", nodes],
                                        ["Processor", launch.processor], ["Method", launch.method], ["Events", data.events.join(", ")]]).flat());
    find("#method ul").append(...launch.notes.map((text) => make("li", {}, text)));
}

function showTip(event) {
    const owner = event.target.closest?.("[data-tip]"), tip = find("#tip");
    tip.hidden = !owner || event.key === "Escape";
    if (tip.hidden)
        return;
    tip.textContent = owner.dataset.tip;
    const box = owner.getBoundingClientRect();
    tip.style.left = Math.max(4, Math.min(box.left, innerWidth - tip.offsetWidth - 20)) + "px";
    tip.style.top = (box.bottom + tip.offsetHeight + 10 > innerHeight ? box.top - tip.offsetHeight - 6 : box.bottom + 6) + "px";
}

function openAll(isOpen) {
    for (const region of data.regions)
        region.isOpen = isOpen || region === root;
    drawGrid();
}

for (const type of ["mouseover", "focusin", "keyup"])
    document.addEventListener(type, showTip);
find("#filter").addEventListener("input", drawGrid);
find("#expand-all").addEventListener("click", () => openAll(true));
find("#collapse-all").addEventListener("click", () => openAll(false));
find("#heat-region").append(...data.regions.filter((region) => data.heat.planes[region.id]).map((region) => make("option", {value: region.id}, region.label)));
find("#heat-quantity").append(...data.heat.quantities.slice(0, data.heat.planes[root.id].length).map((quantity, index) => make("option", {value: index}, labelOf(quantity))));
find("#heat-region").addEventListener("change", drawHeat);
find("#heat-quantity").addEventListener("change", drawHeat);
if (data.regionCount > data.regions.length)
    find("#grid-hint").append(` The ${data.regions.length} costliest of ${data.regionCount} regions are here; the CSV has all.`);

for (const region of data.regions)
    region.isOpen = region === root || region.children.some((child) => child.share > 0.02 || child.children.length);
drawHeader();
drawFindings();
drawMethod();
choose(byId.get(launch.findings[0]?.id) || root);
if (data.hot)
    drawHotLines(data.hot);
const onRoofline = data.regions.filter((region) => region.roofline && region.kind !== "mpi").slice(0, 40);
if (onRoofline.length)
    drawRoofline(onRoofline, choose);
