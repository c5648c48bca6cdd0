/* Making elements, and the tip that explains them. Text from the data only ever becomes text nodes. */

const find = (selector) => document.querySelector(selector);
const sum = (numbers) => numbers.reduce((total, number) => total + (number || 0), 0);
const largest = (numbers) => numbers.reduce((most, number) => number > most ? number : most, -Infinity);
const clamp = (number, least, most) => Math.max(least, Math.min(most, number));
const sequence = (count) => Array.from({length: count}, (_, index) => index);
const sentence = (text) => text && text[0].toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");

function fill(element, attributes, children = []) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith("on"))
            element.addEventListener(name.slice(2), value);
        else if (value !== null && value !== undefined && value !== "")
            element.setAttribute(name, value);
    }
    element.append(...children.flat(2).filter(Boolean));
    return element;
}

const make = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const draw = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const classes = (...names) => names.filter(Boolean).join(" ");
const hint = (...text) => make("p", {class: "hint"}, ...text);
const missing = (why) => make("p", {class: "absent"}, sentence(why));
const explained = (text, tip, kind = "term") => make("span", {class: kind, tabindex: 0, "data-tip": tip}, text);
const button = (text, key, onclick, more = {}) => make("button", {type: "button", "data-focus": key, onclick, ...more}, text);
const meter = (share) => make("span", {class: "meter", style: `--share: ${clamp(100 * share || 0, 0, 100)}%`});

/* Options are [value, text], or {label, options} for a group of them. */
function menu(id, label, options, chosen, onChoose) {
    const option = (entry) => entry.options ? make("optgroup", {label: entry.label}, entry.options.map(option))
        : new Option(entry[1], entry[0], false, String(entry[0]) === String(chosen));
    return make("select", {id, "data-focus": id, "aria-label": label, onchange: (event) => onChoose(event.target.value)}, options.map(option));
}

/* Drawn in the pixels that it will have, so that its text keeps its size. */
const chart = (width, height, attributes, ...children) => draw("svg", {viewBox: `0 0 ${width} ${height}`, width, ...attributes}, ...children);

function pointerIn(svg, event) {
    const box = svg.getBoundingClientRect(), scale = svg.viewBox.baseVal.width / box.width;
    return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
}

function showTip(text, box) {
    const tip = find("#tip");
    tip.hidden = !text;
    if (!text)
        return;
    tip.textContent = text;
    tip.style.left = "0";
    tip.style.left = clamp(box.left, 4, innerWidth - tip.offsetWidth - 20) + "px";
    tip.style.top = Math.max(4, box.bottom + tip.offsetHeight + 10 > innerHeight ? box.top - tip.offsetHeight - 6 : box.bottom + 6) + "px";
}

const besidePointer = (event) => ({left: event.clientX + 12, top: event.clientY - 8, bottom: event.clientY + 12});

function explainTarget(event) {
    const owner = event.target.closest?.("[data-tip]");
    showTip(owner?.dataset.tip, owner?.getBoundingClientRect());
}

document.addEventListener("mouseover", explainTarget);
document.addEventListener("focusin", explainTarget);
document.addEventListener("keydown", (event) => event.key === "Escape" && showTip(""));
