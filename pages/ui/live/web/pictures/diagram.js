// The network. A thicker edge is a larger weight; a negative one is orange and dashed.

import { make, setText, signed } from "../dom.js"
import { diagramNumbers } from "../saving/numbers.js"
import { LayerEditor, unitName, WeightEditor } from "./editors.js"
import { followDrags, reachOf } from "./hand.js"
import {
  fill,
  PALETTE,
  Picture,
  paintShades,
  stroke,
  textWidth,
  traceShape,
  write,
} from "./paint.js"

const MOST_CURVED_EDGES = 300 // Curves are slow to draw, and a crowd of them is no clearer.
const LONGEST_LABEL = 26
const PIXELS_A_THETA = 40 // How far an edge is dragged to change its weight by 1.

export class Diagram extends Picture {
  constructor(board) {
    super(board, "diagram")
    this.tip = make("div", this.area, "tip")
    this.tip.hidden = true
    this.canvas.onpointermove = event => this.pointAt(event)
    this.canvas.onpointerleave = () => this.pointAt(null)
    this.canvas.onclick = event => {
      this.pointAt(event)
      if (this.pointed?.edge && !this.dragged) this.weightEditor?.open(this.pointed.edge)
      this.dragged = false
    }
    followDrags(board, this.canvas, (x, y, event) => this.grip(x, y, event))
  }

  // Edges fill the picture, so a finger scrolls the page unless it is on the edge that it chose.
  grip(x, top, event) {
    this.dragged = false
    if (!this.panel.editors?.largestTheta || !this.columns) return null
    const { chosen } = this.weightEditor
    const isFinger = event.pointerType === "touch"
    const edges = this.edges.filter(edge => !isFinger || (chosen && sameEdge(edge, chosen)))
    const edge = this.partAt(x, top, reachOf(event), edges)?.edge
    if (!edge) return null
    return (phase, left, y) => {
      this.gripped = phase === "end" ? null : edge
      this.dragged ||= Math.abs(y - top) > 3
      if (phase !== "move" || !this.dragged) return
      const theta = this.weightEditor.send(edge, edge.theta + (top - y) / PIXELS_A_THETA)
      this.showTip(theta, left, y)
    }
  }

  update(panel) {
    if (panel.editors) {
      this.layerEditor ??= new LayerEditor(this)
      this.weightEditor ??= new WeightEditor(this)
    }
    this.layerEditor?.update(panel)
    this.weightEditor?.update(panel)
    this.area.style.minWidth = panel.editors?.shape ? `${4.1 * panel.layers.length}rem` : ""
    super.update(panel)
  }

  savedSize() {
    const { layers } = this.panel
    const tallest = Math.max(...layers.map(layer => layer.units)) * (layers[0].maps ? 2.2 : 0.95)
    return [Math.max(36, 12 + 6 * layers.length), Math.max(22, tallest)]
  }

  numbers() {
    return diagramNumbers(this.panel)
  }

  paint(pen, theme) {
    this.arrange(pen, theme)
    this.paintEdges(pen, theme)
    for (const [index, column] of this.columns.entries()) this.paintUnits(pen, theme, column, index)
    if (this.panel.detailed) this.paintNumbers(pen, theme)
    this.layerEditor?.place(this.columns)
    const sample = theta => pen => {
      pen.moveTo(-0.7 * theme.rem, 0)
      pen.lineTo(0.7 * theme.rem, 0)
      strokeEdge(pen, theta, 2.5, 1)
    }
    this.setLegend([
      ["positive", sample(1)],
      ["negative", sample(-1)],
    ])
    this.sendPreview()
  }

  // Decides where every unit and edge goes.
  arrange(pen, theme) {
    const { layers, detailed } = this.panel
    const { rem } = theme
    const top = this.layerEditor?.height ?? 0
    const room = this.height - top - (detailed ? 0.8 * rem : 0)
    const wanted = (layers[0].maps ? 1.55 : detailed ? 1.15 : 0.7) * rem
    const largest = Math.min(wanted, this.width / layers.length / 4)
    this.columns = layers.map((layer, index) => {
      const hasBias = detailed && index < layers.length - 1
      const slots = layer.units + (layer.more ? 1 : 0) + hasBias
      const pitch = Math.min(room / slots, (detailed ? 7.5 : 5.5) * rem)
      const slotY = slot => top + room / 2 + pitch * (slot - (slots - 1) / 2)
      const ys = Array.from({ length: layer.units }, (_, unit) => slotY(unit + hasBias))
      const radius = Math.min(largest, 0.44 * pitch)
      const size = Math.min(0.9, (0.95 * pitch) / rem)
      const labels = (layer.labels ?? []).map(label =>
        label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label,
      )
      const widths = labels.map(label => textWidth(pen, theme, label, size) + 0.4 * rem)
      const leastMargin = layer.more || detailed ? 2.4 * rem : 0
      const margin = Math.max(leastMargin, radius + Math.max(2, ...widths))
      const biasY = hasBias ? slotY(0) : null
      return { ...layer, ys, radius, size, labels, margin, biasY, moreY: slotY(slots - 1) }
    })
    const [left, right] = [this.columns[0].margin, this.width - this.columns.at(-1).margin]
    this.columns.forEach((column, index) => {
      column.x = left + ((right - left) * index) / (layers.length - 1)
    })
    this.edges = this.columns
      .slice(1)
      .flatMap((to, index) => edgesBetween(this.columns[index], to, index + 1))
    this.curved = !detailed && this.edges.length <= MOST_CURVED_EDGES
  }

