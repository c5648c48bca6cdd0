/* Values and quantities in words. */

/* By name: a label, what it means, and perhaps why a row may lack it. */
const MEASURES = new Map(Object.entries({
    time: ["Time", "The time of the thread that spent longest in the region, with everything that it calls."],
    work_time: ["Working time", "The busiest thread's time in the region, without MPI and without waiting in OpenMP."],
    share: ["Share", "The part of the run spent in the region itself, outside the regions within it, waiting included. The shares add up to 100%."],
    waiting: ["Of it, waiting", "The part of the run that the region's threads spent waiting in OpenMP, on average. It lies within the share."],
    calls: ["Calls", "How often it was entered, summed over ranks and threads."],
    thread_time: ["Total time", "The time of all ranks and threads, added up."],
    rank_time: ["Time outside MPI's start-up", "The ranks' times, without MPI_Init and MPI_Finalize."],
    active_time: ["Time outside MPI's start-up", "The longest thread's time, without MPI_Init and MPI_Finalize."],
    max_call_time: ["Longest call", "The longest single entry on any thread."],
    mpi_wait_time: ["MPI waiting", "Time in MPI spent waiting for a later rank and not moving data, summed over ranks."],
    caused_wait_time: ["Waiting caused", "How long other ranks waited in collective calls because of this."],
    lock_wait_time: ["Lock waiting", "Time spent waiting for OpenMP locks and critical sections, summed over threads."],
    bytes: ["MPI bytes", "The bytes that MPI calls moved, summed over ranks.",
            "only MPI calls that send, receive, read or write move bytes; a nonblocking message counts where it is posted"],
    io_time: ["I/O time", "Time in calls on files, summed over ranks and threads."],
    io_calls: ["I/O calls", "The number of calls on files."],
    read_bytes: ["Read", "Bytes read from files."],
    written_bytes: ["Written", "Bytes written to files."],
    ranks: ["Ranks", "How many ranks used it."],
    peak_memory: ["Peak memory", "The most memory that any one rank held."],
    cpu_time: ["CPU time", "Time on a CPU, summed over threads."],
    system_time: ["Kernel time", "The part of the CPU time that was spent in the kernel."],
    queued_time: ["Queued for a CPU", "Time for which threads were ready to run but had no CPU, summed over threads."],
    started_threads: ["Threads started", "How many threads were ever started."],
    unwatched_time: ["Unseen CPU time", "CPU time of threads that inst could not follow."],
    children_time: ["Child processes", "The CPU time of child processes."],
}));

const measureOf = (quantity) => quantity.kind === "measure" && MEASURES.get(quantity.name);
const labelOf = (quantity) => measureOf(quantity)?.[0] ?? quantity.name;

function explain(quantity) {
    const plain = measureOf(quantity)?.[1] ?? (quantity.description || {
        measure: "A measure that this run recorded.", metric: "A metric with this formula:",
        event: "How much of this event was counted, summed over ranks and threads.",
    }[quantity.kind]);
    const showsUnit = !quantity.unit || quantity.kind !== "metric" || /\D$/.test(figure(1, quantity.unit));
    return plain + (showsUnit ? "" : ` Unit: ${quantity.unit}.`) + (quantity.formula ? "\n= " + quantity.formula : "");
}

const hasMark = (value, mark) => value.marks.includes(mark);
const valueText = (value, unit) => Number.isNaN(value.number) ? "n/a" : (hasMark(value, "~") ? "~" : "") + figure(value.number, unit) + (hasMark(value, "?") ? "?" : "");
const errorText = (error, number) => `Its relative standard error is ±${percent(error / Math.abs(number))}: that much of the value itself.`;

function explainValue(value, quantity) {
    const note = (value.note ?? "").replace(/“(\w+)”/, (whole, name) => MEASURES.has(name) ? `“${MEASURES.get(name)[0]}”` : whole);
    if (Number.isNaN(value.number))
        return `No value: ${(quantity && measureOf(quantity)?.[2]) || note || "it was not recorded here"}.`;
    return [hasMark(value, "*") && "Past its threshold. " + (quantity.advice ?? ""),
            hasMark(value, "~") && "~ marks an estimate. " + (value.error > 0 && value.number ? errorText(value.error, value.number) : ""),
            hasMark(value, "?") && "? marks a doubtful value.", sentence(note)].filter(Boolean).join("\n").trim();
}

function valueElement(tag, value, quantity, ...before) {
    return make(tag, {class: classes("value", hasMark(value, "*") && "issue", !value.number && "faint"), "data-tip": explainValue(value, quantity), tabindex: tag === "td" ? -1 : 0},
                ...before, valueText(value, quantity.unit));
}

const exactly = (number) => ({number, marks: ""});

/* A region's value on the chosen ranks. */
function regionValue(region, quantity) {
    const ofJob = valueOfCell(region.cells[quantity.position]);
    if (!chosen.ranks)
        return ofJob;
    const value = planeOf(chosen.ranks.planes, quantity, region)?.(chosen.ranks.bin);
    if (!value)
        return {...exactly(NaN), note: "the page has no room for this by rank; inst report --by rank has it"};
    const absence = Number.isNaN(ofJob.number) ? ofJob.note : `nothing of it was recorded here on ${chosen.ranks.label}`;
    return {...value, note: Number.isNaN(value.number) ? absence : value.marks ? ofJob.note : ""};
}

const marksLegend = (...more) => hint(...[
    explained("Flagged", "The value is past its metric's threshold. Point at one for advice.", "term issue"),
    explained("~ estimated", "From samples, from some of the entries, or from a rough formula. Point at one for its error."),
    explained("? doubtful", "Something speaks against the value. Point at one to see what."),
    explained("n/a no value", "Missing is never shown as 0. Point at one for the cause."), ...more,
].flatMap((term) => [term, " "]));
