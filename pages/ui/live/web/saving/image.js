// A panel as a PNG for a report: dark on white, and the same on any screen.
//
// `view.picture(theme)` gives, or promises, a `width` and a `height`, a function `draw(pen)`, and
// perhaps a `legend` like that of Picture.setLegend.

import { make } from "../dom.js"
import { clearedPen, fill, stroke, textWidth, write } from "../pictures/paint.js"

const PAPER = { rem: 16, scale: 3, text: "#101820", background: "#ffffff", dark: false }
const MOST_PIXELS = 16e6 // An iPhone makes no larger canvas.
const MARGIN = 14
const LINE = 24
const LONGEST_NAME = 30 // As in a report.
const CELL = { height: 30, padding: 11, size: 0.9 }
const TILE = { row: 600, least: 110, gap: 12, line: 18 }

export async function imageOf(view) {
  const theme = { ...PAPER, font: view.board.theme.font }
  const { title, caption = "" } = view.panel
  const { width, height, draw, legend = [] } = await view.picture(theme)
  const inner = Math.max(width, 20 * theme.rem)
  const words = (text, size, bold) =>
    (text.match(/\S+/g) ?? []).map(word => wordPiece(theme, word, size, bold))
  const keys = legend.map(entry => legendPiece(theme, ...entry))
  const lines = [words(title, 1.1, true), words(caption, 0.9, false), keys].flatMap(pieces =>
    wrapped(pieces, inner),
  )
  const top = MARGIN + LINE * lines.length + 6
  const [across, down] = [inner + 2 * MARGIN, top + height + MARGIN]
  const scale = Math.min(theme.scale, Math.sqrt(MOST_PIXELS / (across * down)))
  const canvas = make("canvas")
  const pen = clearedPen(canvas, across, down, { ...theme, scale })
  pen.rect(0, 0, across + 1, down + 1)
  fill(pen, theme.background)
  lines.forEach((pieces, row) => {
    for (const piece of pieces)
      drawAt(pen, MARGIN + piece.x, MARGIN + LINE * (row + 0.5), piece.draw)
  })
  drawAt(pen, MARGIN, top, draw)
  return new Promise(resolve => canvas.toBlob(resolve))
}

function drawAt(pen, x, y, draw) {
  pen.save()
  pen.translate(x, y)
  pen.beginPath()
  draw(pen)
  pen.restore()
}

export const ruler = new OffscreenCanvas(1, 1).getContext("2d")

export function shortened(name) {
  const letters = [...name]
  return letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : name
}

function wordPiece(theme, word, size, bold) {
  const draw = pen => write(pen, theme, word, 0, 0, { size, bold, align: "left", alpha: 1 })
  return { width: textWidth(ruler, theme, `${word} `, size, bold), draw }
}

function legendPiece(theme, name, drawSample, rems = 1.4) {
  const [sample, label] = [rems * theme.rem, wordPiece(theme, name, 0.85, false)]
  const draw = pen => {
    drawAt(pen, sample / 2, 0, drawSample)
    drawAt(pen, sample + 4, 0, label.draw)
  }
  return { width: sample + label.width + 14, draw }
}

// Shares pieces out among lines, and gives each its `x`.
function wrapped(pieces, width) {
  const lines = []
  let x = Infinity
  for (const piece of pieces) {
    if (x + piece.width > width) [x] = [0, lines.push([])]
    lines.at(-1).push({ ...piece, x })
    x += piece.width
  }
  return lines
}

// The picture of a table. A cell is text, or has `text`, `bold`, and a `colour` with its `shade`.
export function gridPicture(theme, rows, { ruled = true, least = 0 } = {}) {
  const cells = rows.map(row => row.map(cell => (typeof cell === "string" ? { text: cell } : cell)))
  const widthOf = ({ text, bold } = { text: "" }) => textWidth(ruler, theme, text, CELL.size, bold)
  const widths = cells[0].map(
    (_, column) => Math.max(least, ...cells.map(row => widthOf(row[column]))) + 2 * CELL.padding,
  )
  const lefts = widths.reduce((edges, width) => edges.concat(edges.at(-1) + width), [0])
  const draw = pen =>
    cells.forEach((row, line) => {
      const top = line * CELL.height
      row.forEach(({ text, bold, colour, shade }, column) => {
        pen.beginPath()
        pen.roundRect(lefts[column] + 1, top + 1, widths[column] - 2, CELL.height - 2, 4)
        if (colour) fill(pen, colour, shade)
        const middle = [lefts[column] + widths[column] / 2, top + CELL.height / 2 + 1]
        write(pen, theme, text, ...middle, { size: CELL.size, bold, alpha: 1 })
      })
      if (!ruled || !line) return
      pen.beginPath()
      pen.moveTo(0, top)
      pen.lineTo(lefts.at(-1), top)
      stroke(pen, theme.text, 1, line === 1 ? 0.6 : 0.15)
    })
  return { width: lefts.at(-1), height: cells.length * CELL.height, draw }
}

// Small pictures side by side. Each tile has the `source` of an image, and `lines` to go under it.
export async function tilesPicture(theme, tiles) {
  const images = tiles.map(({ source }) => Object.assign(new Image(), { src: source }))
  await Promise.all(images.map(image => image.decode()))
  const across = Math.min(tiles.length, tiles.length > 20 ? 8 : 4)
  const side = Math.max(TILE.least, TILE.row / Math.max(2, across))
  const tall = side * Math.max(...images.map(image => image.height / image.width))
  const pieces = line => (line.match(/\S+/g) ?? []).map(word => wordPiece(theme, word, 0.85, false))
  const captions = tiles.map(({ lines }) => lines.flatMap(line => wrapped(pieces(line), side)))
  const [wide, high] = [side + TILE.gap, tall + TILE.gap]
  const pitch = high + TILE.line * Math.max(...captions.map(lines => lines.length))
  const drawTile = (pen, image, lines) => {
    pen.imageSmoothingEnabled = false
    pen.drawImage(image, 0, 0, side, (side * image.height) / image.width)
    pen.rect(0, 0, side, pitch) // A long word must not run under the next picture.
    pen.clip()
    lines.forEach((words, row) => {
      for (const word of words) drawAt(pen, word.x, high + TILE.line * row, word.draw)
    })
  }
  const draw = pen =>
    images.forEach((image, at) => {
      const corner = [wide * (at % across), pitch * Math.floor(at / across)]
      drawAt(pen, ...corner, () => drawTile(pen, image, captions[at]))
    })
  return { width: wide * across - TILE.gap, height: pitch * Math.ceil(tiles.length / across), draw }
}
