/* Tables that sort, keep their names and headings in sight, and can be walked with the arrow keys.
 *
 * A column is {label, tip} with a `value` of a row and its `quantity`, or with a `key` to sort by and
 * a `content`. The first names the row. */

const PRINTED_COLUMNS = 5;

const keyOf = (column, row) => column.value ? column.value(row).number : column.key(row);
const quantityColumn = (quantity, value, more = {}) => ({label: labelOf(quantity), tip: explain(quantity), quantity, value, ...more});

/* The address has a column's label, after a + if it rises. */
function sortingOf(id, columns, usual) {
    const text = state["sort-" + id] ?? "", column = columns.find(({label}) => label === text.replace(/^\+/, ""));
    const sorting = {column: column ?? usual ?? columns[1] ?? columns[0], rises: Boolean(column) && text.startsWith("+")};
    sorting.sorted = (rows) => rows.map((row) => [keyOf(sorting.column, row), row]).sort(([a], [b]) =>
        Number.isNaN(a) || Number.isNaN(b) ? Number.isNaN(a) - Number.isNaN(b)
            : (sorting.rises ? 1 : -1) * (typeof a === "string" ? a.localeCompare(b) : a - b)).map(([, row]) => row);
    return sorting;
}

function heading(id, column, sorting, isFirst) {
    const isSorted = column === sorting.column, rises = isSorted ? !sorting.rises : isFirst;
    return make("th", {scope: "col", class: column.isText ? "text" : null, "aria-sort": !isSorted ? null : sorting.rises ? "ascending" : "descending"},
                button(column.label, `sort ${id} ${column.label}`, () => adjust({["sort-" + id]: (rises ? "+" : "") + column.label}), {class: "plain", "data-tip": column.tip}));
}

function walkCells(event) {
    const [across, down] = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key] ?? [];
    const cell = event.target.closest("td, th");
    const next = across === undefined ? null : event.currentTarget.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + across];
    if (next) {
        event.preventDefault();
        (next.querySelector(".name, a, button") ?? next).focus();
    }
}

/* The rows are shown in the order given. On paper, a wide table becomes several. */
function table(id, columns, rows, sorting, classOf = () => null) {
    const tops = new Map(columns.filter((column) => column.hasMeter).map((column) => [column, largest(rows.map((row) => keyOf(column, row)))]));
    const cellOf = (column, row) => {
        if (!column.value)
            return make("td", {class: column.isText ? "text" : null, tabindex: -1}, column.content(row));
        const value = column.value(row);
        return valueElement("td", value, column.quantity, column.hasMeter && meter(value.number / tops.get(column)), column.prefix?.(row));
    };
    const block = (shown) => make("table", {onkeydown: walkCells},
        make("thead", {}, make("tr", {}, shown.map((column, at) => heading(id, column, sorting, at === 0)))),
        make("tbody", {}, rows.map((row) => make("tr", {class: classOf(row)}, shown.map((column) => cellOf(column, row))))));
    const [names, ...rest] = columns, width = isPrinting ? PRINTED_COLUMNS : columns.length;
    return make("div", {class: "scroll", "data-scroll": id},
                sequence(Math.ceil(rest.length / width) || 1).map((at) => block([names, ...rest.slice(at * width, (at + 1) * width)])));
}

/* A finding that leads here marks the costliest row. */
function sortedTable(id, columns, rows, usual, classOf = () => null) {
    const sorting = sortingOf(id, columns, usual), sorted = sorting.sorted(rows);
    return table(id, columns, sorted, sorting, (row) => classes(classOf(row), state.mark === id && row === sorted[0] && "chosen in-sight"));
}

/* The rows of a list of sites, sizes or files, each with its `values` in a region on the chosen ranks. */
function listRows(list, region) {
    const isWhole = region === root && !(chosen.ranks && list.breakdown.hasRanks), sums = isWhole ? null : sumsOf(list.breakdown, region);
    return list.rows.map((row, position) => ({...row, position})).filter(({position}) => isWhole || sums.has(position)).map((row) => ({
        ...row, values: row.cells.map(valueOfCell).map((value, at) => isWhole ? value : {...value, number: sums.get(row.position)[at] ?? NaN, error: 0}),
    }));
}

const listColumns = (list, rows) => list.columns.map((quantity, at) => quantityColumn(quantity, (row) => row.values[at], {hasMeter: at === 0}))
    .filter((column, at) => at === 0 || rows.some((row) => column.value(row).number));
const listLimit = (list, by) => list.count > list.rows.length && hint(`These are the costliest ${list.rows.length} of ${list.count}; inst report --by ${by} has all.`);

function listCard(id, title, ifEmpty, content) {
    const list = data[id], region = id === "files" ? root : chosen.region, rows = list.count ? listRows(list, region) : [];
    return card(id, title, {follows: list.count && {region: id !== "files", ranks: list.breakdown.hasRanks}},
                rows.length ? content(list, rows) : missing(list.missing ?? (list.count ? "there is none in what is chosen above" : ifEmpty)));
}
