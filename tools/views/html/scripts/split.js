/* Where the time went. */

const PART_TIPS = [
    "Running the program's own code, or a library's.", "In system calls other than file I/O, or in page faults.",
    "In MPI calls, moving data or waiting for other ranks.", "At a barrier or lock, or idle between parallel regions.",
    "In calls on files, MPI-IO included.", "Ready to run, but something else had the CPU.",
    "In sleep, on a mutex or pipe, or swapped out.", "The two cannot be told apart without the threads' schedstat files in /proc.",
];

/* Seconds by part, and which choices they follow. */
function chosenSplit() {
    const overTime = chosen.range && splitOverTime();
    if (overTime)
        return {seconds: overTime.map((numbers) => numbers ? sum(inRange(numbers)) : null), follows: {ranks: axisFollowsRanks(), range: true}};
    const splits = chosen.ranks ? [...chosen.ranks.groups].map((bin) => data.split.groups[bin]) : [data.split.job];
    return {seconds: data.split.job.map((_, part) => splits.some((split) => split[part] === null) ? null : sum(splits.map((split) => split[part]))), follows: {ranks: true}};
}

function splitCard() {
    const {seconds, follows} = chosenSplit(), total = sum(seconds), title = "Where the time went";
    if (!(total > 0))
        return card("split", title, {}, missing(chosen.range || chosen.ranks ? "no time was recorded for this choice" : "this run has no split of its time: it was imported, or made by an older inst"));
    const rows = seconds.map((time, part) => ({time, part})).filter(({time, part}) => time > 0 || part < data.split.parts.length);
    return card("split", title, {follows}, make("div", {class: "parts"}, rows.map(({time, part}) => make("div", {class: classes("part", !(time > 0.0005 * total) && "faint")},
        explained(partLabel(part), PART_TIPS[part], "part-name"),
        make("span", {class: "track"}, make("span", {style: `width: ${100 * time / total}%; background: var(--part${part})`})),
        time === null ? explained("n/a", "No value: this part cannot be told from the others without the threads' schedstat files in /proc.", "value") : make("b", {class: "value"}, percent(time / total)),
        make("span", {class: "value faint"}, time !== null && figure(time, "s"))))),
        hint("Estimated from the kernel's accounts, and summed over the working threads. ", !chosen.ranks && !chosen.range && launch.resources.join(" ")));
}
