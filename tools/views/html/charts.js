/* Elements, figures and the two charts. Text from the data only ever becomes text nodes. */

const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith("on"))
            element.addEventListener(name.slice(2), value);
        else if (value !== null && value !== "")
            element.setAttribute(name, value);
    }
    element.append(...children.filter((child) => child !== null));
    return element;
}

const make = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const draw = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const isShare = (unit) => ["fraction", "relative", "cycles/cycle"].includes(unit);
const threeDigits = (number) => Math.abs(number) >= 99.95 ? number.toFixed(0) : number.toPrecision(3);

function figure(number, unit) {
    if (number === null || Number.isNaN(number))
        return "n/a";
    if (isShare(unit))
        return (100 * number).toFixed(1) + "%";
    if (unit === "ns")
        return figure(number * 1e-9, "s");
    if (unit === "s") {
        const steps = [[36000, 3600, "h"], [1000, 60, "min"], [1, 1, "s"], [1e-3, 1e-3, "ms"], [1e-6, 1e-6, "µs"], [0, 1e-9, "ns"]];
        const [, length, name] = steps.find(([from]) => Math.abs(number) >= from);
        return number === 0 ? "0 s" : threeDigits(number / length) + " " + name;
    }
    const suffix = {"bytes": "B", "bytes/s": "B/s", "flop/s": "FLOP/s", "1/s": "/s", "J": "J", "W": "W"}[unit] || "";
    if (Math.abs(number) < (suffix ? 1e3 : 1e5))
        return ((Number.isInteger(number) ? number : threeDigits(number)) + " " + suffix).trim();
    const power = Math.min(6, Math.floor(Math.log10(Math.abs(number)) / 3));
    return threeDigits(number / 1000 ** power) + " " + "kMGTPE"[power - 1] + suffix;
}

function binLabel(noun, bin, size, total = Infinity) {
    const last = Math.min(total, (bin + 1) * size) - 1;
    return last > bin * size ? `${noun}s ${bin * size}–${last}` : `${noun} ${bin * size}`;
}

/* Ranks run across and threads down. The arrow keys move a cursor, like the mouse. */
function drawHeatMap(region, index) {
    const {rankBins, threadBins, ranksPerBin, threadsPerBin, planes, quantities} = data.heat;
    const {name, unit} = quantities[index];
    const values = planes[region.id][index].split(",").map((text) => text === "" ? NaN : Number(text));
    const known = values.filter((value) => !Number.isNaN(value));
    /* The scale spans at least a third of the largest value, so that noise does not look like a pattern. */
    const high = Math.max(...known), low = Math.min(high - Math.abs(high) / 3, ...known);
    const left = 58, width = 600 / rankBins, height = Math.max(8, Math.min(44, 220 / threadBins));
    const bottom = height * threadBins, gap = width > 8 ? 1.5 : -0.3;
    const svg = draw("svg", {viewBox: `0 0 ${left + 602} ${bottom + 36}`});
    const cursor = draw("rect", {class: "cursor", width, height, visibility: "hidden"});
    let at = Math.max(0, values.indexOf(high));
    const place = (cell) => ({x: left + Math.floor(cell / threadBins) * width, y: cell % threadBins * height + 1});
    const describe = (cell) => `${binLabel("rank", Math.floor(cell / threadBins), ranksPerBin)}, ` +
                               `${binLabel("thread", cell % threadBins, threadsPerBin)}: ${figure(values[cell], unit)}`;
    const pointAt = (cell) => {
        at = Math.max(0, Math.min(values.length - 1, cell));
        fill(cursor, {...place(at), visibility: "visible"}, []);
        find("#heat-reading").textContent = describe(at);
    };
    values.forEach((value, cell) => {
        const share = high > low ? 100 * (value - low) / (high - low) : 0;
        const style = Number.isNaN(value) ? "fill: transparent" : `fill: color-mix(in srgb, var(--hot) ${share.toFixed(0)}%, var(--cold))`;
        svg.append(draw("rect", {...place(cell), width: width - gap, height: height - 1.5, style, onmouseenter: () => pointAt(cell)}));
    });
    for (let bin = 0; bin < rankBins; bin += Math.ceil(rankBins / 8))
        svg.append(draw("text", {x: left + (bin + 0.5) * width, y: bottom + 15, "text-anchor": "middle"}, String(bin * ranksPerBin)));
    for (let bin = 0; bin < threadBins; bin += Math.ceil(threadBins / 8))
        svg.append(draw("text", {x: left - 6, y: (bin + 0.5) * height + 4, "text-anchor": "end"}, `thread ${bin * threadsPerBin}`));
    svg.append(draw("text", {x: left + 300, y: bottom + 31, "text-anchor": "middle"}, "rank"), cursor);
    const map = find("#heat-map");
    map.replaceChildren(svg);
    map.setAttribute("aria-label", `${name} of ${region.label} by rank and thread`);
    map.onkeydown = (event) => {
        const step = {ArrowLeft: -threadBins, ArrowRight: threadBins, ArrowUp: -1, ArrowDown: 1}[event.key];
        if (step) {
            event.preventDefault();
            pointAt(at + step);
        }
    };
    find("#heat-low").textContent = known.length ? figure(low, unit) : "";
    find("#heat-high").textContent = known.length ? figure(high, unit) : "";
    find("#heat-reading").textContent = !known.length ? "No thread has this value here." :
        `Largest: ${describe(at)}.` + (ranksPerBin * threadsPerBin > 1 ? " A cell of several threads has their longest time, and their summed counts." : "");
}

