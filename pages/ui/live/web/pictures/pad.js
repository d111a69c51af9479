// A pad to draw on. It shows its own ink at once, and sends the strokes to Python.

import { followDrags } from "./hand.js"
import { fill, Picture, stroke, write } from "./paint.js"
import { paintTile, sheetOf } from "./tiles.js"

const [PAPER, INK] = ["#000000", "#ffffff"] // As the network sees them, in either theme.
const LEAST_STEP = 0.012 // Of the pad's width.

export class Pad extends Picture {
  static saves = false
  strokes = [] // Each is x, y, x, y, ...

  constructor(board) {
    super(board, "pad")
    followDrags(board, this.canvas, () => this.panel.name && ((...hand) => this.follow(...hand)))
  }

  update(panel) {
    if (this.drawing) return // Only the hand has news for it, and a repaint would delay the maps.
    // An old frame must not rub out what the hand has drawn since.
    if (!this.panel || !this.board.behind) {
      this.strokes = panel.drawing.split(";").flatMap(text => (text ? [text.split(",")] : []))
    }
    this.canvas.classList.toggle("open", Boolean(panel.name))
    const shown = this.strokes.length ? "Your drawing." : panel.picture ? "A picture." : "Empty."
    super.update({ description: shown, ...panel })
  }

  follow(phase, x, y) {
    const { name, live, reach, mostPoints } = this.panel
    const place = [x / this.width, y / this.height].map(share =>
      Math.round(reach * Math.min(1, Math.max(0, share))),
    )
    const [lastX, lastY] = this.strokes.at(-1)?.slice(-2) ?? []
    const moved = Math.hypot(place[0] - lastX, place[1] - lastY) >= LEAST_STEP * reach
    const grows = (phase === "start" || moved) && this.strokes.flat().length < 2 * mostPoints
    this.drawing = phase !== "end"
    if (grows) {
      if (phase === "start") this.strokes.push([])
      this.strokes.at(-1).push(...place)
      this.repaint()
    }
    if (live ? grows : !this.drawing) this.board.command(name, this.strokes.join(";"), this)
  }

  paint(pen, theme) {
    const { width, height, panel, strokes } = this
    pen.beginPath()
    pen.rect(0, 0, width, height)
    fill(pen, PAPER)
    if (!strokes.length && panel.picture) {
      paintTile(pen, sheetOf(panel.picture), 0, { x: 0, y: 0, width, height })
    }
    if (!strokes.length && panel.name) {
      const y = panel.picture ? 0.9 * theme.rem : height / 2
      const light = { ...theme, text: INK, background: PAPER }
      write(pen, light, "Draw here", width / 2, y, { size: 1, alpha: 0.9, halo: true })
    }
    pen.beginPath()
    for (const numbers of strokes) {
      const at = index => [numbers[index], numbers[index + 1]].map(n => (n * width) / panel.reach)
      pen.moveTo(...at(0))
      for (let index = 0; index < numbers.length; index += 2) pen.lineTo(...at(index))
      const [x, y] = at(numbers.length - 2)
      pen.lineTo(x + 0.01, y) // A line of no length would leave no dot.
    }
    pen.lineCap = "round"
    stroke(pen, INK, width / 18)
  }
}
