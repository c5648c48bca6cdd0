/* What is shown. The address holds all of it, so that links, reloading and Back work. */

let state = {};
/* Follows from the state: {region, ranks, range}. The last two are null for all. */
let chosen = {};
let isPrinting = false;

function addressOf(wanted) {
    return "#" + new URLSearchParams(Object.entries(wanted).filter(([, value]) => value !== null && value !== undefined && value !== ""));
}

/* The intervals whose middles lie within "FROM-TO" seconds, as [first, last]. */
function rangeOf(text) {
    const [from, to] = (text ?? "").split("-").map(parseFloat), edges = data.axis.edges ?? [0];
    const inside = sequence(edges.length - 1).filter((at) => from <= (edges[at] + edges[at + 1]) / 2 && (edges[at] + edges[at + 1]) / 2 <= to);
    return inside.length ? [inside[0], inside.at(-1)] : null;
}

function readAddress() {
    state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    const rank = parseInt(state.rank), group = groups.find(({ranks}) => ranks.ranges.some(([first, last]) => first <= rank && rank <= last));
    chosen = {region: byId.get(Number(state.region)) ?? root, range: rangeOf(state.time),
              ranks: group ? groupChoice(group.bin) : nodes.find((node) => nodes.length > 1 && node.address.node === state.node) ?? null};
}

/* A mark lasts for one step, and nothing may hide the row that it is on. */
const changed = (changes) => addressOf({...state, mark: null, ...(changes.mark === "row" && {filter: null, closed: null}), ...changes});

function visit(address, {replaces = false, reveals = false} = {}) {
    if (address !== (location.hash || "#"))
        history[replaces ? "replaceState" : "pushState"](null, "", address);
    document.dispatchEvent(new CustomEvent("visit", {detail: {reveals}}));
}

const go = (changes) => visit(changed(changes));
/* For sorting, typing and unfolding, which Back should not have to undo one by one. */
const adjust = (changes) => visit(changed(changes), {replaces: true});
const link = (text, changes, more = {}) => make("a", {href: changed(changes), ...more}, text);

const listIn = (name) => (state[name] ?? "").split(".").filter(Boolean);

/* Whether a branch of a tree is open: as the reader left it, or else as `usual`. */
const isUnfolded = (branch, usual) => listIn("opened").includes(branch) || (usual && !listIn("closed").includes(branch));

function toggle(branch, isOpen, label) {
    const others = (name) => listIn(name).filter((other) => other !== branch), [from, to] = isOpen ? ["opened", "closed"] : ["closed", "opened"];
    return button("", "branch " + branch, () => adjust({[from]: others(from).join("."), [to]: [...others(to), branch].join(".")}),
                  {class: "plain toggle", "aria-expanded": String(isOpen), "aria-label": label});
}

const regionChoice = (region) => ({region: region === root ? null : region.id});
const ranksChoice = (ranks) => ranks?.address ?? {rank: null, node: null};
const toggleRanks = (ranks) => go(ranksChoice(ranks === chosen.ranks ? null : ranks));
const rangeText = ([first, last]) => `${figure(data.axis.edges[first], "s")} to ${figure(data.axis.edges[last + 1], "s")}`;

const isOfChosenRanks = (breakdown, portion) => !chosen.ranks || !breakdown.hasRanks || chosen.ranks.groups.has(portion.group);

/* By row, the sums of a breakdown's numbers in a region, on the chosen ranks. */
function sumsOf(breakdown, region = chosen.region) {
    const sums = new Map();
    for (const portion of portionsOf(breakdown)) {
        if (!isOfChosenRanks(breakdown, portion) || !isWithin(portion.region, region))
            continue;
        const own = sums.get(portion.row) ?? [];
        portion.numbers.forEach((number, at) => Number.isNaN(number) || (own[at] = (own[at] ?? 0) + number));
        sums.set(portion.row, own);
    }
    return sums;
}

/* A section of a view. For each choice, `follows` has true if the section shows only what is chosen,
 * or null if it marks that among the rest. Otherwise a label says that it shows everything. */
function card(id, title, {follows, tools = []}, ...content) {
    const scopes = !follows ? [] : [
        [chosen.region !== root, follows.region, () => chosen.region.label, "all regions", "This is only known for the program as a whole."],
        [chosen.ranks, follows.ranks, () => chosen.ranks.label, "all ranks", "The page holds this only for all ranks together."],
        [chosen.range, follows.range, () => rangeText(chosen.range), "whole run", "This is only known for the whole run."],
    ].filter(([isChosen, does]) => isChosen && does !== null)
        .map(([, does, name, all, why]) => does ? make("span", {class: "scope"}, name()) : explained(all, why, "scope ignored"));
    return make("section", {id, class: state.mark === id ? "marked" : null},
                make("div", {class: "head"}, make("h2", {}, title), scopes, make("div", {class: "tools"}, tools)), ...content);
}

/* The room for a chart within a card. */
const chartWidth = () => isPrinting ? 660 : Math.max(240, find("main").clientWidth - (innerWidth < 640 ? 26 : 38));
const halfChartWidth = () => isPrinting || innerWidth <= 980 ? chartWidth() : (chartWidth() - 54) / 2;
