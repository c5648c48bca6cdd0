/* Call stacks: the flame graph, and the functions that have the time. */

const FRAME_HEIGHT = 21;
const SPECIAL_FRAMES = new Map(Object.entries({
    "in MPI": "Everything within an MPI call.", "waiting in OpenMP": "Spinning in the OpenMP runtime.",
    "scheduling in OpenMP": "Making tasks and handing out iterations.", "[truncated]": "Stacks whose outer callers are not known.",
    "[not sampled]": "Time that the kernel counted, but that no sample stands for.", "[kernel]": "Time in the kernel with no known caller.",
    "[inst]": "Measuring.", "[others]": "Callees too small to be kept apart.", "[generated code]": "Code that belongs to no file.",
}));

/* Callers come before their callees. Times are in nanoseconds. */
function chosenFrames() {
    const sums = sumsOf(data.stacks.breakdown);
    const frames = data.stacks.frames.map(([caller, own], id) => {
        const [self = 0, variance = 0] = sums.get(id) ?? [];
        return {id, caller, code: data.stacks.functions[own], self, total: self, selfVariance: variance, variance, callees: []};
    });
    for (const frame of frames.slice(1).reverse()) {
        const above = frame.above = frames[frame.caller];
        above.total += frame.total;
        above.variance += frame.variance;
        above.callees.push(frame);
    }
    return frames;
}

/* A recursive call counts once in a function's total. */
function functionsIn(frames) {
    const functions = new Map();
    for (const frame of frames.slice(1).filter(({total}) => total > 0)) {
        const own = functions.get(frame.code) ?? {code: frame.code, self: 0, total: 0, selfVariance: 0, variance: 0, callers: new Map()};
        functions.set(frame.code, own);
        own.self += frame.self;
        own.selfVariance += frame.selfVariance;
        if (!callsItself(frame)) {
            own.total += frame.total;
            own.variance += frame.variance;
            own.callers.set(frame.above.code, (own.callers.get(frame.above.code) ?? 0) + frame.total);
        }
    }
    return [...functions.values()];
}

function callsItself(frame) {
    let above = frame.above;
    while (above && above.code !== frame.code)
        above = above.above;
    return Boolean(above);
}

function frameColour({label}) {
    const part = /^MPI_|^in MPI$/.test(label) ? 2 : /in OpenMP$/.test(label) ? 3 : label === "[kernel]" ? 1 : label.startsWith("[") ? 6 : 0;
    const hash = [...label].reduce((mixed, letter) => (31 * mixed + letter.codePointAt(0)) % 9973, 0);
    return `color-mix(in srgb, var(--part${part}) ${part ? 55 : 26 + hash % 26}%, var(--card))`;
}

const sampled = (number, variance, whole = 1) => ({number: number / whole, marks: "~", error: Math.sqrt(variance) / whole});
const codeTip = (code) => SPECIAL_FRAMES.get(code.name) ?? code.name;

function flameGraph(frames) {
    const zoomed = frames[state.frame]?.total > 0 ? frames[state.frame] : frames[0], boxes = [], width = chartWidth();
    let rows = 0;
    const box = (frame, depth, start, share) => {
        rows = Math.max(rows, depth + 1);
        const tip = `${codeTip(frame.code) || frame.code.label}\n~${figure(frame.total, "ns")} on a CPU, ${percent(frame.total / frames[0].total)} of all; ~${figure(frame.self, "ns")} in its own code.\n${errorText(Math.sqrt(frame.variance), frame.total)}`;
        boxes.push(button(share * width > 24 ? frame.code.label : "", "frame " + frame.id, () => go({frame: frame.id || null}), {
            class: classes("frame", frame.code.label === state.function && "chosen"), "data-tip": tip, "aria-label": frame.code.label, tabindex: share > 0.02 ? 0 : -1,
            style: `left: ${100 * start}%; width: ${100 * share}%; top: ${depth * FRAME_HEIGHT}px; background: ${frameColour(frame.code)}`}));
    };
    const add = (frame, depth, start) => {
        box(frame, depth, start, frame.total / zoomed.total);
        for (const callee of frame.callees.filter(({total}) => total / zoomed.total * width >= 1.5).sort((a, b) => b.total - a.total)) {
            add(callee, depth + 1, start);
            start += callee.total / zoomed.total;
        }
    };
    const callers = [];
    for (let above = zoomed.above; above; above = above.above)
        callers.unshift(above);
    callers.forEach((caller, depth) => box(caller, depth, 0, 1));
    add(zoomed, callers.length, 0);
    return make("div", {class: "flame", style: `height: ${rows * FRAME_HEIGHT}px`}, boxes);
}

function functionColumns(whole) {
    const hasSource = (code) => data.source.lines?.some(([own, file]) => file >= 0 && data.source.functions[own].label === code.label);
    const mainCaller = (own) => [...own.callers].sort(([, a], [, b]) => b - a)[0];
    return [
        {label: "Function", tip: "Choose one to find it in the flame graph.", key: ({code}) => code.label, content: ({code}) => make("div", {class: "branch"},
            link(code.label, {view: "stacks", function: code.label, frame: null, mark: "flame"}, {class: "name", "data-tip": codeTip(code)}),
            hasSource(code) && link("source", {view: "source", function: code.label, mark: "line"}, {class: "kind"}))},
        {label: "Own share", tip: "The part of the CPU time that was spent in the function's own code, and in the C library and kernel on its behalf.",
         quantity: {unit: "fraction"}, value: (own) => sampled(own.self, own.selfVariance, whole), hasMeter: true},
        {label: "Own time", tip: "CPU time in the function's own code, summed over ranks and threads.", quantity: {unit: "ns"}, value: (own) => sampled(own.self, own.selfVariance)},
        {label: "With callees", tip: "CPU time in the function and everything that it calls.", quantity: {unit: "ns"}, value: (own) => sampled(own.total, own.variance)},
        {label: "Mostly called from", tip: "The caller that accounts for most of its time, and for how much.", isText: true, key: (own) => mainCaller(own)[0].label,
         content: (own) => `${mainCaller(own)[0].label} (${percent(mainCaller(own)[1] / own.total)})`},
    ];
}

function stackCard(id, title, content, tools) {
    const frames = data.stacks.missing ? [] : chosenFrames();
    return card(id, title, {follows: !data.stacks.missing && {region: true, ranks: data.stacks.breakdown.hasRanks}, tools},
                frames[0]?.total > 0 ? content(frames) : missing(data.stacks.missing ?? "no call stack was sampled here; a thread is sampled once in about 4 ms on a CPU"));
}

const costliestFunctions = (frames, most) => functionsIn(frames).sort((a, b) => b.self - a.self).slice(0, most);
const hottestFunctionsCard = () => stackCard("hottest", "Hottest functions", (frames) =>
    sortedTable("hottest", functionColumns(frames[0].total).slice(0, 3), costliestFunctions(frames, 8).filter(({self}) => self > 0)));

const stackCards = () => [
    stackCard("flame", "Flame graph", (frames) => [flameGraph(frames),
        hint("Each box is a function, below its caller, and as wide as its time on a CPU. Click one to zoom in. "), data.stacks.remarks.map((text) => hint(text))],
        state.frame && button("Zoom out", "zoom", () => go({frame: null}))),
    !data.stacks.missing && stackCard("functions", "Functions", (frames) =>
        sortedTable("functions", functionColumns(frames[0].total), functionsIn(frames), null, ({code}) => code.label === state.function && "chosen")),
];