function drawRoofline(points, onChoose) {
    const {peakBandwidth, peakFlops} = data;
    const decades = (values) => [Math.floor(Math.log10(Math.min(...values)) - 0.2), Math.ceil(Math.log10(Math.max(...values)) + 0.2)];
    const roof = (intensity) => Math.min(peakBandwidth * intensity, peakFlops || Infinity);
    const across = decades(points.map((region) => region.roofline[0]));
    const up = decades(points.flatMap(({roofline}) => peakBandwidth ? [roofline[1], roof(roofline[0])] : [roofline[1]]));
    const x = (value) => 90 + 620 * (Math.log10(value) - across[0]) / (across[1] - across[0]);
    const y = (value) => 290 - 280 * (Math.log10(value) - up[0]) / (up[1] - up[0]);
    const svg = draw("svg", {viewBox: "0 0 740 330"}, draw("text", {x: 400, y: 325, "text-anchor": "middle"}, "operations per byte"),
                     draw("clipPath", {id: "plot"}, draw("rect", {x: 90, y: 10, width: 620, height: 280})));
    for (let power = across[0]; power <= across[1]; power++)
        svg.append(draw("line", {class: "rule", x1: x(10 ** power), x2: x(10 ** power), y1: 10, y2: 290}),
                   draw("text", {x: x(10 ** power), y: 306, "text-anchor": "middle"}, String(Number(`1e${power}`))));
    for (let power = up[0]; power <= up[1]; power++)
        svg.append(draw("line", {class: "rule", x1: 90, x2: 710, y1: y(10 ** power), y2: y(10 ** power)}),
                   draw("text", {x: 84, y: y(10 ** power) + 4, "text-anchor": "end"}, figure(10 ** power, "flop/s")));
    if (peakBandwidth) {
        const corners = [10 ** across[0], 10 ** across[1], ...(peakFlops ? [peakFlops / peakBandwidth] : [])].sort((a, b) => a - b);
        svg.append(draw("polyline", {class: "roof", "clip-path": "url(#plot)", points: corners.map((at) => `${x(at)},${y(roof(at))}`).join(" ")}));
    }
    for (const region of points) {
        const [intensity, rate] = region.roofline;
        svg.append(draw("circle", {class: "point", cx: x(intensity), cy: y(rate), r: 4 + 10 * Math.sqrt(region.share || 0),
                                   tabindex: 0, onclick: () => onChoose(region),
                                   "data-tip": `${region.label}\n${figure(rate, "flop/s")} at ${threeDigits(intensity)} per byte`}));
    }
    find("#roofline div").append(svg);
    find("#roofline .hint").textContent = "Each point is a region, sized by its own time. Traffic from cache misses is a lower bound, so points may lie too far right." +
        (peakBandwidth ? "" : " For the memory roof, give --set peak_bandwidth.") + (peakFlops ? "" : " For the flat roof, give --set peak_flops.");
    find("#roofline").hidden = false;
}
