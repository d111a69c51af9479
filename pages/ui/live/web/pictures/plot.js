// Two axes, and on them fields of colour, lines and marks.

import { make, setText } from "../dom.js"
import { plotNumbers } from "../saving/numbers.js"
import { followDrags, reachOf } from "./hand.js"
import {
  clearedPen,
  fill,
  Picture,
  paintShades,
  stroke,
  textWidth,
  traceContour,
  traceShape,
  write,
} from "./paint.js"

const FIELD_STRENGTH = 0.5 // Pale enough for marks of the same colour to stand out.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }
const KEY_STEPS = 30 // From one side of a plot to the other.
const KEYS = "Arrow keys aim, Enter presses, and Shift with an arrow drags."

export class Plot extends Picture {
  still = make("canvas")

  constructor(board) {
    super(board, "plot")
    board.addEventListener("preview", ({ detail }) => {
      if (!this.panel.previews) return
      this.preview = detail
      this.repaint()
    })
    followDrags(board, this.canvas, (x, y, event) => {
      return this.canGrip(x, y, reachOf(event)) && ((...moment) => this.send(...moment))
    })
    this.canvas.onpointermove = event => {
      const gripping = board.dragging || this.canGrip(event.offsetX, event.offsetY, reachOf(event))
      this.canvas.style.cursor = gripping ? (this.panel.drag?.cursor ?? "") : ""
    }
    this.canvas.onkeydown = event => this.useKey(event)
    this.canvas.onblur = () => this.repaint()
    this.canvas.onfocus = () => this.aimAtGrip()
  }

  canGrip(x, y, reach) {
    const { box, panel } = this
    if (!panel.drag || !box) return false
    const { grips } = panel.drag
    if (!grips) return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height
    return this.grips().some(([left, top]) => Math.hypot(left - x, top - y) <= reach)
  }

  grips() {
    return placesOf(this.panel.drag?.grips ?? [], this.place)
  }

  // Sends a moment of a drag, in the units of the axes.
  send(phase, left, top) {
    const { box, panel } = this
    const along = ({ low, high }, share) => (low + share * (high - low)).toFixed(4)
    const x = along(panel.x, (left - box.x) / box.width)
    const y = along(panel.y, 1 - (top - box.y) / box.height)
    this.board.command(panel.drag?.command, [phase, x, y], phase === "move" ? this : null)
  }

  // The keyboard starts on the grip nearest to where it was, or to the middle.
  aimAtGrip() {
    const { box } = this
    if (!box) return
    const [x, y] = this.aim ?? [box.x + box.width / 2, box.y + box.height / 2]
    const distance = ([left, top]) => Math.hypot(left - x, top - y)
    this.aim = this.grips().sort((a, b) => distance(a) - distance(b))[0] ?? [x, y]
    this.repaint()
  }

  useKey(event) {
    const [arrow, { box }] = [ARROWS[event.key], this]
    if (!this.aim || !(arrow || event.key === "Enter" || event.key === " ")) return
    event.preventDefault()
    const step = box.width / KEY_STEPS
    const from = this.aim
    const to = [
      Math.min(box.x + box.width, Math.max(box.x, from[0] + step * (arrow?.[0] ?? 0))),
      Math.min(box.y + box.height, Math.max(box.y, from[1] + step * (arrow?.[1] ?? 0))),
    ]
    if ((!arrow || event.shiftKey) && this.canGrip(...from, 1.5 * step)) {
      this.send("start", ...from)
      if (arrow) this.send("move", ...to)
      this.send("end", ...to)
    }
    this.aim = to
    this.repaint()
  }

  update(panel) {
    this.element.classList.toggle("square", panel.square)
    super.update(panel)
    if (panel.drag) Object.assign(this.canvas, { tabIndex: 0 })
    else this.canvas.removeAttribute("tabindex")
    this.canvas.ariaDescription = panel.drag ? `${panel.drag.hint}. ${KEYS}` : null
  }

  picture(theme) {
    const { y, title, layers } = this.panel
    // On paper, there are no words nearby to say what a mark is.
    const named = each =>
      each.draw === "marks" ? { ...each, name: each.name || each.series } : each
    return super.picture(theme, { y: { ...y, label: y.label || title }, layers: layers.map(named) })
  }

