/* The roofline: each region's rate of arithmetic against its arithmetic per byte. */

const ROOFLINE_POINTS = 30;

function decades(numbers) {
    return [Math.floor(Math.log10(Math.min(...numbers)) - 0.2), Math.ceil(Math.log10(Math.max(...numbers)) + 0.2)];
}

/* Each label takes the nearest free place beside its point, and a line leads to it. */
function pointLabels(points, [left, top, right, bottom]) {
    const taken = points.map(({x, y, r}) => [x - r, y - r, x + r, y + r]);
    const isFree = (box) => box[0] >= left && box[2] <= right && box[1] >= top && box[3] <= bottom &&
        !taken.some((other) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3]);
    return points.map(({region, x, y}) => {
        const text = region.label.length > 30 ? region.label.slice(0, 29) + "…" : region.label, width = textWidth([text]) - 8;
        const boxes = sequence(25).flatMap((step) => [14, 48, 90].flatMap((gap) => [x + gap, x - gap - width].map((from) => {
            const middle = y + 15 * Math.ceil(step / 2) * (step % 2 ? 1 : -1);
            return [from, middle - 7, from + width, middle + 7];
        })));
        const box = boxes.find(isFree), edge = box && (box[0] > x ? box[0] : box[2]);
        return box && taken.push(box) && [draw("path", {class: "leader", d: `M${x} ${y}L${edge} ${box[1] + 7}`}),
                                          draw("text", {class: "point-name", x: edge + (box[0] > x ? 2 : -2), y: box[3] - 3, "text-anchor": box[0] > x ? "start" : "end"}, text)];
    });
}

function roofs(x, y, [from, to], lowest) {
    const {peakBandwidth, peakFlops} = data, ridge = clamp(peakFlops ? peakBandwidth ? peakFlops / peakBandwidth : 0 : Infinity, from, to);
    const line = (start, end, rate, text, anchor) => {
        const [x1, y1, x2, y2] = [x(start), y(rate(start)), x(end), y(rate(end))], angle = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI;
        return [draw("line", {class: "roof", x1, y1, x2, y2}),
                draw("text", {class: "roof-name", dx: anchor === "end" ? -4 : 12, dy: -6, "text-anchor": anchor, transform: `translate(${anchor === "end" ? [x2, y2] : [x1, y1]}) rotate(${angle})`}, text)];
    };
    return [peakBandwidth && line(Math.max(from, lowest / peakBandwidth), ridge, (intensity) => peakBandwidth * intensity, `memory: ${figure(peakBandwidth, "bytes/s")}`, "start"),
            peakFlops && line(ridge, to, () => peakFlops, `arithmetic: ${figure(peakFlops, "flop/s")}`, "end")].filter(Boolean).flat();
}

function rooflineCard() {
    const {peakBandwidth, peakFlops} = data, shareOf = (region) => shareQuantity && valueOfCell(region.cells[shareQuantity.position]).number || 0;
    const regions = data.regions.filter((region) => region.roofline && region.kind !== "mpi")
        .sort((a, b) => (b === chosen.region) - (a === chosen.region) || (b === root) - (a === root) || shareOf(b) - shareOf(a)).slice(0, ROOFLINE_POINTS);
    const lacking = data.tree.find(({label, absent}) => absent && ["FLOPS", "Arithmetic Intensity"].includes(label));
    if (!regions.length)
        return card("roofline", "Roofline", {}, missing("a roofline needs counts of floating-point operations and of memory traffic: " +
                                                        (lacking ? treeValue(lacking).note : "run with -a flops on a processor with hardware counters")));
    const across = decades([...regions.map(({roofline}) => roofline[0]), ...(peakBandwidth && peakFlops ? [peakFlops / peakBandwidth] : [])]);
    const up = decades([...regions.map(({roofline}) => roofline[1]), ...[peakFlops || peakBandwidth * 10 ** across[1]].filter(Boolean)]);
    const width = halfChartWidth(), [left, top, right, bottom] = [72, 10, width - 16, Math.min(400, width)];
    const x = (number) => left + (right - left) * (Math.log10(number) - across[0]) / (across[1] - across[0]);
    const y = (number) => bottom - (bottom - top) * (Math.log10(number) - up[0]) / (up[1] - up[0]);
    const powers = ([first, last]) => sequence(last - first + 1).map((at) => Number(`1e${first + at}`));
    const points = regions.map((region) => ({region, x: x(region.roofline[0]), y: y(region.roofline[1]), r: 4 + 8 * Math.sqrt(shareOf(region))}));
    return card("roofline", "Roofline", {follows: {region: null}}, chart(width, bottom + 40, {},
        powers(across).map((at) => [draw("path", {class: "rule", d: `M${x(at)} ${top}V${bottom}`}), draw("text", {x: x(at), y: bottom + 16, "text-anchor": "middle"}, figure(at, "calls"))]),
        powers(up).map((at) => [draw("path", {class: "rule", d: `M${left} ${y(at)}H${right}`}), draw("text", {x: left - 6, y: y(at) + 4, "text-anchor": "end"}, figure(at, "flop/s"))]),
        draw("text", {x: (left + right) / 2, y: bottom + 34, "text-anchor": "middle"}, "operations per byte of memory traffic"),
        roofs(x, y, across.map((power) => 10 ** power), 10 ** up[0]), pointLabels(points.slice(0, 10), [left, top, right, bottom]),
        points.map(({region, x, y, r}) => draw("a", {href: changed(regionChoice(region)), "data-tip": `${region.label}\n${figure(region.roofline[1], "flop/s")} at ${figure(region.roofline[0], "")} operations per byte`},
                                               draw("circle", {class: classes("point", region === chosen.region && "chosen"), cx: x, cy: y, r})))),
        hint("Each point is a region, sized by its share; the costliest are named. F/s is floating-point operations a second. Traffic from cache misses is a lower bound, so points may lie too far right.",
             !peakBandwidth && " For the memory roof, give --set peak_bandwidth.", !peakFlops && " For the flat roof, give --set peak_flops."));
}