  paintEdges(pen, { rem, text }) {
    const { detailed, dimmed } = this.panel
    const crowd = this.edges.length
    const [thickest, scale] = detailed ? [0.45 * rem, 6] : [(crowd > 100 ? 0.2 : 0.36) * rem, 2]
    const chosen = [this.gripped, this.pointed?.edge, this.weightEditor?.chosen].filter(Boolean)
    const largest = new Map() // For each layer, known by where its edges end.
    for (const { x1, theta } of this.edges)
      largest.set(x1, Math.max(largest.get(x1) ?? 0, Math.abs(theta)))
    for (const edge of this.edges) {
      // In a crowd, only the largest weights are allowed to stand out.
      const size = Math.tanh(Math.abs(edge.theta) / scale / (edge.crowded ? 2 : 1))
      const lit = edge.lit || chosen.some(other => sameEdge(edge, other))
      const faint = (crowd / 16000) * Math.min(1, largest.get(edge.x1))
      if (!lit && edge.crowded && size < faint) continue // Lost among the others.
      const middle = (edge.x0 + edge.x1) / 2
      pen.beginPath()
      pen.moveTo(edge.x0, edge.y0)
      if (this.curved) pen.bezierCurveTo(middle, edge.y0, middle, edge.y1, edge.x1, edge.y1)
      else pen.lineTo(edge.x1, edge.y1)
      if (lit) stroke(pen, text, thickest * size + 9, 0.16)
      const alpha = lit ? 1 : dimmed ? 0.25 : detailed ? 0.9 : 0.25 + 0.7 * size
      strokeEdge(pen, edge.theta, (detailed ? 1 : 0.5) + thickest * size, alpha, edge.crowded)
    }
  }

  paintUnits(pen, theme, column, index) {
    const { x, radius, maps } = column
    const { rem } = theme
    if (column.biasY !== null) {
      pen.beginPath()
      traceShape(pen, "circle", x, column.biasY, 0.7 * radius)
      fill(pen, theme.background)
      stroke(pen, theme.text, 1, 0.45)
      write(pen, theme, "1", x, column.biasY + 1)
    }
    column.ys.forEach((y, unit) => {
      const box = { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius }
      const pointed = this.pointed?.layer === index && this.pointed.unit === unit
      const lit = column.lit?.[unit] || pointed
      pen.beginPath()
      if (maps) pen.roundRect(box.x, box.y, box.width, box.height, 2)
      else traceShape(pen, "circle", x, y, radius)
      if (lit) stroke(pen, theme.text, 12, 0.16)
      fill(pen, theme.background)
      const map = maps && mapOf(column, unit)
      if (map && !map.curve) paintShades(pen, map.values, map, box, 0.9)
      stroke(pen, theme.text, lit ? 2.5 : 1.2, lit ? 1 : 0.65)
      if (map?.curve) paintCurve(pen, theme, map.values, box)
      if (column.names) {
        write(pen, theme, column.names[unit], x, y, { size: 1, alpha: 1, bold: true })
        const style = { size: 0.85, alpha: 1, halo: true, bold: lit }
        for (const [line, text] of column.values[unit].split("\n").entries()) {
          write(pen, theme, text, x, y + radius + (0.7 + line) * rem, style)
        }
      }
      if (column.labels[unit]) {
        const [side, align] = index ? [1, "left"] : [-1, "right"]
        const style = { size: column.size, align, alpha: 0.9 }
        write(pen, theme, column.labels[unit], x + side * (radius + 0.3 * rem), y, style)
      }
    })
    if (column.more) {
      const text = `+${column.more.toLocaleString("en")} more`
      write(pen, theme, text, x, column.moreY, { halo: true })
    }
  }

