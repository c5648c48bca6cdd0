/* Time and bytes by file. */

const filesCard = () => listCard("files", "Files", "inst saw no file I/O; pipes, terminals, system folders and files that are mapped to memory are left out", (list, rows) => {
    const names = {label: "File", tip: "A name that ends in * stands for the rest of a folder.", key: (row) => row.label, content: ({label}) => {
        const cut = label.slice(0, -1).lastIndexOf("/") + 1;
        return make("div", {class: "site"}, make("span", {class: "faint"}, label.slice(0, cut)), make("span", {class: "name"}, label.slice(cut) + (label.endsWith("/") ? "*" : "")));
    }};
    return [sortedTable("files", [names, ...listColumns(list, rows)], rows), listLimit(list, "file")];
});
