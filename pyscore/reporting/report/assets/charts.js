"use strict";

// The chart in the colours that hold at `palette`, an element.
function figureOf(chart, palette) {
  const style = getComputedStyle(palette);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const named = (value) => (Array.isArray(value) ? value.map(named) : colour(value.slice(1)));
  const { data, layout } = JSON.parse(chart.dataset.chart, (key, value) =>
    key.endsWith("color") ? named(value) : value,
  );
  const axis = {
    automargin: true,
    fixedrange: true,
    gridcolor: colour("rule"),
    zerolinecolor: colour("rule"),
    ticklabelstandoff: 4,
    title: { standoff: 8, font: { size: 12 } },
  };
  const theme = {
    font: { family: style.fontFamily, size: 11.5, color: colour("muted") },
    margin: { l: 8, r: 18, t: 8, b: 8 },
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    hoverlabel: { bgcolor: colour("card"), font: { color: colour("ink") }, namelength: -1 },
    legend: { orientation: "h", traceorder: "normal", tracegroupgap: 0, x: 0, y: 1.02, yanchor: "bottom" },
    xaxis: axis,
    yaxis: axis,
  };
  return { data, layout: { ...layout, template: { layout: theme } } };
}

// In light colours. Plotly's own PNG needs blob: images, which the page's policy forbids.
async function pictureOf(chart, width, height) {
  const figure = figureOf(chart, document.querySelector(".paper"));
  const picture = new Image();
  picture.src = await Plotly.toImage(figure, { format: "svg", width, height });
  await picture.decode();
  return picture;
}

async function saveImage(button) {
  const chart = button.closest(".card").querySelector(".chart");
  const [width, height, edge, heading, scale] = [800, 450, 16, 44, 2];
  const canvas = document.createElement("canvas");
  canvas.width = scale * (width + 2 * edge);
  canvas.height = scale * (height + heading + edge);
  const [pen, paper] = [canvas.getContext("2d"), getComputedStyle(document.querySelector(".paper"))];
  pen.fillStyle = paper.getPropertyValue("--card");
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  pen.fillStyle = paper.getPropertyValue("--ink");
  pen.font = `600 16px ${paper.fontFamily}`;
  pen.fillText(chart.dataset.title, edge, 2 * edge, width);
  pen.drawImage(await pictureOf(chart, width, height), edge, heading, width, height);
  const link = { download: button.dataset.file, href: canvas.toDataURL("image/png") };
  Object.assign(document.createElement("a"), link).click();
}

// Printing does not wait for a redraw, so its pictures are made beforehand.
async function preparePrinting(chart) {
  const width = chart.closest(".three") ? 340 : 720;
  const picture = await pictureOf(chart, width, parseInt(chart.style.height));
  if (!chart.nextElementSibling.matches(".printed")) {
    chart.after(Object.assign(picture, { className: "printed", alt: chart.dataset.title }));
  }
}

async function drawCharts(article) {
  const charts = article.querySelectorAll(".chart");
  for (const chart of charts) {
    const { data, layout } = figureOf(chart, chart);
    Plotly.react(chart, data, layout, { displayModeBar: false, responsive: true });
  }
  for (const chart of charts) await preparePrinting(chart);
}

for (const button of document.querySelectorAll(".downloads button")) {
  button.addEventListener("click", () => saveImage(button));
}
