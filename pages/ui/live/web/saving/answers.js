// The views of a picture's answer, with what saves them: bars, galleries and a pixel's workings.

import { make } from "../dom.js"
import { Gallery, Shares } from "../panels/gallery.js"
import { fill, PALETTE, textWidth, write } from "../pictures/paint.js"
import { Workings } from "../pictures/workings.js"
import { plainNumber } from "./csv.js"
import { gridPicture, ruler, shortened, tilesPicture } from "./image.js"

const BAR = { length: 360, height: 18, pitch: 28, text: 60 }
const GAP = 12
const LABEL = 24

// Holds a view that has no heading, and keeps a margin beside it for the button.
class Margined {
  element = make("div", null, "margined")

  constructor(board, view) {
    Object.assign(this, { board, view })
    this.element.append(view.element)
  }

  update(panel) {
    this.panel = { title: panel.label ?? "Probabilities", ...panel }
    this.view.update(panel)
  }
}

export class SavedShares extends Margined {
  constructor(board) {
    super(board, new Shares())
  }

  picture(theme) {
    return sharesPicture(theme, this.panel)
  }

  numbers() {
    const { names, shares } = this.panel
    return [["Class", "Probability"], ...names.map((name, at) => [name, shares[at]])]
  }
}

export class SavedGallery extends Margined {
  constructor(board) {
    super(board, new Gallery(board))
  }

  update(panel) {
    super.update({ ...panel, size: 0.9 * panel.size }) // The margin must not cost a row a picture.
  }

  picture(theme) {
    return tilesPicture(theme, this.panel.tiles)
  }
}

export class SavedWorkings extends Workings {
  update(panel) {
    this.panel = panel
    super.update(panel)
  }

  picture(theme) {
    return workingsPicture(theme, this.panel)
  }

  numbers() {
    const cells = item =>
      rowsOf(item).flatMap((texts, row) =>
        texts.map((text, column) => [item.label, row + 1, column + 1, plainNumber(text)]),
      )
    const named = this.panel.items.filter(item => item.label)
    return [["Part", "Row", "Column", "Value"], ...named.flatMap(cells)]
  }
}

function sharesPicture(theme, { names, shares, texts, lit }) {
  const labels = names.map(shortened)
  const left = GAP + Math.max(...labels.map(name => textWidth(ruler, theme, name, 0.9, true)))
  const draw = pen =>
    labels.forEach((name, at) => {
      const [middle, bold] = [(at + 0.5) * BAR.pitch, at === lit]
      const bar = (share, colour, alpha) => {
        pen.beginPath()
        pen.rect(left, middle - BAR.height / 2, share * BAR.length, BAR.height)
        fill(pen, colour, alpha)
      }
      bar(1, theme.text, 0.07)
      bar(shares[at], PALETTE.positive, bold ? 1 : 0.5)
      const style = { size: 0.9, align: "right", alpha: 1, bold }
      write(pen, theme, name, left - GAP, middle, style)
      write(pen, theme, texts[at], left + BAR.length + BAR.text, middle, style)
    })
  return { width: left + BAR.length + BAR.text, height: names.length * BAR.pitch, draw }
}

// An item is a sign, a figure or a grid. The grids go on one line, and the rest below them.
function workingsPicture(theme, { items }) {
  const count = 1 + items.findLastIndex(item => item.texts)
  const [grids, rest] = [items.slice(0, count), items.slice(count)].map(some => sum(theme, some))
  const draw = pen => {
    grids.draw(pen)
    pen.translate(0, grids.height + GAP)
    rest.draw(pen)
  }
  return {
    width: Math.max(grids.width, rest.width),
    height: grids.height + GAP + rest.height,
    draw,
  }
}

function rowsOf(item) {
  const { texts = [item.text ?? item], columns = 1 } = item
  const length = Math.ceil(texts.length / columns)
  return Array.from({ length }, (_, row) => texts.slice(row * columns, (row + 1) * columns))
}

function sum(theme, items) {
  let width = 0
  const parts = items.map(item => {
    const cell = text => (item.label ? { text, colour: theme.text, shade: 0.07 } : text)
    const cells = rowsOf(item).map(row => row.map(cell))
    const { label = "" } = item
    const labelWidth = textWidth(ruler, theme, label, 0.85) / cells[0].length - 2 * GAP
    const grid = gridPicture(theme, cells, { ruled: false, least: Math.max(0, labelWidth + 4) })
    width += grid.width
    return { ...grid, label, left: width - grid.width }
  })
  const height = Math.max(0, ...parts.map(part => part.height))
  const draw = pen => {
    for (const part of parts) {
      pen.save()
      pen.translate(part.left, LABEL + (height - part.height) / 2)
      write(pen, theme, part.label, part.width / 2, -LABEL / 2, { size: 0.85 })
      part.draw(pen)
      pen.restore()
    }
  }
  return { width, height: LABEL + height, draw }
}
