/* Numbers as text. The rules are the tables of tools/support/figure.c, which come with the data. */

const data = JSON.parse(document.getElementById("data").textContent);

/* printf rounds an exact tie to the even digit, and toFixed() rounds it up. */
function fixed(number, decimals) {
    const [, kept, rest] = number.toFixed(decimals + 30).match(/^(.*)(\d{30})$/);
    const whole = kept.replace(/\.$/, "");
    return /^50*$/.test(rest) && /[02468]$/.test(whole) ? whole : number.toFixed(decimals);
}

function figure(number, unit) {
    if (!Number.isFinite(number))
        return "n/a";
    const {factor, steps} = data.figures.scales[unit];
    const magnitude = Math.abs(number) * factor;
    const step = steps.find(({from}) => magnitude >= from), shown = magnitude / step.size;
    let decimals = step.leastDecimals;
    while (decimals < step.mostDecimals && shown < data.figures.decimalsFrom[decimals])
        decimals++;
    const digits = step.hasExponent ? shown.toExponential(decimals).replace(/e(.)(\d)$/, (_, sign, digit) => `e${sign}0${digit}`)
        : fixed(shown, step.keepsWhole && Number.isInteger(shown) ? 0 : decimals);
    return (number < 0 && /[1-9]/.test(digits) ? "-" : "") + digits + step.symbol;
}

const isShare = (unit) => data.figures.scales[unit].isShare;
const percent = (share) => figure(share, "fraction");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
