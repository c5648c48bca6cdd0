/* The metric tree of the chosen region. */

const treeQuantity = (line) => quantities[line.quantity] ?? line.absent;
const treeValue = (line) => line.absent ? valueOfCell(line.cell) : line.quantity >= 0 ? regionValue(chosen.region, quantities[line.quantity]) : exactly(NaN);

function linesBelow(at) {
    const rest = data.tree.slice(at + 1), end = rest.findIndex((later) => later.depth <= data.tree[at].depth);
    return end < 0 ? rest : rest.slice(0, end);
}

/* An analysis that narrows a cause down level by level says more as a tree than as a list of findings. */
const leadsWithTree = data.tree.some((line, at) => line.collapsed && line.quantity >= 0 && linesBelow(at).length);

function treeRow(label, depth, opener, quantity, value) {
    const isMarked = state.mark === label;
    return make("div", {class: classes("node", !quantity && "faint", isMarked && "chosen in-sight"), style: `--depth: ${depth}`}, opener ?? make("span", {class: "toggle"}),
                quantity ? explained(label, explain(quantity), "label") : make("span", {class: "label"}, label),
                quantity && isShare(quantity.unit) && value.number >= 0 && make("span", {class: classes("track", hasMark(value, "*") && "flagged")}, make("span", {style: `width: ${clamp(100 * value.number, 0, 100)}%`})),
                quantity && valueElement("span", value, quantity));
}

/* A flagged metric is open, unless the tree must be `brief`: then only the largest among its siblings is. */
function treeRows(isBrief) {
    const rows = [], leaders = new Map();
    data.tree.forEach((line, at) => {
        const parent = data.tree.slice(0, at).findLastIndex((above) => above.depth < line.depth), value = treeValue(line);
        if (line.collapsed && hasMark(value, "*") && !(leaders.has(parent) && treeValue(leaders.get(parent)).number >= value.number))
            leaders.set(parent, line);
    });
    let hiddenBelow = Infinity;
    data.tree.forEach((line, at) => {
        if (line.depth > hiddenBelow)
            return;
        const below = linesBelow(at), value = treeValue(line);
        const usual = !line.collapsed || (isBrief ? [...leaders.values()].includes(line) : hasMark(value, "*")) || below.some(({label}) => label === state.mark);
        const isOpen = (isPrinting && !isBrief) || isUnfolded("m" + at, usual);
        hiddenBelow = isOpen ? Infinity : line.depth;
        const opener = below.length ? toggle("m" + at, isOpen, "Metrics under " + line.label) : null;
        rows.push(treeRow(line.label, line.depth, opener, treeQuantity(line), value));
    });
    return rows;
}

function metricsCard(isBrief = false) {
    const rows = treeRows(isBrief), causes = new Set(data.tree.filter((line) => line.absent).map((line) => explainValue(treeValue(line))));
    return card(isBrief ? "tree" : "metrics", "Metrics", {follows: {region: true, ranks: true}},
                rows.length ? [rows, !isBrief && causes.size <= 2 && [...causes].map((cause) => hint(cause)), marksLegend()]
                    : missing("no metric was asked for; name an analysis with -a, or a metric with -m"));
}

function eventsCard() {
    const rows = [...quantities.filter(({kind}) => kind === "event").map((event) => treeRow(event.name, 0, "", event, regionValue(chosen.region, event))),
                  ...data.uncounted.map(({name, cell}) => treeRow(name, 0, "", {kind: "event", unit: ""}, valueOfCell(cell)))];
    return rows.length > 0 && card("events", "Events", {follows: {region: true, ranks: true}}, make("div", {class: "scroll", "data-scroll": "events"}, rows));
}
