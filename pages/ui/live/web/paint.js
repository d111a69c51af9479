// Canvas drawing that plots and the diagram share.

// A card whose picture is repainted for each frame, and whenever its size changes.
class Picture extends Card {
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

  // Each entry is a name and a function that draws its sample around (0, 0).
  setLegend(entries) {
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

function clearedPen(canvas, width, height, theme) {
  const scale = window.devicePixelRatio
  const [across, down] = [Math.round(width * scale), Math.round(height * scale)]
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down })
  }
  const pen = canvas.getContext("2d")
  pen.setTransform(scale, 0, 0, scale, 0, 0)
  pen.clearRect(0, 0, width + 1, height + 1)
  Object.assign(pen, { lineJoin: "round", lastFont: null, inks: theme.dark ? ON_DARK : {} })
  return pen
}

function stroke(pen, colour, width, alpha = 1, dashes = []) {
  Object.assign(pen, {
    strokeStyle: pen.inks[colour] ?? colour,
    lineWidth: width,
    globalAlpha: alpha,
  })
  pen.setLineDash(dashes)
  pen.stroke()
  pen.globalAlpha = 1
}

function fill(pen, colour, alpha = 1) {
  Object.assign(pen, { fillStyle: pen.inks[colour] ?? colour, globalAlpha: alpha })
  pen.fill()
  pen.globalAlpha = 1
}

function write(pen, theme, text, x, y, options = {}) {
  const { size = 0.78, align = "center", alpha = 0.75, bold = false, halo = false } = options
  setFont(pen, theme, size, bold ? 600 : 400)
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

function setFont(pen, theme, size, weight) {
  const font = `${weight} ${size * theme.rem}px ${theme.font}`
  if (pen.lastFont !== font) pen.font = pen.lastFont = font // Setting it is slow, even unchanged.
}

function textWidth(pen, theme, text, size) {
  setFont(pen, theme, size, 400)
  return pen.measureText(text).width
}

const scratches = new Map()
const colourTables = new Map()

function remembered(cache, key, compute) {
  if (!cache.has(key)) cache.set(key, compute())
  return cache.get(key)
}

// A pixel for each signed byte: the further from 0, the more opaque.
function colourTable(positive, negative, strength) {
  const bytes = Array.from({ length: 256 }, (_, index) => {
    const colour = index < 128 ? negative : positive
    const channels = [1, 3, 5].map(at => parseInt(colour?.slice(at, at + 2), 16))
    return [...channels, colour ? 2 * Math.abs(index - 128) * strength : 0]
  })
  return new Uint32Array(Uint8ClampedArray.from(bytes.flat()).buffer)
}

// Colours a box by a square of signed bytes, whose first row is at the bottom.
function paintShades(pen, values, { positive, negative }, box, strength) {
  const side = Math.round(Math.sqrt(values.length))
  const table = remembered(colourTables, `${positive} ${negative} ${strength}`, () =>
    colourTable(positive, negative, strength),
  )
  const image = new ImageData(side, side)
  const pixels = new Uint32Array(image.data.buffer)
  for (let row = 0; row < side; row++) {
    for (let column = 0; column < side; column++) {
      pixels[(side - 1 - row) * side + column] = table[128 + values[row * side + column]]
    }
  }
  const scratch = remembered(scratches, side, () => new OffscreenCanvas(side, side))
  scratch.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0)
  // The outermost values lie on the box's edges, so half of their pixels is left out.
  pen.drawImage(scratch, 0.5, 0.5, side - 1, side - 1, box.x, box.y, box.width, box.height)
}

// Marching squares: adds the line along which the values cross `level`.
function traceContour(pen, values, level, box) {
  const side = Math.round(Math.sqrt(values.length))
  const [across, up] = [box.width / (side - 1), box.height / (side - 1)]
  const corners = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
    [0, 0],
  ]
  for (let row = 0; row < side - 1; row++) {
    for (let column = 0; column < side - 1; column++) {
      let crossings = 0
      for (let edge = 0; edge < 4; edge++) {
        const from = corners[edge],
          to = corners[edge + 1]
        const a = values[(row + from[1]) * side + column + from[0]] - level
        const b = values[(row + to[1]) * side + column + to[0]] - level
        if (a > 0 === b > 0) continue
        const share = a / (a - b)
        const x = box.x + across * (column + from[0] + share * (to[0] - from[0]))
        const y = box.y + box.height - up * (row + from[1] + share * (to[1] - from[1]))
        pen[crossings++ % 2 ? "lineTo" : "moveTo"](x, y)
      }
    }
  }
}

function traceShape(pen, shape, x, y, radius) {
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
