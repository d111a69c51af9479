// Canvas drawing that plots and the diagram share.

import { make } from "../dom.js"
import { Card } from "../panels/groups.js"

// These are the colours of palette.py. On a dark page, blue lines and marks turn sky blue.
export const PALETTE = { positive: "#0072B2", negative: "#E69F00" }
const ON_DARK = { "#0072B2": "#56B4E9" }

// A card whose picture is repainted for each frame, and whenever its size changes.
export class Picture extends Card {
  constructor(board, kind) {
    super(board, kind)
    this.legend = make("span", this.top, "legend")
    this.area = make("div", make("div", this.element, "scroller"), "area")
    this.canvas = make("canvas", this.area)
    this.canvas.role = "img"
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width
      this.height = contentRect.height
      board.readTheme() // Presentation mode changes the text's size along with the picture's.
      this.repaint()
    }).observe(this.area)
  }

  update(panel) {
    super.update(panel)
    this.canvas.ariaLabel = `${panel.title}. ${panel.description}`
    this.repaint()
  }

  repaint() {
    if (!this.width || !this.height) return
    const pen = clearedPen(this.canvas, this.width, this.height, this.board.theme)
    this.paint(pen, this.board.theme)
  }

  // For saving. A twin that is not on the page paints it, so nothing on show is disturbed.
  picture(theme, changes = {}) {
    const paper = Object.assign(new EventTarget(), { theme, readTheme() {} })
    const twin = new this.constructor(paper, this.panel.kind)
    twin.update({ ...this.panel, footer: null, editors: null, ...changes })
    const [width, height] = this.savedSize().map(rems => Math.round(rems * theme.rem))
    Object.assign(twin, { width, height }).repaint()
    const draw = pen => pen.drawImage(twin.canvas, 0, 0, width, height)
    return { width, height, legend: twin.entries, draw }
  }

  // In rem.
  savedSize() {
    return [this.width, this.height].map(pixels => pixels / this.board.theme.rem)
  }

  // Each entry is a name and a function that draws its sample around (0, 0).
  setLegend(entries) {
    this.entries = entries
    const { rem, text } = this.board.theme
    const state = JSON.stringify([entries.map(([name]) => name), rem, text])
    if (state === this.legendState) return
    this.legendState = state
    this.legend.replaceChildren()
    for (const [name, draw, width = 1.4] of entries) {
      const entry = make("span", this.legend)
      const sample = make("canvas", entry)
      sample.style.width = `${width}rem`
      const pen = clearedPen(sample, width * rem, rem, this.board.theme)
      pen.translate((width * rem) / 2, rem / 2)
      draw(pen)
      make("span", entry, "", name)
    }
  }
}

// Setting a canvas's size makes a new one, even if the size is the same.
function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height })
}

export function clearedPen(canvas, width, height, theme) {
  const scale = theme.scale ?? window.devicePixelRatio
  resize(canvas, Math.round(width * scale), Math.round(height * scale))
  const pen = canvas.getContext("2d")
  pen.setTransform(scale, 0, 0, scale, 0, 0)
  pen.clearRect(0, 0, width + 1, height + 1)
  Object.assign(pen, { lineJoin: "round", inks: theme.dark ? ON_DARK : {} })
  return pen
}

export function stroke(pen, colour, width, alpha = 1, dashes = []) {
  pen.strokeStyle = pen.inks[colour] ?? colour
  Object.assign(pen, { lineWidth: width, globalAlpha: alpha })
  pen.setLineDash(dashes)
  pen.stroke()
  pen.globalAlpha = 1
}

export function fill(pen, colour, alpha = 1) {
  Object.assign(pen, { fillStyle: pen.inks[colour] ?? colour, globalAlpha: alpha })
  pen.fill()
  pen.globalAlpha = 1
}

export function write(pen, theme, text, x, y, options = {}) {
  const { size = 0.78, align = "center", alpha = 0.75, bold = false, halo = false } = options
  pen.font = `${bold ? 600 : 400} ${size * theme.rem}px ${theme.font}`
  Object.assign(pen, { textAlign: align, textBaseline: "middle" })
  if (halo) {
    Object.assign(pen, { strokeStyle: theme.background, lineWidth: 4 })
    pen.setLineDash([])
    pen.strokeText(text, x, y)
  }
  Object.assign(pen, { fillStyle: theme.text, globalAlpha: alpha })
  pen.fillText(text, x, y)
  pen.globalAlpha = 1
}

export function textWidth(pen, theme, text, size, bold = false) {
  pen.font = `${bold ? 600 : 400} ${size * theme.rem}px ${theme.font}`
  return pen.measureText(text).width
}

const scratch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })

// Colours a box by a square of signed bytes, whose first row is at the bottom. The further a value
// is from 0, the more opaque. Without a negative colour, values below 0 stay clear.
export function paintShades(pen, values, { positive, negative }, box, strength) {
  const side = Math.sqrt(values.length)
  const channels = colour => colour && [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16))
  const [above, below] = [channels(positive), channels(negative)]
  const image = new ImageData(side, side)
  const pixels = image.data
  values.forEach((value, index) => {
    const colour = value < 0 ? below : above
    if (!colour) return
    const at = 4 * ((side - 1 - Math.floor(index / side)) * side + (index % side))
    for (let channel = 0; channel < 3; channel++) pixels[at + channel] = colour[channel]
    pixels[at + 3] = 2 * Math.abs(value) * strength
  })
  resize(scratch.canvas, side, side)
  scratch.putImageData(image, 0, 0)
  // The outermost values lie on the box's edges, so half of their pixels is left out.
  pen.drawImage(scratch.canvas, 0.5, 0.5, side - 1, side - 1, box.x, box.y, box.width, box.height)
}

// Marching squares: adds the line along which the values cross `level`.
export function traceContour(pen, values, level, box) {
  const side = Math.sqrt(values.length)
  const [across, up] = [box.width / (side - 1), box.height / (side - 1)]
  const cornerX = [0, 1, 1, 0, 0] // Once round a cell, and back to the start.
  const cornerY = [0, 0, 1, 1, 0]
  for (let row = 0; row < side - 1; row++) {
    for (let column = 0; column < side - 1; column++) {
      const height = corner => values[(row + cornerY[corner]) * side + column + cornerX[corner]]
      let crossings = 0
      for (let from = 0; from < 4; from++) {
        const [a, b] = [height(from) - level, height(from + 1) - level]
        if (a > 0 === b > 0) continue
        const share = a / (a - b)
        const x = column + cornerX[from] + share * (cornerX[from + 1] - cornerX[from])
        const y = row + cornerY[from] + share * (cornerY[from + 1] - cornerY[from])
        pen[crossings++ % 2 ? "lineTo" : "moveTo"](box.x + across * x, box.y + box.height - up * y)
      }
    }
  }
}

export function traceShape(pen, shape, x, y, radius) {
  if (shape === "square") {
    pen.rect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius)
  } else if (shape === "triangle") {
    pen.moveTo(x, y - 1.3 * radius)
    pen.lineTo(x + 1.2 * radius, y + 0.85 * radius)
    pen.lineTo(x - 1.2 * radius, y + 0.85 * radius)
    pen.closePath()
  } else {
    pen.moveTo(x + radius, y)
    pen.arc(x, y, radius, 0, 2 * Math.PI)
  }
}
