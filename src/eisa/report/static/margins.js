// Each monitored constraint's spare share of its bound, over time: 1 is unused, 0 at the bound, below that broken.
const MARGIN_COLOURS = ["#2563c9", "#d9730d", "#147d47", "#8a3ab0", "#0e8f9e", "#b3307a", "#7a6a12", "#55627a"];
const LOWEST_MARGIN = -0.25;
const isMonitored = (share) => share < 1.5; // replay.py packs a gap as 2

// Gives the plot, and fills the legend. `show` writes a frame's figures into that.
function marginPlot(margins) {
  const last = margins[0].shares.length - 1;
  const height = (share) => (3 + (97 * (1 - Math.max(share, LOWEST_MARGIN))) / (1 - LOWEST_MARGIN)).toFixed(1);
  const plot = svg("svg", { viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none" });
  plot.append(svg("path", { d: `M0,${height(0)}H${last}`, class: "limit" }));
  const percent = (share) => `${Math.round(100 * share)}%`;
  const writers = margins.map(({ name, shares }, index) => {
    const point = (share, i) => (isMonitored(share) ? `${i && isMonitored(shares[i - 1]) ? "L" : "M"}${i},${height(share)}` : "");
    const line = svg("path", { d: Array.from(shares, point).join(""), class: "margin" });
    const least = shares.reduce((a, b) => Math.min(a, b)), now = element("b", {});
    const key = element("span", {
      className: least < 0 ? "broken" : "",
      title: "The spare share of this bound: now, and at its least",
      onpointerenter: () => [plot, line].forEach((each) => each.classList.add("singled")),
      onpointerleave: () => [plot, line].forEach((each) => each.classList.remove("singled")),
    }, `${name} `, now, ` least ${percent(least)}`);
    for (const each of [line, key]) each.style.setProperty("--hue", MARGIN_COLOURS[index % MARGIN_COLOURS.length]);
    plot.append(line);
    byId("legend").append(key);
    return (frame) => (now.textContent = isMonitored(shares[frame]) ? percent(shares[frame]) : "–");
  });
  return { plot, show: (frame) => writers.forEach((write) => write(frame)) };
}
