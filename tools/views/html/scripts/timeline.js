/* The run over time: lanes on one axis, across which a range can be dragged. */

const edges = data.axis.edges ?? [0], intervalCount = edges.length - 1;
const lengthOf = (at) => edges[at + 1] - edges[at];
const seriesNamed = (name, region = root) => data.axis.series?.find((series) => series.region === region.id && series.quantity.name === name);
const axisFollowsRanks = () => data.axis.breakdown?.hasRanks;
const inRange = (numbers) => chosen.range ? numbers.slice(chosen.range[0], chosen.range[1] + 1) : numbers;
const isKeptBySome = (region) => seriesNamed("time", region)?.partial && !launch.partial;
const regionsOnAxis = () => data.regions.filter((region) => region !== root && seriesNamed("time", region));

/* By interval, on the chosen ranks; null if that is not known. A region's time is then their mean. */
function numbersOverTime(name, region = root) {
    const series = seriesNamed(name, region), {breakdown} = data.axis;
    if (!series || !chosen.ranks || !breakdown.hasRanks)
        return series ? series.numbers ??= series.packed.split(",").map((text) => valueOfText(text).number) : null;
    const position = breakdown.names.indexOf(name), numbers = sequence(intervalCount).map(() => NaN);
    for (const {row, region: own, group, numbers: {[position]: number}} of portionsOf(breakdown))
        if (own === region && chosen.ranks.groups.has(group) && number >= 0)
            numbers[row] = name === "peak_memory" ? Math.max(numbers[row] || 0, number) : (numbers[row] || 0) + number / (name === "time" ? chosen.ranks.ranks.count : 1);
    return numbers.some((number) => number >= 0) ? numbers : null;
}

/* By part of the split, and last for what those that are unknown come to. */
function splitOverTime() {
    const parts = data.split.parts.map(({name}) => numbersOverTime(name)), all = numbersOverTime("thread_time");
    const rest = parts.includes(null) && all?.map((time, at) => Math.max(0, time - sum(parts.map((part) => part?.[at]))));
    return parts.some(Boolean) ? [...parts, rest || null] : null;
}

const partLabel = (part) => data.split.parts[part]?.label ?? "queued or asleep";
const perSecond = (numbers) => numbers?.map((number, at) => lengthOf(at) > 0 ? number / lengthOf(at) : NaN);
const lane = (label, unit, numbers, tip, more = {}) => largest(numbers ?? []) > 0 && {label, unit, tip, height: 34, layers: [{numbers, colour: "var(--lane)"}], ...more};

function splitLane(height) {
    const parts = splitOverTime(), totals = sequence(intervalCount).map((at) => sum((parts ?? []).map((part) => part?.[at])));
    return parts && {label: "The threads' time", unit: "fraction", height, tip: "The threads' time in each stretch of the run, split as in the overview.",
                     layers: parts.map((numbers, part) => numbers && {label: partLabel(part), colour: `var(--part${part})`, numbers: numbers.map((time, at) => time / totals[at])}).filter(Boolean)};
}

/* A call counts where it begins, so the time of one is taken over neighbouring intervals that have five. */
function timePerCall(region) {
    const [times, calls] = ["time", "calls"].map((name) => numbersOverTime(name, region));
    const threads = chosen.ranks && axisFollowsRanks() ? region.threads / region.ranks * chosen.ranks.ranks.count : region.threads;
    if (!times || !calls || !(sum(calls) >= 20 * threads))
        return null;
    return times.map((time, at) => {
        const around = (numbers, apart) => sum(numbers.slice(Math.max(0, at - apart), at + apart + 1));
        const apart = sequence(intervalCount).find((apart) => around(calls, apart) >= 5 * threads);
        return time > 0 ? around(times, apart) / (around(calls, apart) / threads) : NaN;
    });
}

function regionLanes(region) {
    const gaps = isKeptBySome(region) ? " Only some ranks kept this region over time." : "";
    return [lane(region.label, "fraction", perSecond(numbersOverTime("time", region)), "The part of each stretch that was spent in this region." + gaps, {region}),
            region === chosen.region && lane(`One call of ${region.label}`, "s", timePerCall(region), "How long one entry took, on average." + gaps, {region})];
}

