/* What was run, and how it was measured. */

const pairs = (entries) => entries.filter(([, value]) => value).map(([name, value, tip]) => [make("dt", {}, tip ? explained(name, tip, "plain") : name), make("dd", {}, value)]);

function drawHeader() {
    const cost = launch.overhead === null ? "" : launch.overhead < 5e-4 ? "under 0.1%" : percent(launch.overhead);
    find("#title").append(launch.program, ...(launch.partial ? [" ", link("partial", {view: null}, {class: "badge", "data-tip": "A rank or file is missing, or the job did not end in order."})] : []));
    find("#facts").append(...pairs([
        ["Time", launch.time === null ? "" : figure(launch.time, "s"), "That of the longest rank."], ["Ranks", launch.ranks.toLocaleString("en")],
        ["Threads", launch.threads?.toLocaleString("en"), "The working threads of all ranks."], ["Nodes", launch.nodes.length.toLocaleString("en")],
        ["Measuring cost", cost, "The estimated part of the threads' time that timing, counting and sampling took."],
        ["Origin", launch.origin === "measured" ? "" : launch.origin],
    ]).map((pair) => make("div", {}, pair)));
}

function aboutCard() {
    const names = launch.nodes.slice(0, 6).join(", ") + (launch.nodes.length > 6 ? ` and ${launch.nodes.length - 6} more` : "");
    const started = launch.started ? new Date(1000 * launch.started).toJSON()?.replace(/T(.{8}).*/, " $1 UTC") : "";
    const events = quantities.filter(({kind}) => kind === "event").map(({name}) => name).join(", ");
    return card("about", "How this was measured", {},
        make("dl", {}, pairs([["Command", launch.command], ["Launch", launch.launch], ["Job", launch.job], ["Started", started], ["Nodes", names],
                              ["Processor", launch.processor], ["Method", launch.method], ["Events", events]])));
}

const notesCard = () => launch.notes.length > 0 && card("notes", "Notes", {}, make("ul", {}, launch.notes.map((text) => make("li", {}, text))));
