// The button that saves a Plotly chart, over whose corner it lies. See pages/ui/charts.py.

import { make } from "../dom.js"
import { seriesTable } from "./csv.js"
import { columnsTable } from "./numbers.js"

const WIDTH = 640
const FONT = "Arial, sans-serif" // Plotly paints through an SVG image, which cannot load the page's.
const GRID = "#dde1e6"

export class ChartCorner {
  element = make("div", null, "corner")

  constructor(board) {
    this.board = board
  }

  update(panel) {
    this.panel = panel
    this.element.firstChild.ariaDescription = panel.title
  }

  async picture({ text, background, scale }) {
    const { data, layout } = JSON.parse(this.panel.content).figure
    const axis = { gridcolor: GRID, zerolinecolor: GRID, linecolor: GRID }
    const colours = { paper_bgcolor: background, plot_bgcolor: background }
    const style = { font: { color: text, family: FONT }, xaxis: axis, yaxis: axis, ...colours }
    const figure = { data, layout: { ...layout, template: { layout: style } } }
    const size = { width: WIDTH, height: this.panel.height }
    const image = new Image()
    // The chart on show has loaded plotly.js, which is a global.
    image.src = await window.Plotly.toImage(figure, { ...size, scale, format: "png" })
    await image.decode()
    return { ...size, draw: pen => pen.drawImage(image, 0, 0, size.width, size.height) }
  }

  numbers() {
    const { figure, columns } = JSON.parse(this.panel.content)
    if (columns) return columnsTable(columns)
    const series = figure.data.map(({ name, x, y }, index) => {
      return { name: name ? plain(name) : `series ${index + 1}`, x, y }
    })
    const titles = ["x", "y"].map(axis => plain(figure.layout[`${axis}axis`].title.text) || axis)
    return seriesTable(series, ...titles)
  }
}

// The reverse of `chart_text` in pages/ui/text.py.
function plain(text) {
  const signs = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "%\u200b{": "%{" }
  return text.replace(/&(lt|gt|amp);|%\u200b\{/g, escaped => signs[escaped])
}