  savedSize() {
    return this.panel.square ? [30, 28] : [36, 22]
  }

  numbers() {
    return plotNumbers(this.panel)
  }

  paint(pen, theme) {
    const { x, y, square, title } = this.panel
    const { rem } = theme
    const yTicks = ticks(y, this.height / (3 * rem))
    const widest = Math.max(...yTicks.map(tick => textWidth(pen, theme, tickText(tick), 0.78)))
    const left = (square ? widest : Math.max(widest, 1.6 * rem)) + (y.label ? 1.5 : 0.5) * rem
    const box = { x: left, y: 0.45 * rem, width: this.width - left - 0.9 * rem }
    box.height = this.height - box.y - 2.05 * rem
    if (square) {
      const side = Math.min(box.width, box.height)
      box.x += (box.width - side) / 2
      box.width = box.height = side
    }
    const place = (across, up) => [
      box.x + (box.width * (across - x.low)) / (x.high - x.low),
      box.y + box.height * (1 - (up - y.low) / (y.high - y.low)),
    ]
    Object.assign(this, { box, place })
    this.paintAxes(pen, theme, box, place, left, yTicks)

    let { layers } = this.panel
    if (this.preview?.curve) {
      const { values } = this.preview
      const across = at => x.low + ((x.high - x.low) * at) / (values.length - 1)
      const points = [...values].flatMap((value, at) => [across(at), (y.high * value) / 127])
      layers = [...layers.filter(layer => layer.draw !== "line"), { draw: "line", points }]
    } else if (this.preview) {
      const field = { draw: "field", contours: [], ...this.preview }
      layers = [field, ...layers.filter(layer => layer.draw !== "field")]
    }
    setText(this.title, this.preview ? `Output of ${this.preview.name}` : title)
    for (const layer of layers) {
      if (layer.draw === "still") this.paintStill(pen, theme, layer)
      else LAYERS[layer.draw](pen, theme, layer, place, box)
    }
    if (this.aim && this.canvas.matches(":focus-visible")) {
      pen.beginPath()
      traceShape(pen, "circle", ...this.aim, 0.6 * rem)
      stroke(pen, theme.text, 2)
    }
    this.setLegend(layers.filter(layer => layer.name).map(layer => legendEntry(theme, layer)))
  }

  // Hundreds of marks cost more than the rest of a plot, so their picture is kept.
  paintStill(pen, theme, { layers, version }) {
    const { box, place, width, height, panel } = this
    const state = JSON.stringify([version, theme, box, panel.x, panel.y, devicePixelRatio])
    if (state !== this.stillState) {
      this.stillState = state
      const stillPen = clearedPen(this.still, width, height, theme)
      for (const layer of layers) LAYERS[layer.draw](stillPen, theme, layer, place, box)
    }
    pen.save()
    pen.resetTransform()
    pen.drawImage(this.still, 0, 0)
    pen.restore()
  }

  paintAxes(pen, theme, box, place, left, yTicks) {
    const { x, y, layers } = this.panel
    const filled = layers.some(layer => layer.draw === "field")
    const { rem } = theme
    const bottom = box.y + box.height
    pen.beginPath()
    for (const tick of ticks(x, box.width / (4 * rem))) {
      const text = tickText(tick)
      const lastPlace = this.width - textWidth(pen, theme, text, 0.78) / 2
      write(pen, theme, text, Math.min(place(tick, 0)[0], lastPlace), bottom + 0.65 * rem)
    }
    for (const tick of yTicks) {
      const level = Math.round(place(0, tick)[1]) + 0.5
      write(pen, theme, tickText(tick), box.x - 0.35 * rem, level, { align: "right" })
      if (filled) continue
      pen.moveTo(box.x, level)
      pen.lineTo(box.x + box.width, level)
    }
    if (filled) pen.rect(box.x, box.y, box.width, box.height)
    stroke(pen, theme.text, 1, filled ? 0.3 : 0.12)
    write(pen, theme, x.label, box.x + box.width / 2, bottom + 1.55 * rem, { size: 0.85 })
    pen.save()
    pen.translate(box.x - left + 0.55 * rem, box.y + box.height / 2)
    if (y.label.length > 2) pen.rotate(-Math.PI / 2)
    write(pen, theme, y.label, 0, 0, { size: 0.85 })
    pen.restore()
  }
}

