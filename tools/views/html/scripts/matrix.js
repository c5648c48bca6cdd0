/* A grid of coloured cells, for the heat map and the peers. Cells of one shade are one path, so that
 * there may be tens of thousands. The arrow keys move a cursor, like the mouse. */

const SHADES = 32;
const shade = (level) => `color-mix(in oklab, var(--hot) ${Math.round(100 * level / (SHADES - 1))}%, var(--cold))`;

/* Some of the labels, so that each has `room` bins. */
const ticks = (labels, room) => labels.map((text, at) => ({text, at})).filter(({at}) => at % Math.max(1, Math.ceil(room)) === 0);
const textWidth = (texts) => 6.8 * largest(texts.map((text) => text.length)) + 12;

function matrixCells({columns, rows, valueAt, unit}, {left, top, width, height}, [low, high]) {
    const paths = new Map(), texts = [], gap = Math.min(width, height) > 8 ? 2 : 0;
    for (const column of sequence(columns.length)) {
        for (const row of sequence(rows.length)) {
            const value = valueAt(column, row), [x, y] = [left + column * width, top + row * height];
            if (Number.isNaN(value.number))
                continue;
            const level = high > low ? Math.round((SHADES - 1) * (value.number - low) / (high - low)) : 0;
            paths.set(level, `${paths.get(level) ?? ""}M${x.toFixed(2)} ${y.toFixed(2)}h${(width - gap).toFixed(2)}v${(height - gap).toFixed(2)}h${(gap - width).toFixed(2)}z`);
            if (width >= 58 && height >= 20)
                texts.push(draw("text", {class: level > SHADES * 0.55 ? "on-hot" : "on-cold", x: x + width / 2 - 1, y: y + height / 2 + 3, "text-anchor": "middle"}, valueText(value, unit)));
        }
    }
    return [...[...paths].map(([level, d]) => draw("path", {d, class: "cells", style: `fill: ${shade(level)}`})), ...texts];
}

/* `columns` and `rows` are labels; `bands` are {text, first, count} above the columns; `outlines` are
 * [column, row, columns, rows]. */
function matrix(options) {
    const {id, columns, rows, valueAt, describe, onChoose, unit, bands = [], outlines = [], across, down, isSquare} = options;
    const left = Math.min(110, textWidth(rows)) + (down ? 16 : 0), top = bands.length ? 22 : 2;
    const width = Math.min((Math.min(chartWidth(), isSquare ? 760 : Infinity) - left - 4) / columns.length, isSquare ? 76 : 220);
    const height = isSquare ? Math.min(width, 48) : clamp(260 / rows.length, 9, 48), bottom = top + height * rows.length;
    let [high, least, at] = [-Infinity, Infinity, null];
    for (const column of sequence(columns.length)) {
        for (const row of sequence(rows.length)) {
            const {number} = valueAt(column, row);
            [high, at] = number > high ? [number, [column, row]] : [high, at];
            least = number < least ? number : least;
        }
    }
    /* The scale spans at least a third of the largest value, so that noise does not look like a pattern. */
    const low = Math.min(high - Math.abs(high) / 3, least);
    const box = ([column, row, wide = 1, tall = 1]) => ({x: left + column * width - 1, y: top + row * height - 1, width: Math.max(3, wide * width), height: Math.max(3, tall * height)});
    const cursor = draw("rect", {class: "cursor", ...box(at)});
    const reading = make("p", {class: "reading", "aria-live": "polite"}, "Largest: " + describe(...at));
    const pointAt = (column, row) => {
        at = [clamp(column, 0, columns.length - 1), clamp(row, 0, rows.length - 1)];
        fill(cursor, box(at));
        reading.textContent = sentence(describe(...at));
    };
    const follow = (event) => {
        const [x, y] = pointerIn(svg, event);
        pointAt(Math.floor((x - left) / width), Math.floor((y - top) / height));
    };
    const onkeydown = (event) => {
        const step = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Enter: [0, 0]}[event.key];
        if (!step)
            return;
        event.preventDefault();
        pointAt(at[0] + step[0], at[1] + step[1]);
        if (event.key === "Enter")
            onChoose(...at);
    };
    const bandRoom = bands.length && textWidth(bands.map(({text}) => text)) / (width * columns.length / bands.length);
    const svg = chart(Math.ceil(left + width * columns.length + 4), Math.ceil(bottom + 36),
        {class: "matrix", tabindex: 0, role: "img", "aria-label": options.label, "data-focus": id, onkeydown, onmousemove: follow, onclick: (event) => { follow(event); onChoose(...at); }},
        draw("rect", {class: "ground", x: left, y: top, width: width * columns.length - 2, height: bottom - top - 2}),
        matrixCells(options, {left, top, width, height}, [low, high]),
        ticks(bands, bandRoom).map(({text: {text, first, count}}) => [
            draw("text", {x: left + first * width, y: 11}, text), draw("path", {class: "band", d: `M${left + first * width} 20v-4h${count * width - 2}v4`})]),
        ticks(columns, (textWidth(columns) + 8) / width).map(({text, at}) => draw("text", {x: left + (at + 0.5) * width, y: bottom + 13, "text-anchor": "middle"}, text)),
        ticks(rows, (isSquare && height < 18 ? 36 : 18) / height).map(({text, at}) => draw("text", {x: left - 6, y: top + (at + 0.5) * height + 3, "text-anchor": "end"}, text)),
        draw("text", {x: left + width * columns.length / 2, y: bottom + 30, "text-anchor": "middle"}, across),
        down && draw("text", {transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle"}, down),
        outlines.map((outline) => draw("rect", {class: "outline", ...box(outline)})), cursor);
    return [svg, make("div", {class: "under", style: `max-width: ${Math.max(520, svg.viewBox.baseVal.width)}px`}, reading, make("p", {class: "legend"}, figure(low, unit), make("span", {class: "ramp"}), figure(high, unit)))];
}

const groupLabels = () => groups.map((group) => groupsAreNodes ? group.node.short : group.short);
const chosenBins = () => chosen.ranks ? [[Math.min(...chosen.ranks.groups), chosen.ranks.groups.size]] : [];
