// A network's stages as blocks of small maps. Pointing at a pixel asks Python for its workings.

import { setText } from "../dom.js"
import { arrange } from "./arrange.js"
import { fill, PALETTE, Picture, stroke, textWidth, write } from "./paint.js"
import { paintTile, sheetOf } from "./tiles.js"

const CHOSEN = "#FF5C8A" // Stands out on every scale of tiles.js, and on either theme.
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }

export class Layers extends Picture {
  constructor(board) {
    super(board, "layers")
    this.canvas.onpointermove = event => {
      if (event.pointerType !== "touch") this.point(event, false)
    }
    this.canvas.onclick = event => this.point(event, true)
    this.canvas.onpointerleave = () => (this.pinned = false)
    this.canvas.onkeydown = event => this.press(event)
  }

  update(panel) {
    this.sheets = panel.stages.map((stage, at) => stage.values && sheetOf(stage, this.sheets?.[at]))
    if (panel.command) Object.assign(this.canvas, { tabIndex: 0, role: "application" })
    if (!this.board.behind) this.spot = panel.spot
    setText(this.legend, panel.hint ?? "")
    super.update(panel)
  }

  savedSize() {
    return this.panel.command ? [64, 22] : [36, 18]
  }

  // The shades on screen, and the answers' probabilities.
  numbers() {
    const rows = this.panel.stages.flatMap(({ title, shape, values, shares, names }, at) => {
      const [, channels, height, width] = shape
      return Array.from(values ?? shares, (value, index) => {
        const map = Math.floor(index / (height * width * channels))
        const place = [
          (index / (height * width)) % channels,
          (index / width) % height,
          index % width,
        ]
        const shade = Number((values ? value / 127 : value).toFixed(3))
        return [at, title, names?.[map] ?? map + 1, ...place.map(n => 1 + Math.floor(n)), shade]
      })
    })
    return [["Stage", "Name", "Map", "Colour", "Row", "Column", "Shade"], ...rows]
  }

  // A click holds a pixel, so that the pointer can cross other maps on its way to the workings.
  point({ offsetX, offsetY }, pin) {
    if (!this.panel.command) return
    const spot = this.spotAt(offsetX, offsetY)
    this.canvas.style.cursor = spot ? "crosshair" : ""
    if (pin) this.pinned = Boolean(spot) && !(this.pinned && String(spot) === String(this.spot))
    if (spot && (pin || !this.pinned)) this.choose(spot)
  }

  spotAt(x, y) {
    for (const [stage, { tiles }] of this.blocks?.entries() ?? []) {
      const [, , rows, columns] = this.panel.stages[stage].shape
      for (const [index, tile] of tiles.entries()) {
        const [across, down] = [(x - tile.x) / tile.width, (y - tile.y) / tile.height]
        if (stage && Math.min(across, down) >= 0 && Math.max(across, down) < 1) {
          return [stage, index, Math.floor(down * rows), Math.floor(across * columns)]
        }
      }
    }
    return null
  }

  press(event) {
    const { stages, command } = this.panel
    if (!command || !ARROWS[event.key]) return
    event.preventDefault()
    const [down, right] = ARROWS[event.key]
    const within = (value, count) => Math.max(0, Math.min(count - 1, value))
    let [stage, map, row, column] = this.spot
    if (event.shiftKey)
      [stage, map] = [Math.max(1, within(stage + right, stages.length)), map + down]
    else if (stages[stage].shape[2] === 1) map += down + right
    else [row, column] = [row + down, column + right]
    const [count, , rows, columns] = stages[stage].shape
    this.choose([stage, within(map, count), within(row, rows), within(column, columns)])
  }

  choose(spot) {
    if (String(spot) === String(this.spot)) return
    this.spot = spot
    this.board.command(this.panel.command, spot, this)
  }

  paint(pen, theme) {
    const { stages } = this.panel
    const { blocks, height } = arrange(stages, this.width, this.height, theme.rem)
    this.blocks = blocks
    this.area.style.minHeight = height ? `${height}px` : ""
    // Each map gets a rim, since it may have the colour of the page.
    Object.assign(pen, { fillStyle: theme.text, globalAlpha: 0.2 })
    for (const tile of blocks.flatMap(({ tiles }, at) => (stages[at].shares ? [] : tiles))) {
      pen.fillRect(tile.x - 1, tile.y - 1, tile.width + 2, tile.height + 2)
    }
    pen.globalAlpha = 1
    stages.forEach((stage, at) => {
      const { tiles, heading, arrow } = blocks[at]
      const [x, y, align] = heading
      write(pen, theme, stage.title, x, y, { align, size: 0.85, alpha: 1, bold: true })
      if (align === "center") write(pen, theme, stage.note, x, y + theme.rem)
      else write(pen, theme, stage.note, this.width, y, { align: "right" })
      if (arrow && this.panel.command) write(pen, theme, "›", ...arrow, { size: 1.4, alpha: 0.4 })
      if (stage.shares) paintAnswers(pen, theme, stage, tiles)
      else for (const [index, tile] of tiles.entries()) paintTile(pen, this.sheets[at], index, tile)
    })
    if (this.panel.spot) this.paintWorkings(pen, theme, !height)
  }

