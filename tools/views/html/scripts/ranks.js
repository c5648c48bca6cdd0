/* The chosen region by node, rank and thread. */

const groupsAreRanks = groups.length === launch.ranks;

/* By thread where the page has that and the threads have values, else by whole ranks. Null if all is zero. */
function heatPlane(quantity) {
    return [[data.byThread, data.threadBins], [data.byGroup, 1]].map(([planes, rows]) => ({plane: planeOf(planes, quantity, chosen.region), rows}))
        .find(({plane, rows}) => plane && sequence(groups.length * rows).some((bin) => plane(bin).number)) ?? null;
}

function threadLabel(bin) {
    const first = bin * data.threadsPerBin;
    return data.threadsPerBin > 1 ? `threads ${first}–${first + data.threadsPerBin - 1}` : `thread ${first}`;
}

function heatCard() {
    const offered = quantities.filter(heatPlane), title = "Ranks and threads";
    /* Threads differ in their work, not in a team's elapsed time. An MPI call has no work. */
    const quantity = [state.quantity, chosen.region.kind !== "mpi" && "work_time"].map((name) => offered.find((other) => other.name === name)).find(Boolean) ?? offered[0];
    if (!quantity)
        return card("heat", title, {}, missing(`the page holds no values of ${chosen.region.label} by rank; inst report --by rank has all`));
    const {plane, rows} = heatPlane(quantity), valueAt = (column, row) => plane(column * rows + row);
    const describe = (column, row) => `${groupTitle(groups[column])}${rows > 1 ? ", " + threadLabel(row) : ""}: ` +
        (Number.isNaN(valueAt(column, row).number) ? "nothing of this was recorded there" : valueText(valueAt(column, row), quantity.unit));
    const tools = menu("heat-quantity", "Value of the heat map", offered.map((other) => [other.name, labelOf(other)]), quantity.name, (name) => go({quantity: name}));
    return card("heat", title, {follows: {region: true, ranks: null}, tools}, matrix({
        id: "heat", label: `${labelOf(quantity)} of ${chosen.region.label} by rank and thread`, columns: groupLabels(), unit: quantity.unit, valueAt, describe,
        rows: rows > 1 ? sequence(rows).map(threadLabel) : [launch.threads > launch.ranks ? "all threads" : "thread 0"], across: groupsAreNodes ? "node" : "rank",
        bands: groupsAreNodes ? [] : nodes.map((node) => ({text: node.short, first: Math.min(...node.groups), count: node.groups.size})),
        outlines: chosenBins().map(([first, count]) => [first, 0, count, rows]), onChoose: (column) => toggleRanks(groupChoice(column)),
    }), hint(`${labelOf(quantity)}: ${explain(quantity).split("\n")[0]} Click a cell to choose its ${groupsAreNodes ? "node" : "rank"} in every view.`,
             (!groupsAreRanks || data.threadsPerBin > 1) && " A cell of several has their longest time and their summed counts."));
}

function membersCard(id, title, members, label) {
    const usual = ["time", "work_time", "mpi_wait_time", "caused_wait_time", "queued_time", "io_time", "peak_memory", "calls"].map(quantityNamed);
    const columns = [...new Set([quantityNamed(state.quantity), ...usual, ...quantities.filter(({kind, inGrid}) => kind !== "measure" && inGrid)])].filter(Boolean)
        .map((quantity) => ({quantity, plane: planeOf(members[0].planes, quantity, chosen.region)}))
        .filter(({plane}) => plane && members.some(({bin}) => plane(bin).number))
        .map(({quantity, plane}, at) => quantityColumn(quantity, ({bin}) => plane(bin), {hasMeter: at === 0 || quantity.name === "work_time"}));
    const names = {label, tip: "Choose one to see it alone in every view.", key: ({bin}) => bin, content: (member) => make("div", {class: "branch"},
        button(member.label, `${id} ${member.bin}`, () => toggleRanks(member), {class: "plain name"}), make("span", {class: "kind"}, member.node ? member.node.label : ranksText(member.ranks, 2)))};
    const sortedBy = columns.find(({quantity}) => quantity.name === (state.quantity ?? "work_time"));
    return columns.length > 0 && card(id, title, {follows: {region: true, ranks: null}},
        sortedTable(id, [names, ...columns], members, sortedBy, (member) => member === chosen.ranks && "chosen"));
}

const rankCards = () => [heatCard(), nodes.length > 1 && membersCard("nodes", "Nodes", nodes, "Node"), !groupsAreNodes && membersCard("ranks", "Ranks", groups, "Rank")];