const LAYERS = {
  field(pen, theme, layer, _place, box) {
    paintShades(pen, layer.values, layer, box, FIELD_STRENGTH)
    pen.beginPath()
    for (const level of layer.contours) traceContour(pen, layer.values, 127 * level, box)
    const border = layer.contours.length === 1
    stroke(pen, theme.text, border ? 1.5 : 1, border ? 0.8 : 0.25)
  },

  line(pen, theme, { points, colour, dashed }, place, box) {
    pen.save()
    pen.beginPath()
    pen.rect(box.x - 2, box.y - 2, box.width + 4, box.height + 4)
    pen.clip()
    pen.beginPath()
    for (let at = 0; at < points.length; at += 2) pen.lineTo(...place(points[at], points[at + 1]))
    stroke(pen, colour ?? theme.text, 0.14 * theme.rem, 1, dashed ? [6, 4] : [])
    pen.restore()
  },

  marks(pen, theme, { points, shape, colour, size, fill: share, labels }, place) {
    const radius = size * theme.rem
    const places = placesOf(points, place)
    // One small path at a time is much quicker than one path that covers the whole plot.
    for (const [x, y] of shape === "none" ? [] : places) {
      pen.beginPath()
      traceShape(pen, shape, x, y, radius)
      if (shape === "ring") {
        stroke(pen, colour ?? theme.text, 2.5)
        continue
      }
      if (share < 1) fill(pen, theme.background)
      if (share > 0) fill(pen, colour ?? theme.text, share)
      if (share < 1) stroke(pen, colour ?? theme.text, 1.3)
      else if (radius > 2.5) stroke(pen, theme.background, radius > 4 ? 1.5 : 0.6)
    }
    const captions = [] // Points that all but coincide share one.
    labels.forEach((text, index) => {
      const [x, y] = places[index]
      const near = captions.find(other => Math.hypot(other.x - x, other.y - y) < 1.3 * theme.rem)
      if (near) near.text += `, ${text}`
      else captions.push({ text, x, y })
    })
    for (const { text, x, y } of captions) {
      write(pen, theme, text, x, y - radius - 0.7 * theme.rem, { halo: true, alpha: 1 })
    }
  },
}

function placesOf(points, place) {
  return Array.from({ length: points.length / 2 }, (_, at) =>
    place(points[2 * at], points[2 * at + 1]),
  )
}

// Marks and lines between -127 and 127, on a square canvas whose size the style sheet decides.
export function paintThumbnail(canvas, theme, layers) {
  const side = 4 * theme.rem
  const pen = clearedPen(canvas, side, side, theme)
  const place = (x, y) => [side * (0.5 + x / 282), side * (0.5 - y / 282)]
  const box = { x: 0, y: 0, width: side, height: side }
  for (const layer of layers) LAYERS[layer.draw](pen, theme, layer, place, box)
}

function legendEntry(theme, layer) {
  const reach = 0.7 * theme.rem
  const box = { x: -reach, y: -reach, width: 2 * reach, height: 2 * reach }
  const isLine = layer.draw === "line"
  const points = isLine ? [-reach, 0, reach, 0] : [0, 0]
  const sample = { ...layer, points, size: 0.3, labels: [] }
  const draw = pen => LAYERS[layer.draw](pen, theme, sample, (x, y) => [x, y], box)
  return [layer.name, draw, isLine ? 1.4 : 0.85]
}

// About `count` round numbers, unless the axis brings its own.
function ticks({ low, high, ticks: given, leastStep = 0 }, count) {
  if (given) return given
  const rough = Math.max(leastStep, (high - low) / Math.max(2, count))
  const power = 10 ** Math.floor(Math.log10(rough))
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= 0.8 * rough)
  const first = Math.ceil(low / step)
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step)
}

const TICK_FORMAT = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 })

function tickText(value) {
  const text = Math.abs(value) >= 1e6 ? value.toExponential(1) : TICK_FORMAT.format(value || 0)
  return text.replace("-", "−")
}