  paintWorkings(pen, theme, withLines) {
    const { spot, boxes, lines } = this.panel
    const target = this.boxOf(...spot)
    const isAnswer = Boolean(this.panel.stages[spot[0]].shares)
    const [toX, toY] = [target.x + (isAnswer ? 0 : target.width / 2), target.y + target.height / 2]
    for (const [stage, map, row, column, strength] of withLines ? lines : []) {
      const from = this.boxOf(stage, map, row, column)
      const [x, y] = [from.x + from.width / 2, from.y + from.height / 2]
      pen.beginPath()
      pen.moveTo(x, y)
      pen.bezierCurveTo((x + toX) / 2, y, (x + toX) / 2, toY, toX, toY)
      const colour = strength < 0 ? PALETTE.negative : CHOSEN
      stroke(pen, colour, 0.6 + 1.4 * Math.abs(strength), 0.3 + 0.6 * Math.abs(strength))
    }
    pen.beginPath()
    // The stages in between would only be clutter.
    for (const [stage, only, top, left, side] of new Set(
      [boxes[0], boxes.at(-1)].filter(Boolean),
    )) {
      for (const map of only < 0 ? this.blocks[stage].tiles.keys() : [only]) {
        const { x, y, width, height } = this.boxOf(stage, map, top, left)
        pen.rect(x, y, side * width, side * height)
      }
    }
    stroke(pen, CHOSEN, 1.25)
    for (const box of [this.blocks[spot[0]].tiles[spot[1]], target]) {
      pen.beginPath()
      pen.rect(box.x - 1, box.y - 1, box.width + 2, box.height + 2)
      stroke(pen, CHOSEN, theme.rem / 8)
    }
  }

  boxOf(stage, map, row, column) {
    const [, , rows, columns] = this.panel.stages[stage].shape
    const tile = this.blocks[stage].tiles[map]
    const [width, height] = [tile.width / columns, tile.height / rows]
    return { x: tile.x + column * width, y: tile.y + row * height, width, height }
  }
}

// Each answer's bar lies behind its name and its figure. In a tall tile, it grows upwards.
function paintAnswers(pen, theme, { shares, names, texts }, tiles) {
  const most = Math.max(...shares)
  tiles.forEach(({ x, y, width, height }, index) => {
    const [share, upright, { rem }] = [shares[index], height > width, theme]
    const bar = upright
      ? [x, y + (1 - share) * height, width, share * height]
      : [x, y, share * width, height]
    for (const [box, colour, alpha] of [
      [[x, y, width, height], theme.text, 0.07],
      [bar, PALETTE.positive, theme.dark ? 0.5 : 0.4],
    ]) {
      pen.beginPath()
      pen.roundRect(...box, 3)
      fill(pen, colour, alpha)
    }
    if (height < 0.7 * rem) return
    const size = Math.min(names[index].length > 2 ? 0.85 : 1.1, height / rem)
    const [bold, room] = [share === most, upright ? width : width - 3.4 * rem]
    const name = shortened(names[index], text => textWidth(pen, theme, text, size) <= room)
    const figure = { bold, alpha: bold ? 1 : 0.7, size: Math.min(size, upright ? 0.7 : 0.85) }
    if (upright) {
      write(pen, theme, name, x + width / 2, y + height - rem, { size, bold, alpha: 1 })
      write(pen, theme, texts[index], x + width / 2, y + 0.7 * rem, figure)
      return
    }
    write(pen, theme, name, x + 0.4 * rem, y + height / 2, { size, bold, alpha: 1, align: "left" })
    write(pen, theme, texts[index], x + width - 4, y + height / 2, { ...figure, align: "right" })
  })
}

function shortened(text, fits) {
  const letters = [...text].slice(0, 40)
  if (fits(text)) return text
  while (letters.length > 1 && !fits(`${letters.join("")}…`)) letters.pop()
  return `${letters.join("")}…`
}
