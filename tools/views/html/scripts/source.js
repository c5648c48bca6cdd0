/* Sampled functions, and their source text with each line's share beside it. */

/* Fewer samples make for a relatively larger error, as Poisson's law has it. */
function chosenLines() {
    const {lines, breakdown} = data.source, isWhole = chosen.region === root && !chosen.ranks;
    const all = new Map(), own = isWhole ? null : sumsOf(breakdown);
    for (const {row, numbers} of isWhole ? [] : portionsOf(breakdown))
        all.set(row, (all.get(row) ?? 0) + sum(numbers));
    return lines.map(([code, file, number, events, error], row) => {
        const part = isWhole ? 1 : sum(own.get(row) ?? []) / all.get(row) || 0;
        return {code: data.source.functions[code], file: data.source.files[file], number, events: events * part, variance: error * error * part};
    }).filter(({events}) => events > 0);
}

function groupedBy(lines, key) {
    const grouped = new Map();
    for (const line of lines.filter((line) => line[key]))
        grouped.set(line[key], [...grouped.get(line[key]) ?? [], line]);
    return [...grouped].map(([item, own]) => ({item, lines: own, events: sum(own.map(({events}) => events)), variance: sum(own.map(({variance}) => variance))}))
        .sort((a, b) => b.events - a.events);
}

function fileListing({item: file, lines, events}, whole, hottest, code) {
    const byNumber = new Map(lines.map((line) => [line.number, line])), texts = code.hot ? file.texts : {};
    const isNear = (number) => lines.some((line) => Math.abs(line.number - number) <= 3);
    const numbers = [...new Set([...byNumber.keys(), ...Object.keys(texts).map(Number).filter(isNear)])].sort((a, b) => a - b);
    const rows = numbers.map((number, at) => {
        const line = byNumber.get(number), heat = line ? line.events / hottest.events : 0;
        return make("tr", {class: classes(at && number > numbers[at - 1] + 1 && "after-gap", line === hottest && "hottest in-sight"), style: `--heat: ${Math.round(34 * heat)}%`},
                    make("td", {class: "number", tabindex: line === hottest ? 0 : -1}, String(number)),
                    line ? [valueElement("td", sampled(line.events, line.variance, whole), {unit: "fraction"}), valueElement("td", sampled(line.events, line.variance), data.source.event)]
                        : [make("td", {tabindex: -1}), make("td", {tabindex: -1})],
                    make("td", {class: "code", tabindex: -1}, texts[number]));
    });
    const headings = [["Line", "Its number in the file."], ["Share", "The line's part of all that was sampled."], ["Amount", `How much of ${data.source.event.name} its samples stand for.`]];
    return [make("h3", {}, file.path, make("span", {class: "kind"}, percent(events / whole))), file.note && hint(file.note),
            make("table", {class: "listing", onkeydown: walkCells},
                 make("thead", {}, make("tr", {}, headings.map(([text, tip]) => make("th", {scope: "col"}, explained(text, tip, "plain"))), make("th"))), make("tbody", {}, rows))];
}

function listingCard({item: code, lines}, whole, follows) {
    const files = groupedBy(lines, "file"), placed = lines.filter(({file}) => file), hottest = placed.find(({events}) => events === largest(placed.map((line) => line.events)));
    const unplaced = sum(lines.filter(({file}) => !file).map(({events}) => events));
    return card("listing", code.label, {follows},
        !files.length ? missing(SPECIAL_FRAMES.get(code.name) ?? "this function has no line information; compile it with -g") : [
            !data.source.hasText ? hint("The source text was left out with --no-source.") : !code.hot && hint("Source text is embedded only for functions with at least 1% of the samples."),
            make("div", {class: "scroll", "data-scroll": "listing " + code.name}, files.map((file) => fileListing(file, whole, hottest, code))),
            unplaced > 0 && hint(`Another ${percent(unplaced / whole)} is on lines that are not known or not listed.`)]);
}

function sourceCards() {
    if (data.source.missing)
        return card("source", "Source", {}, missing("hot lines need samples of lines: " + data.source.missing), !data.stacks.missing && hint("The ", link("call stacks", {view: "stacks"}), " show the hot functions."));
    const lines = chosenLines(), functions = groupedBy(lines, "code"), whole = sum(lines.map(({events}) => events));
    const follows = {region: true, ranks: data.source.breakdown.hasRanks}, title = "Functions by " + data.source.event.name;
    if (!functions.length)
        return card("source", title, {follows}, missing("no sample fell here"));
    const shown = functions.find(({item}) => item.label === state.function) ?? functions.find((own) => own.lines.some(({file}) => file)) ?? functions[0];
    const columns = [
        {label: "Function", tip: "Choose one to see its lines. What was inlined counts in the function that it went into.", key: ({item}) => item.label,
         content: ({item}) => link(item.label, {function: item.label}, {class: "name", "data-tip": codeTip(item), "data-focus": "function " + item.label})},
        {label: "Share", tip: "The function's part of all that was sampled, without its callees.", quantity: {unit: "fraction"}, value: (own) => sampled(own.events, own.variance, whole), hasMeter: true},
    ];
    return make("div", {class: "pair sidebar"},
        card("source", title, {follows}, sortedTable("sampled", columns, functions, null, (own) => own === shown && "chosen"), data.source.remarks.map((text) => hint(text))),
        (isPrinting ? functions.filter((own) => own === shown || own.item.hot) : [shown]).map((own) => listingCard(own, whole, follows)));
}
