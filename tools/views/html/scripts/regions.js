/* The tree of regions, with a column for each measure and metric. */

const KIND_TIPS = {program: "The whole program.", user: "A region that the source marks.", omp: "An OpenMP parallel region.", mpi: "An MPI call.", function: "A function, timed at each call."};
const isBeside = "+ marks a region that ran beside the main thread, so its share is not part of the 100%.";
const isTooShort = "! marks a region so short that measuring disturbs it.";
const shareQuantity = quantityNamed("share");

const regionTip = (region) => [region.name, region.kind !== "omp" && region.source].filter(Boolean).join("\n");
const regionMarks = (region) => [make("span", {class: "kind", "data-tip": KIND_TIPS[region.kind]}, region.kind), region.tooShort && explained("!", isTooShort, "kind")];

/* A measure that only the program has, or that is zero everywhere, gets no column. */
function wholeRunColumns() {
    const isTelling = (quantity) => quantity.kind !== "measure" || ["time", "share", "calls"].includes(quantity.name) ||
        (quantity.name !== "work_time" && data.regions.slice(1).some((region) => valueOfCell(region.cells[quantity.position]).number));
    const order = (quantity) => (["share", "waiting", "time", "calls"].indexOf(quantity.name) + 1 || Infinity);
    return quantities.filter((quantity) => quantity.inGrid && isTelling(quantity) && data.regions.some((region) => valueOfCell(region.cells[quantity.position]).number >= 0 || quantity.kind !== "measure"))
        .sort((a, b) => order(a) - order(b) || 0).map((quantity) => quantityColumn(quantity, (region) => regionValue(region, quantity),
            quantity === shareQuantity ? {hasMeter: true, prefix: (region) => region.beside && explained("+", isBeside, "beside")} : {}));
}

function rangeColumns() {
    const length = edges[chosen.range[1] + 1] - edges[chosen.range[0]];
    const valueOf = (name, divisor) => (region) => {
        const numbers = region !== root && numbersOverTime(name, region);
        const doubt = numbers && isKeptBySome(region) && {marks: "?", note: "only some ranks kept this region over time"};
        return numbers ? {...exactly(sum(inRange(numbers)) / divisor), ...doubt} : region === root && name === "time" ? exactly(length / divisor)
            : {...exactly(NaN), note: "only each rank's costliest regions are recorded over time"};
    };
    const whose = chosen.ranks && axisFollowsRanks() ? "on average over the chosen ranks" : "on the rank that was slowest in it";
    return [{label: "Of the stretch", tip: "The part of the chosen stretch that was spent in the region, with everything that it calls.", quantity: {unit: "fraction"}, value: valueOf("time", length), hasMeter: true},
            {label: "Time", tip: `The time in the region during the chosen stretch, ${whose}.`, quantity: {unit: "s"}, value: valueOf("time", 1)},
            {label: "Calls", tip: "The entries that began in the chosen stretch, summed over ranks and threads.", quantity: {unit: "calls"}, value: valueOf("calls", 1)}];
}

/* The rows, as {region, depth, isOpen, hasMore}. Whatever lies within a match of the filter is a match. */
function visibleRegions(sorting) {
    const wanted = (state.filter ?? "").trim().toLowerCase(), rows = [];
    const isNamed = (region) => region !== root && `${region.label}\n${region.name}`.toLowerCase().includes(wanted);
    const leadsToMatch = (region) => region.children.some((child) => isNamed(child) || leadsToMatch(child));
    const isCostly = (region) => shareQuantity && (valueOfCell(region.cells[shareQuantity.position]).number > 0.02 || region.children.some(isCostly));
    const add = (region, depth, isInMatch) => {
        const children = region.children.filter((child) => !wanted || isInMatch || isNamed(child) || leadsToMatch(child));
        const usual = region === root || (region !== chosen.region && isWithin(chosen.region, region)) ||
            (state.open ? state.open === "all" : wanted ? leadsToMatch(region) : children.some(isCostly));
        const isOpen = isPrinting || isUnfolded("r" + region.id, usual);
        rows.push({region, depth, isOpen, hasMore: children.length > 0});
        for (const child of isOpen ? sorting.sorted(children) : [])
            add(child, depth + 1, isInMatch || isNamed(child));
    };
    add(root, 0, false);
    return rows;
}

const refold = (changes) => adjust({open: null, opened: null, closed: null, ...changes});

function regionsCard() {
    const places = new Map();
    const names = {label: "Region", tip: "A stretch of code that was timed. Choose one to see it in every view.", key: (region) => region.label, content: (region) => {
        const {depth, isOpen, hasMore} = places.get(region);
        return make("div", {class: "branch", style: `--depth: ${Math.min(depth, 12)}`},
            hasMore ? toggle("r" + region.id, isOpen, "Regions in " + region.label) : make("span", {class: "toggle"}),
            button(region.label, "region " + region.id, () => go(regionChoice(region)), {class: "plain name", "data-tip": regionTip(region)}), regionMarks(region));
    }};
    const columns = [names, ...(chosen.range ? rangeColumns() : wholeRunColumns())];
    const sorting = sortingOf("regions", columns, columns.find(({label}) => label === "Time"));
    visibleRegions(sorting).forEach((place) => places.set(place.region, place));
    const filter = make("input", {id: "filter", type: "search", placeholder: "Filter regions", "aria-label": "Filter regions", "data-focus": "filter", value: state.filter,
                                  oninput: (event) => event.isComposing || refold({filter: event.target.value})});
    const tools = [filter, button("Expand all", "expand", () => refold({open: "all"}), {id: "expand-all"}),
                   button("Collapse all", "collapse", () => refold({open: "none"}), {id: "collapse-all"})];
    return card("regions", "Regions", {follows: {region: null, ranks: !chosen.range || axisFollowsRanks(), range: true}, tools},
        table("regions", columns, [...places.keys()], sorting, (region) => region === chosen.region ? "chosen in-sight" : null),
        state.filter && !places.get(root).hasMore && missing(`no region's name has “${state.filter}”`),
        marksLegend(explained("! too short", isTooShort), explained("+ beside", isBeside)),
        chosen.range && hint("The other columns are only known for the whole run."),
        data.regionCount > data.regions.length && hint(`These are the costliest ${data.regions.length} of ${data.regionCount} regions; the CSV has all.`));
}

function costliestRegionsCard() {
    const columns = (chosen.range ? rangeColumns() : wholeRunColumns()).filter(({label}) => !["Of it, waiting", "Calls"].includes(label)).slice(0, 2);
    const names = {label: "Region", tip: "A stretch of code that was timed.", key: (region) => region.label,
                   content: (region) => make("div", {class: "branch"}, link(region.label, {view: "regions", ...regionChoice(region), mark: "row"}, {class: "name", "data-tip": regionTip(region)}), regionMarks(region))};
    const rows = data.regions.filter((region) => isWithin(region, chosen.region) && !(chosen.range && Number.isNaN(columns[0].value(region).number)));
    return card("costliest", "Costliest regions", {follows: {region: true, ranks: !chosen.range || axisFollowsRanks(), range: true}},
                sortedTable("costliest", [names, ...columns], sortingOf("", [names, ...columns]).sorted(rows).slice(0, 8)));
}