  paintNumbers(pen, theme) {
    for (const { x0, y0, x1, y1, theta, lit, layer } of this.edges) {
      const share = this.columns[layer].units > 1 ? 0.26 : 0.42 // Before the edges cross.
      const [x, y] = [x0 + share * (x1 - x0), y0 + share * (y1 - y0)]
      const text = signed(theta)
      const width = textWidth(pen, theme, text, 0.85) + 0.5 * theme.rem
      pen.beginPath()
      pen.roundRect(x - width / 2, y - 0.52 * theme.rem, width, 1.04 * theme.rem, 5)
      fill(pen, theme.background)
      stroke(pen, theme.text, 1, lit ? 0.9 : 0.2)
      const alpha = this.panel.dimmed && !lit ? 0.65 : 1
      write(pen, theme, text, x, y + 1, { size: 0.85, bold: true, alpha })
    }
  }

  pointAt(event) {
    const editable = this.panel.editors?.largestTheta
    if ((this.panel.detailed && !editable) || !this.columns || this.gripped) return
    this.pointed = event && this.partAt(event.offsetX, event.offsetY, reachOf(event))
    const edge = this.pointed?.edge
    this.tip.hidden = true
    this.canvas.style.cursor = edge && editable ? "ns-resize" : ""
    if (edge) this.showTip(edge.theta, event.offsetX, event.offsetY)
    this.repaint()
  }

  showTip(theta, x, y) {
    this.tip.hidden = this.panel.detailed
    setText(this.tip, `Weight ${signed(theta, 3)}`)
    this.tip.style.translate = `calc(${x}px - 50%) calc(${Math.max(y, 35)}px - 140%)`
  }

  partAt(x, y, reach, edges = this.edges) {
    for (const [layer, column] of this.columns.entries()) {
      const unit = column.ys.findIndex(centre => Math.abs(centre - y) <= column.radius)
      if (unit >= 0 && Math.abs(column.x - x) <= column.radius) return { layer, unit }
    }
    let nearest = null
    let least = reach
    for (const edge of edges) {
      if (x < edge.x0 || x > edge.x1) continue
      let share = (x - edge.x0) / (edge.x1 - edge.x0)
      if (this.curved) share = riseOfCurve(share)
      const distance = Math.abs(edge.y0 + share * (edge.y1 - edge.y0) - y)
      if (distance < least) [nearest, least] = [edge, distance]
    }
    return nearest && { edge: nearest }
  }

  // Lets the decision surface show, enlarged, the map of the unit under the pointer.
  sendPreview() {
    const { layer, unit } = this.pointed ?? {}
    const column = this.columns[layer]
    const detail =
      column?.maps && unit < column.units
        ? { ...mapOf(column, unit), name: unitName(this.panel.layers, layer, unit) }
        : null
    if (detail || this.previewing) this.board.dispatchEvent(new CustomEvent("preview", { detail }))
    this.previewing = Boolean(detail)
  }
}

// `source` counts as the columns of Θ do: 0 is the bias.
function edgesBetween(from, to, layer) {
  const edges = []
  const crowded = from.units * to.units > 100
  to.ys.forEach((y1, unit) => {
    for (const [source, y0] of [from.biasY, ...from.ys].entries()) {
      if (y0 === null) continue
      const at = unit * (1 + from.units) + source
      const inset = to.names ? 0 : 1 // Straight edges aim at a unit's centre.
      const [x0, x1] = [from.x + inset * from.radius, to.x - inset * to.radius]
      const [theta, lit] = [to.thetas[at], to.litThetas?.[at]]
      edges.push({ layer, unit, source, x0, y0, x1, y1, theta, lit, crowded })
    }
  })
  return edges
}

// In a crowd, dashes cannot be followed, and they would take a third of a frame's time.
function strokeEdge(pen, theta, width, alpha, crowded = false) {
  const dashes = theta < 0 && !crowded ? [5 + width, 3 + width / 3] : []
  stroke(pen, theta < 0 ? PALETTE.negative : PALETTE.positive, width, alpha, dashes)
}

// How far an edge's curve has risen when it is `share` of the way across, by Newton's method.
function riseOfCurve(share) {
  let t = share
  for (let round = 0; round < 4; round++)
    t -= (t * (1.5 - 1.5 * t + t * t) - share) / (1.5 - 3 * t + 3 * t * t)
  return t * t * (3 - 2 * t)
}

function sameEdge(a, b) {
  return a.layer === b.layer && a.unit === b.unit && a.source === b.source
}

function mapOf({ maps, units, curves, colours }, unit) {
  const length = maps.length / units
  const values = maps.subarray(unit * length, (unit + 1) * length)
  return { values, curve: curves, ...(colours ? { positive: colours[unit] } : PALETTE) }
}

function paintCurve(pen, theme, values, { x, y, width, height }) {
  pen.beginPath()
  values.forEach((value, at) => {
    pen.lineTo(x + (width * at) / (values.length - 1), y + height * (0.5 - value / 290))
  })
  stroke(pen, theme.text, 1.6)
}
