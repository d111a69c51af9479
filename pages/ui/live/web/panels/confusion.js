// The confusion matrix. If it is selectable, a cell sends "choose".

import { make, makeButton } from "../dom.js"
import { plainNumber } from "../saving/csv.js"
import { gridPicture, shortened } from "../saving/image.js"

const [HIT, MISS] = ["#0072b2", "#d55e00"] // As in board.css.
const strength = shade => 0.06 + 0.5 * shade

export class Confusion {
  constructor(board) {
    this.board = board
    this.element = Object.assign(make("div", null, "confusion"), { tabIndex: 0 })
    this.table = Object.assign(make("table", this.element), { ariaLabel: "Confusion matrix" })
  }

  update(panel) {
    this.panel = panel
    const { classes, recall, precision } = panel
    const focused = this.table.querySelector(":focus")?.id
    this.table.replaceChildren()
    this.table.style.setProperty("--classes", classes.length)

    const top = this.table.insertRow()
    top.insertCell()
    make("th", top, "note", "Predicted").colSpan = classes.length
    const heads = this.table.insertRow()
    heading(heads, "col", "note side", "True")
    for (const name of classes) heading(heads, "col", "", name)
    if (recall) heading(heads, "col", "note", "Recall", "The share of this class that was found")

    classes.forEach((name, row) => {
      const line = this.table.insertRow()
      heading(line, "row", "side", name)
      for (const column of classes.keys()) this.addCell(line, panel, row, column)
      if (recall) make("td", line, "", recall[row])
    })

    if (precision) {
      const line = this.table.insertRow()
      const about = "The share of these predictions that was right"
      heading(line, "row", "note side", "Precision", about)
      for (const text of precision) make("td", line, "", text)
    }
    if (focused) this.table.querySelector(`#${focused}`)?.focus()
  }

  picture(theme) {
    const { classes, texts, shades } = this.panel
    const names = classes.map(name => ({ text: shortened(name), bold: true }))
    const cell = (text, row, column) => {
      const isHit = row === column
      return { text, bold: isHit, colour: isHit ? HIT : MISS, shade: strength(shades[row][column]) }
    }
    const cells = texts.map((line, row) => line.map((text, column) => cell(text, row, column)))
    const rows = this.withMargins(["True ↓   Predicted →", ...names], names, cells)
    return gridPicture(theme, rows, { ruled: false, least: 2.2 * theme.rem })
  }

  numbers() {
    const { classes, texts } = this.panel
    const head = ["True class", ...classes.map(name => `Predicted ${name}`)]
    const cells = texts.map(line => line.map(plainNumber))
    return this.withMargins(head, classes, cells)
  }

  withMargins(head, names, cells) {
    const { recall, precision } = this.panel
    const rows = [head, ...cells.map((line, row) => [names[row], ...line])]
    if (!recall) return rows
    const last = ["Recall", ...recall]
    return [...rows.map((line, row) => [...line, last[row]]), ["Precision", ...precision, ""]]
  }

  addCell(line, { classes, texts, shades, selectable, chosen }, row, column) {
    const text = texts[row][column]
    const cell = make("td", line, row === column ? "cell hit" : "cell miss", selectable ? "" : text)
    cell.style.setProperty("--shade", `${100 * strength(shades[row][column])}%`)
    if (!selectable) return
    const label = `${text}: ${classes[row]}, predicted ${classes[column]}`
    const button = makeButton(cell, text, label, () => this.board.command("choose", [row, column]))
    button.id = `cell-${row}-${column}`
    button.ariaPressed = chosen?.[0] === row && chosen[1] === column
  }
}

function heading(line, scope, className, text, title = "") {
  Object.assign(make("th", line, className, text), { scope, title })
}