const resourceLanes = () => [
    lane("Memory", "bytes", numbersOverTime("peak_memory"), "The most that any one rank held.", {mark: "memory"}),
    lane("Reading files", "bytes/s", perSecond(numbersOverTime("read_bytes")), "Bytes read each second, summed over ranks."),
    lane("Writing files", "bytes/s", perSecond(numbersOverTime("written_bytes")), "Bytes written each second, summed over ranks."),
];

const countedLanes = () => data.axis.series.filter(({quantity}) => quantity.kind !== "measure").map(({quantity, packed}) => {
    const values = packed.split(",").map(valueOfText), numbers = values.map(({number}) => number), seconds = {s: 1, ns: 1e-9}[quantity.unit];
    const addsUp = quantity.kind === "event" || quantity.unit === "events" || seconds;
    return lane(quantity.name + (addsUp ? ", each second" : "") + (chosen.ranks ? " (all ranks)" : ""), !addsUp ? quantity.unit : seconds ? "s" : "1/s",
                addsUp ? perSecond(numbers.map((number) => number * (seconds ?? 1))) : numbers, explain(quantity), {marks: values.map(({marks}) => marks)});
});

function drawLane(own, x, width) {
    const stacked = sequence(intervalCount).map(() => 0), most = largest(sequence(intervalCount).map((at) => sum(own.layers.map(({numbers}) => numbers[at]))));
    const top = own.unit === "fraction" ? Math.max(1, most) : most, y = (number) => (own.top + own.height * (1 - number / top)).toFixed(1);
    const paths = own.layers.map(({numbers, colour}) => draw("path", {class: "cells", style: `fill: ${colour}`, d: numbers.map((number, at) =>
        number > 0 ? `M${x(edges[at])} ${y(stacked[at])}H${x(edges[at + 1])}V${y(stacked[at] += number)}H${x(edges[at])}z` : "").join("")}));
    const room = Math.floor((width - 120) / 6.8), isChosen = own.region ? own.region === chosen.region : Boolean(own.mark) && own.mark === state.mark;
    const label = draw("text", {class: classes("lane-name", isChosen && "chosen", isChosen && state.mark && "in-sight"), x: 0, y: own.top - 5, tabindex: own.region ? null : 0, "data-tip": own.tip},
                       own.label.length > room ? own.label.slice(0, room - 1) + "…" : own.label);
    return [draw("rect", {class: "ground", y: own.top, width, height: own.height}), ...paths,
            own.region ? draw("a", {href: changed(regionChoice(own.region)), "data-tip": own.tip}, label) : label,
            own.layers.length === 1 && draw("text", {x: width, y: own.top - 5, "text-anchor": "end"}, "up to " + figure(most, own.unit))];
}

function timeTicks(x, width, y) {
    const [start, end] = [edges[0], edges.at(-1)], rough = (end - start) / Math.max(2, width / 80);
    const size = data.figures.scales.s.steps.find(({from}) => end >= from).size, power = size * 10 ** Math.floor(Math.log10(rough / size));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    return sequence(Math.floor(end / step) + 1 || 0).map((at) => at * step).filter((time) => time >= start && x(time) < width - 24).map((time) => [
        draw("path", {class: "band", d: `M${x(time)} ${y}v4`}), draw("text", {x: x(time), y: y + 16, "text-anchor": time ? "middle" : "start"}, figure(time, "s"))]);
}

let timeCursor = 0;

