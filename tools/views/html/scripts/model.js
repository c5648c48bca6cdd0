/* The data, unpacked: regions as a tree, groups of ranks, planes and breakdowns. */

const {launch, quantities} = data;
const byId = new Map(data.regions.map((region, position) => [region.id, Object.assign(region, {position, children: []})]));
const root = data.regions[0];
for (const region of data.regions.slice(1))
    (region.above = byId.get(region.parent)).children.push(region);

const isWithin = (region, outer) => Boolean(region) && (region === outer || isWithin(region.above, outer));
const quantityNamed = (name) => quantities.find((quantity) => quantity.name === name);
quantities.forEach((quantity, position) => quantity.position = position);

/* A value is {number, marks, note, error}, and its number is NaN where it has none. */
function valueOfCell(cell) {
    const [number, marks = "", note, error] = Array.isArray(cell) ? cell : [cell];
    return {number: number ?? NaN, marks, note: data.notes[note] ?? "", error};
}

function valueOfText(text) {
    const marks = text.match(/^[~?*]*/)[0];
    return {number: parseFloat(text.slice(marks.length)), marks};
}

function ranksText({count, ranges}, most = 4) {
    const shown = ranges.slice(0, most), rest = count - sum(shown.map(([first, last]) => last - first + 1));
    return (count === 1 ? "rank " : "ranks ") + shown.map(([first, last]) => first === last ? first : `${first}–${last}`).join(", ") +
           (rest ? ` and ${rest} more` : "");
}

/* What can be chosen among the ranks: a group, or a node with its groups. */
const nodes = data.nodes.map(({names, ranks}, bin) => ({
    label: names.length > 1 ? `nodes ${names[0]} to ${names[1]}` : names[0], short: names[0], ranks, bin, groups: new Set(),
    planes: data.byNode ?? data.byGroup, address: {node: names[0], rank: null},
}));
const groups = data.groups.map(({ranks, node}, bin) => {
    const first = String(ranks.ranges[0][0]);
    nodes[node].groups.add(bin);
    return {label: ranksText(ranks, 2), short: first, ranks, bin, groups: new Set([bin]), node: nodes[node], planes: data.byGroup, address: {rank: first, node: null}};
});
const groupsAreNodes = !data.byNode && groups.length < launch.ranks;
const groupChoice = (bin) => groupsAreNodes ? groups[bin].node : groups[bin];
const groupTitle = (group) => `${group.label} on ${group.node.label}`;

/* The values of a plane by bin, or undefined if the page had no room for it. */
const unpackedPlanes = new Map();
function planeOf(planes, quantity, region) {
    const text = planes?.[quantity.position]?.[region.position];
    if (text === undefined)
        return undefined;
    if (!unpackedPlanes.has(text))
        unpackedPlanes.set(text, text.split(",").map(valueOfText));
    const values = unpackedPlanes.get(text);
    return (bin) => values[values.length > 1 ? bin : 0];
}

/* Each portion is {row, region, group, numbers}, with the numbers in the order of the names. */
function portionsOf(breakdown) {
    return breakdown.portions ??= breakdown.packed.split(";").filter(Boolean).map((text) => {
        const [row, id, group, ...numbers] = text.split(",").map(parseFloat);
        return {row, region: byId.get(id), group, numbers};
    });
}
