// The arithmetic behind one pixel: grids of numbers, their sum, and each incoming map's share.

import { children, make, makeButton, setLabel, setText } from "../dom.js"
import { colourOf, paintTile, sheetOf } from "./tiles.js"

export class Workings {
  constructor(board) {
    this.board = board
    this.element = make("div", null, "workings")
    const top = make("div", this.element, "top")
    this.title = make("span", top, "title")
    this.words = make("span", top, "words")
    const body = make("div", this.element, "body")
    this.grids = make("div", body, "items")
    const rest = make("div", body, "rest")
    this.figures = make("div", rest, "items")
    this.parts = make("div", rest, "parts")
  }

  update({ title, words, items, parts, command, chosen }) {
    this.element.classList.toggle("chosen", chosen)
    setText(this.title, title)
    setText(this.words, words)
    const count = 1 + items.findLastIndex(item => item.texts)
    showItems(this.grids, items.slice(0, count))
    showItems(this.figures, items.slice(count))
    this.showParts(parts, command)
  }

  showParts(parts, command) {
    const makePart = index => {
      const button = makeButton(this.parts, "", "", () => this.board.command(command, index))
      button.append(make("canvas"), make("canvas"), make("span"))
    }
    const sheets = parts && [sheetOf(parts.inputs), sheetOf(parts.weights)]
    children(this.parts, parts?.texts.length ?? 0, makePart).forEach((button, index) => {
      sheets.forEach((sheet, at) => {
        const size = { width: sheet.columns, height: sheet.rows }
        const pen = Object.assign(button.children[at], size).getContext("2d")
        paintTile(pen, sheet, index, { x: 0, y: 0, ...size })
      })
      setText(button.lastChild, parts.texts[index])
      setLabel(button, `Map ${index + 1}, times its weights, adds ${parts.texts[index]}`)
      Object.assign(button, {
        ariaPressed: index === parts.chosen,
        disabled: parts.chosen === null,
      })
    })
    this.parts.classList.toggle("few", parts?.texts.length <= 3)
  }
}

// An item is a sign, a figure or a grid.
function showItems(parent, items) {
  const makeItem = () => make("div", parent).append(make("span"), make("div"))
  children(parent, items.length, makeItem).forEach((element, index) => {
    const item = items[index]
    const [label, content] = element.children
    element.className = item.texts ? "grid" : item.label ? "figure" : "sign"
    setText(label, item.label ?? "")
    content.style.setProperty("--columns", item.columns ?? 1)
    const texts = item.texts ?? [item.text ?? item]
    children(content, texts.length, () => make("span", content)).forEach((cell, at) => {
      setText(cell, texts[at])
      const colour = item.shades && colourOf(item.shades[at], item.scale)
      cell.style.background = colour ? `rgb(${colour})` : ""
      cell.style.color = colour ? textOn(colour) : ""
    })
  })
}

// Black or white, whichever has more contrast by WCAG's formula.
function textOn(colour) {
  const [red, green, blue] = colour.map(level => ((level / 255 + 0.055) / 1.055) ** 2.4)
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "black" : "white"
}

// The answers beside the pad.
export class Figures {
  element = make("dl", null, "figures")

  update({ readouts }) {
    const entries = Object.entries(readouts)
    const makeReadout = () => make("div", this.element).append(make("dt"), make("dd"))
    children(this.element, entries.length, makeReadout).forEach((readout, index) => {
      setText(readout.firstChild, entries[index][0])
      setText(readout.lastChild, entries[index][1])
    })
  }
}