function timeChart(id, lanes) {
    const width = chartWidth(), x = (time) => Number((width * (time - edges[0]) / (edges.at(-1) - edges[0])).toFixed(1));
    const bottom = lanes.reduce((above, own) => (own.top = above + (lanes[1] === own && lanes.length > 4 ? 44 : 22)) + own.height, -4);
    const span = (first, last) => ({x: x(edges[first]), width: x(edges[last + 1]) - x(edges[first]), visibility: "visible"});
    const band = draw("rect", {class: "range", y: 16, height: bottom - 16, ...(chosen.range ? span(...chosen.range) : {visibility: "hidden"})});
    const cursor = draw("rect", {class: "moment", y: 16, height: bottom - 16, visibility: "hidden"});
    const ordered = (a, b) => [Math.min(a, b), Math.max(a, b)];
    const rangeChoice = ([first, last]) => ({time: `${Math.floor(1e3 * edges[first]) / 1e3}-${Math.ceil(1e3 * edges[last + 1]) / 1e3}`});
    const reading = (shown) => [rangeText([timeCursor, timeCursor]), ...shown.flatMap((own) => own.layers.filter(({label, numbers}) => !label || numbers[timeCursor] > 0.005)
        .map(({label, numbers}) => `${label ?? own.label}: ${valueText({number: numbers[timeCursor], marks: own.marks?.[timeCursor] ?? ""}, own.unit)}`))].join("\n");
    let anchor = null;
    const onpointermove = (event) => {
        const [across, down] = pointerIn(svg, event), under = lanes.find((own) => down >= own.top && down <= own.top + own.height);
        timeCursor = clamp(edges.findLastIndex((edge) => x(edge) <= across), 0, intervalCount - 1);
        fill(cursor, span(timeCursor, timeCursor));
        if (anchor !== null)
            fill(band, span(...ordered(anchor, timeCursor)));
        if (under)
            showTip(reading([under]), besidePointer(event));
    };
    const onpointerdown = (event) => {
        if (event.button || event.target.closest("a"))
            return;
        onpointermove(event);
        anchor = timeCursor;
        svg.setPointerCapture(event.pointerId);
    };
    const onpointerup = () => anchor === null || go(anchor === timeCursor ? {time: null} : rangeChoice(ordered(anchor, timeCursor)));
    const onkeydown = (event) => {
        const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
        if (!step)
            return;
        event.preventDefault();
        const fixedEnd = chosen.range?.includes(timeCursor) ? chosen.range[Number(chosen.range[0] === timeCursor)] : timeCursor;
        timeCursor = clamp(timeCursor + step, 0, intervalCount - 1);
        if (event.shiftKey)
            return adjust(rangeChoice(ordered(fixedEnd, timeCursor)));
        fill(cursor, span(timeCursor, timeCursor));
        showTip(reading(lanes.slice(0, 8)), cursor.getBoundingClientRect());
    };
    const svg = chart(width, bottom + 22, {class: "timeline", tabindex: 0, "data-focus": id, "aria-label": "The run over time", onpointermove, onpointerdown, onpointerup, onkeydown,
                                           onpointercancel: () => adjust({}), onpointerleave: () => fill(cursor, {visibility: "hidden"})},
        lanes.map((own) => drawLane(own, x, width)), timeTicks(x, width, bottom), lanes.length > 4 && timeTicks(x, width, lanes[0].top + lanes[0].height), cursor, band);
    return svg;
}

function timeCard(id, lanesOf) {
    const lanes = data.axis.missing ? [] : lanesOf().filter(Boolean);
    if (!lanes.length || !(edges.at(-1) > edges[0]))
        return card(id, "Over time", {}, missing(data.axis.missing ?? "nothing was recorded over time here"));
    const key = lanes[0].layers.filter(({label, numbers}) => label && largest(numbers) > 0.005)
        .map(({label, colour}) => make("span", {class: "key"}, make("span", {class: "swatch", style: `background: ${colour}`}), label));
    const isOffAxis = chosen.region !== root && !seriesNamed("time", chosen.region);
    return card(id, "Over time", {follows: {region: null, ranks: axisFollowsRanks(), range: null}, tools: key}, timeChart(id, lanes),
                hint("Drag across the chart, or use Shift and the arrow keys, to choose a stretch of the run.",
                     isOffAxis && ` Only each rank's costliest regions are recorded over time, and ${chosen.region.label} is not among them.`));
}

const chosenLanes = () => chosen.region === root ? [] : regionLanes(chosen.region);
const briefTimeCard = () => timeCard("course", () => [splitLane(84), ...chosenLanes(), resourceLanes()[0]]);
const fullTimeCard = () => timeCard("timeline", () => [splitLane(120), ...resourceLanes(), ...regionsOnAxis().flatMap(regionLanes), ...countedLanes()]);
