/* The findings, each with a link to its proof; and how a run ended that did not end well. */

const FIRST_FINDINGS = 3;

const byRank = (quantity) => ({view: "ranks", quantity, mark: "heat", text: "See it by rank and thread", isThere: () => quantityNamed(quantity)});
const inList = (view, list, text) => ({view, mark: list, text, isThere: (region) => data[list].rows && listRows(data[list], region).length});
const overTime = (mark) => ({view: "time", mark, text: "See it over time", isThere: () => !data.axis.missing});

const PROOFS = new Map(Object.entries({
    "CPU Starvation": byRank("queued_time"),
    "Oversubscription": byRank("queued_time"),
    "Slow Node": byRank("work_time"),
    "Thread Imbalance": byRank("work_time"),
    "Rank Imbalance": byRank("work_time"),
    "File I/O": {...inList("files", "files", "See the files"), isThere: () => data.files.count},
    "Thread Waiting": inList("mpi", "sites", "See the locks"),
    "MPI Waiting": inList("mpi", "sites", "See the call sites"),
    "Small Messages": inList("mpi", "sizes", "See the message sizes"),
    "Memory Growth": overTime("memory"),
    "Slowdown": overTime("lane"),
    "Serial Section": {view: "stacks", mark: "flame", text: "See the call stacks", isThere: () => !data.stacks.missing},
}));

/* Its address keeps none of the present choices, which might hide the proof. */
function proofLink(finding, region) {
    const before = chosen;
    chosen = {region, ranks: null, range: null};
    const usual = PROOFS.get(finding.name), isInTree = data.tree.some((line) => line.label === finding.name);
    const {view, quantity, mark, text} = usual?.isThere(region) ? usual
        : isInTree ? {view: "metrics", mark: finding.name, text: "See it in the metric tree"} : {view: "regions", mark: "row", text: "See the region"};
    chosen = before;
    return make("a", {class: "proof", href: addressOf({view, ...regionChoice(region), quantity, mark})}, text + " →");
}

function findingElement(finding) {
    const region = byId.get(finding.id);
    const stake = finding.stake > 0 ? [figure(finding.stake, "s"), make("small", {}, "at stake")] : finding.stake === 0 && make("small", {}, "at stake above");
    return make("div", {class: "finding"},
        stake ? explained(stake, finding.stake ? "The time that a full cure could win." : "An earlier finding already claims this time.", "stake") : make("span"),
        make("div", {}, make("h3", {}, explained(finding.name, finding.description), " in ", make("a", {href: addressOf({view: "regions", ...regionChoice(region), mark: "row"})}, region.label)),
             make("p", {}, finding.evidence), make("p", {class: "faint"}, finding.advice), make("p", {}, proofLink(finding, region))));
}

function findingsCard(findings = launch.findings) {
    const shown = isPrinting || state.findings ? findings : findings.slice(0, FIRST_FINDINGS);
    return card("findings", "Findings", {follows: {}}, shown.map(findingElement),
        !findings.length && make("p", {class: "absent"}, "None: nothing that was measured is past its threshold."),
        findings.length > FIRST_FINDINGS && button(state.findings ? "Show fewer" : `Show all ${findings.length}`, "findings", () => adjust({findings: state.findings ? null : "all"})));
}

function endingCard() {
    if (!launch.endings.length && !data.open.length)
        return null;
    const pathOf = (region) => region && region !== root ? [...pathOf(region.above), region.label] : [];
    /* A region that the page has no room for goes by the one around it. */
    const placeName = ({id, label}) => [...pathOf(byId.get(id)), ...(byId.get(id).label === label ? [] : [label])].join(" › ") || `${label}, outside every region`;
    const columns = [
        {label: "Where threads were at the end", tip: "The innermost region that a thread had entered and not left.", key: (place) => place.label,
         content: (place) => make("div", {class: "site"}, link(placeName(place), {view: "regions", ...regionChoice(byId.get(place.id)), mark: "row"}, {class: "name"}))},
        {label: "Threads", tip: "How many threads were there.", quantity: {unit: "calls"}, value: (place) => exactly(place.threads)},
        {label: "Ranks", tip: "The ranks that they belong to.", isText: true, key: (place) => place.ranks.count, content: (place) => ranksText(place.ranks, Infinity)},
    ];
    return card("ending", launch.partial ? "This result is partial" : "At the end", {}, make("ul", {}, launch.endings.map((text) => make("li", {}, sentence(text)))),
                data.open.length > 0 && sortedTable("open", columns, data.open));
}
