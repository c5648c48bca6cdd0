/* MPI by call site, by message size and by pair of ranks. */

/* By row of the sites, the region or group that has most of a number, and its part of the whole. */
function leadersOf(breakdown, name, key, isCounted) {
    const position = breakdown.names.indexOf(name), sums = new Map();
    for (const portion of portionsOf(breakdown).filter((portion) => portion.numbers[position] > 0 && isWithin(portion.region, chosen.region) && isCounted(portion))) {
        const own = sums.get(portion.row) ?? new Map();
        sums.set(portion.row, own.set(portion[key], (own.get(portion[key]) ?? 0) + portion.numbers[position]));
    }
    return new Map([...sums].map(([row, own]) => {
        const [leader, most] = [...own].sort(([, a], [, b]) => b - a)[0];
        return [row, {leader, share: most / sum([...own.values()])}];
    }));
}

const sitesCard = () => listCard("sites", "Call sites", "inst saw no MPI call and no OpenMP lock", (list, rows) => {
    const homes = leadersOf(list.breakdown, "thread_time", "region", (portion) => isOfChosenRanks(list.breakdown, portion));
    const late = leadersOf(list.breakdown, "caused_wait_time", "group", () => list.breakdown.hasRanks);
    const columns = [
        {label: "Site", tip: "An MPI call, OpenMP lock or critical section, and the code that it is reached from. Click to choose its region.", key: (row) => row.label + row.caller + row.source,
         content: (row) => make("div", {class: "site"}, link(row.label, regionChoice(homes.get(row.position)?.leader ?? chosen.region), {class: "name"}),
                                make("span", {class: "faint"}, " in ", row.caller, row.source && `, ${row.source}`))},
        ...listColumns(list, rows).filter(({quantity}) => chosen.ranks || quantity.name !== "caused_wait_time"),
        ...(rows.some(({position}) => late.has(position)) ? [{
            label: "Most waited for", tip: "Who caused most of the waiting at a collective call, and what part of it. An estimate.", isText: true, key: ({position}) => late.get(position)?.share ?? NaN,
            content: ({position}) => late.has(position) && [link(groupChoice(late.get(position).leader).label, ranksChoice(groupChoice(late.get(position).leader))), ` (${percent(late.get(position).share)})`],
        }] : []),
    ];
    return [sortedTable("sites", columns, rows), listLimit(list, "site"), chosen.region === root && data.lateRanks.map((text) => hint(text))];
});

/* A bar for each power of two, over all calls. */
function sizeHistogram(list, rows) {
    const powerOf = ({size}) => size ? Math.round(Math.log2(size)) + 1 : 0, powers = rows.map(powerOf), least = Math.min(...powers);
    const bins = sequence(largest(powers) - least + 1).map((at) => rows.filter((row) => powerOf(row) === least + at));
    const width = Math.min(chartWidth(), Math.max(280, 130 * bins.length)), step = width / bins.length, height = 48;
    const nameOf = (own) => own.length ? own[0].sizes.replace(/ to under \d+/, "") : "";
    const lanes = list.columns.slice(0, 2).map((quantity, at) => {
        const sums = bins.map((own) => sum(own.map(({values}) => values[at].number))), top = 18 + at * (height + 24);
        return [draw("text", {class: "lane-name", y: top - 5}, labelOf(quantity)), draw("text", {x: width, y: top - 5, "text-anchor": "end"}, "up to " + figure(largest(sums), quantity.unit)),
                draw("rect", {class: "ground", y: top, width, height}), ...sums.map((number, bin) => number > 0 && draw("rect", {
                    class: "column", x: bin * step + 1, width: step - 2, y: top + height - Math.max(1, height * number / largest(sums)), height: Math.max(1, height * number / largest(sums)),
                    "data-tip": `${bins[bin][0].sizes}: ${figure(number, quantity.unit)}`}))];
    });
    const bottom = lanes.length * (height + 24) - 6;
    return chart(width, bottom + 26, {role: "img", "aria-label": "Time and calls by message size"}, lanes,
                 ticks(bins.map(nameOf), 54 / step).map(({text, at}) => draw("text", {x: Math.min(at * step + 1, width + 12 - textWidth([text])), y: bottom + 15}, text)));
}

const sizesCard = () => listCard("sizes", "Message sizes", "inst saw no MPI call that moves bytes", (list, rows) => {
    const names = {label: "Call and size", tip: "One MPI call's messages within a power of two.", key: (row) => `${row.label} ${String(row.size).padStart(20, "0")}`,
                   content: (row) => make("div", {class: "site"}, make("span", {class: "name"}, row.label), make("span", {class: "faint"}, " " + row.sizes))};
    return [sizeHistogram(list, rows), sortedTable("sizes", [names, ...listColumns(list, rows)], rows), listLimit(list, "size")];
});

function peersCard() {
    const {peers} = data, title = "Who sends to whom", unit = state.peers === "calls" ? "calls" : "bytes";
    const numbers = peers.count ? peers[unit].numbers ??= peers[unit].packed.split(",").map(parseFloat) : [];
    const tools = peers.count > 0 && menu("peer-quantity", "Value of the peer matrix", [["bytes", "Bytes"], ["calls", "Messages"]], unit, (name) => go({peers: name}));
    if (!numbers.some(Boolean))
        return card("peers", title, {tools}, missing(peers.missing ?? (peers.count ? "none of this went between ranks that have results" : "inst saw no point-to-point or one-sided message; collectives have no peers")));
    const valueAt = (to, from) => exactly(numbers[from * groups.length + to]), noun = groupsAreNodes ? "node" : "rank";
    const describe = (to, from) => `${groupChoice(from).label} to ${groupChoice(to).label}: ` +
        (valueAt(to, from).number ? figure(valueAt(to, from).number, unit) + (unit === "calls" ? " messages" : "") : "nothing");
    return card("peers", title, {follows: {ranks: null}, tools}, matrix({
        id: "peers", label: "Traffic by sender and receiver", columns: groupLabels(), rows: groupLabels(), across: "receiving " + noun, down: "sending " + noun, isSquare: true, unit, valueAt, describe,
        outlines: chosenBins().flatMap(([first, count]) => [[0, first, groups.length, count], [first, 0, count, groups.length]]), onChoose: (_, from) => toggleRanks(groupChoice(from)),
    }), hint(peers.remarks.join(" "), " Collectives have no peers. Click a cell to choose its sender.",
             peers[unit].elsewhere > 0 && ` Another ${figure(peers[unit].elsewhere, unit)} went to or from ranks that are not told apart, or have no results.`));
}
