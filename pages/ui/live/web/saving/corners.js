// Buttons that save what Streamlit draws below them. See pages/ui/live/corner.py.

import { make } from "../dom.js"
import { seriesTable } from "./csv.js"
import { tilesPicture } from "./image.js"
import { columnsTable } from "./numbers.js"

const WIDTH = 640
const FONT = "Arial, sans-serif" // Plotly paints through an SVG image, which cannot load the page's.
const GRID = "#dde1e6"
const ARRAYS = { f8: Float64Array, f4: Float32Array, i4: Int32Array, i2: Int16Array, i1: Int8Array }

class Corner {
  element = make("div", null, "corner")

  constructor(board) {
    this.board = board
  }

  update(panel) {
    this.panel = panel
    this.element.firstChild.ariaDescription = panel.title
  }

  // What the button's container shows, so that nothing is sent a second time for saving.
  find(selector) {
    const host = this.board.element.getRootNode().host
    return [...host.closest(".stVerticalBlock").querySelectorAll(selector)]
  }
}

export class ImagesCorner extends Corner {
  picture(theme) {
    const tile = image => {
      const caption = image.closest("[data-testid=stImageContainer]").textContent
      return { source: image.src, lines: [caption.trim()] }
    }
    return tilesPicture(theme, this.find("img").map(tile))
  }
}

// Saves a plot or a table that is not on the page.
export class StandIn extends Corner {
  get view() {
    const view = this.board.makeView(this.panel.panel.kind)
    view.update(this.panel.panel)
    return view
  }

  picture(theme) {
    return this.view.picture(theme)
  }

  numbers() {
    return this.view.numbers()
  }
}

export class ChartCorner extends Corner {
  get saved() {
    return { ...JSON.parse(this.panel.content), data: this.find(".js-plotly-plot")[0].data }
  }

  async picture({ text, background, scale }) {
    const { data, layout } = this.saved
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
    const { data, layout, columns } = this.saved
    if (columns) return columnsTable(columns)
    const series = data.map(({ name, x, y }, index) => {
      return { name: name ? plain(name) : `series ${index + 1}`, x: listOf(x), y: listOf(y) }
    })
    const titles = ["x", "y"].map(axis => plain(layout[`${axis}axis`].title.text) || axis)
    return seriesTable(series, ...titles)
  }
}

// Plotly sends a NumPy array in base 64.
function listOf(values) {
  if (!values.bdata) return values
  const bytes = Uint8Array.from(atob(values.bdata), letter => letter.charCodeAt(0))
  return [...new ARRAYS[values.dtype](bytes.buffer)]
}

// The reverse of `chart_text` in pages/ui/text.py.
function plain(text) {
  const signs = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "%\u200b{": "%{" }
  return text.replace(/&(lt|gt|amp);|%\u200b\{/g, escaped => signs[escaped])
}
