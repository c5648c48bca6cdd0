/* The views, the bar that chooses among them, and drawing the page anew when the address changes. */

const pair = (...cards) => make("div", {class: "pair"}, cards);
const column = (...cards) => make("div", {class: "stack"}, cards);

function overviewCards() {
    const [lead, hot] = leadsWithTree ? [pair(metricsCard(true), column(splitCard(), findingsCard())), pair(hottestFunctionsCard(), costliestRegionsCard())]
        : launch.findings.length > 1 ? [pair(findingsCard(), column(splitCard(), hottestFunctionsCard())), costliestRegionsCard()]
        : [pair(findingsCard(), splitCard()), pair(hottestFunctionsCard(), costliestRegionsCard())];
    return [endingCard(), lead, !isPrinting && briefTimeCard(), hot, notesCard()];
}

const VIEWS = [
    {name: "overview", label: "Overview", cards: overviewCards},
    {name: "regions", label: "Regions", cards: () => [regionsCard(), !isPrinting && briefTimeCard()]},
    {name: "time", label: "Over time", cards: fullTimeCard},
    {name: "stacks", label: "Call stacks", cards: stackCards},
    {name: "source", label: "Source", cards: sourceCards},
    {name: "ranks", label: "Ranks", cards: rankCards},
    {name: "mpi", label: "MPI", cards: () => [sitesCard(), sizesCard(), peersCard()]},
    {name: "files", label: "Files", cards: filesCard},
    {name: "metrics", label: "Metrics", cards: () => pair(metricsCard(), column(rooflineCard(), eventsCard()))},
    {name: "about", label: "About", cards: aboutCard},
];
const currentView = () => VIEWS.find(({name}) => name === state.view) ?? VIEWS[0];

function regionOptions(region, depth) {
    return [[region.id, region === root ? "All regions" : "\u2002".repeat(Math.min(depth, 12)) + region.label], ...region.children.flatMap((child) => regionOptions(child, depth + 1))];
}

function drawBar() {
    const members = [...(nodes.length > 1 ? nodes : []), ...(groupsAreNodes ? [] : groups)];
    const options = (label, own) => own.some((member) => members.includes(member)) ? [{label, options: own.map((member) => [members.indexOf(member), member.label])}] : [];
    const mark = (element, isChosen) => fill(element, {class: isChosen ? "active" : null});
    find("nav").replaceChildren(...VIEWS.map((view) => link(view.label, {view: view.name}, {"aria-current": view === currentView() ? "page" : null, "data-focus": "view " + view.name})));
    find("#choices").replaceChildren(...[
        mark(menu("region-choice", "Region", regionOptions(root, -1), chosen.region.id, (id) => go(regionChoice(byId.get(Number(id))))), chosen.region !== root),
        launch.ranks > 1 && mark(menu("ranks-choice", "Rank or node", [[-1, "All ranks"], ...options("Nodes", nodes), ...options("Ranks", groups)], members.indexOf(chosen.ranks),
                                      (at) => go(ranksChoice(members[at]))), chosen.ranks),
        chosen.range && button(rangeText(chosen.range) + " ×", "range", () => go({time: null}), {id: "range-choice", class: "active", "data-tip": "Back to the whole run."}),
        (chosen.region !== root || chosen.ranks) && button("Clear", "clear", () => go({region: null, rank: null, node: null, time: null}), {id: "clear"}),
    ].filter(Boolean));
}

/* Drawing replaces every element, so the keyboard's place and the tables' scrolling are carried over. */
function render() {
    const {dataset: {focus}, selectionStart, selectionEnd} = document.activeElement, [left, top] = [scrollX, scrollY];
    const keyed = (name) => [...document.querySelectorAll(`[data-${name}]`)].map((element) => [element.dataset[name], element]);
    const scrolled = new Map(keyed("scroll").map(([key, element]) => [key, [element.scrollLeft, element.scrollTop]]));
    const before = chosen.region;
    readAddress();
    document.title = `${launch.program}: ${currentView().label} – inst report`;
    drawBar();
    find("main").replaceChildren(...(isPrinting ? VIEWS : [currentView()]).flatMap((view) => view.cards()).filter(Boolean));
    for (const [key, element] of keyed("scroll")) {
        if (scrolled.has(key))
            element.scrollTo(...scrolled.get(key));
        if (!scrolled.has(key) || chosen.region !== before)
            centre(element);
    }
    scrollTo(left, top);
    const focused = new Map(keyed("focus")).get(focus);
    focused?.focus({preventScroll: true});
    focused?.setSelectionRange?.(selectionStart, selectionEnd);
    showTip("");
}

function centre(scroller) {
    const row = scroller.querySelector(".in-sight"), top = row && row.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    if (row && (top < 60 || top > scroller.clientHeight - 40))
        scroller.scrollTo(0, scroller.scrollTop + top - scroller.clientHeight / 2);
}

/* Brings what a link leads to into sight. */
function reveal() {
    const target = state.mark && (find("main .in-sight") ?? find("main .marked"));
    if (!target)
        return;
    document.querySelectorAll("[data-scroll]").forEach(centre);
    const {top, bottom} = target.getBoundingClientRect();
    if (top < find("#bar").getBoundingClientRect().bottom || bottom > innerHeight)
        target.scrollIntoView({block: target.matches("section") ? "start" : "center", inline: "start"});
}

document.addEventListener("visit", ({detail: {reveals}}) => {
    const before = currentView();
    render();
    if (currentView() !== before)
        scrollTo(0, Math.min(scrollY, find("header").offsetHeight));
    if (reveals)
        reveal();
});
document.addEventListener("click", (event) => {
    const address = event.target.closest("a")?.getAttribute("href");
    if (address && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
        event.preventDefault();
        visit(address, {reveals: true});
    }
});

function show() {
    render();
    reveal();
}

function setPrinting(printing) {
    isPrinting = printing;
    render();
}

let drawnWidth = innerWidth;
addEventListener("popstate", show);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
addEventListener("resize", () => {
    if (drawnWidth !== innerWidth)
        render();
    drawnWidth = innerWidth;
});
drawHeader();
show();
