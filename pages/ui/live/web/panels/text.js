// Tables, formulas, sentences and code.

import { children, make, makeButton, setLabel, setText, setTexts } from "../dom.js"
import { plainNumber } from "../saving/csv.js"
import { gridPicture } from "../saving/image.js"
import { Card } from "./groups.js"

export class Table extends Card {
  constructor(board) {
    super(board, "table")
    const scroller = make("div", this.element, "scroller")
    scroller.tabIndex = 0
    this.table = make("table", scroller)
    this.head = make("tr", make("thead", this.table))
    this.body = make("tbody", this.table)
  }

  update(panel) {
    super.update(panel)
    this.table.ariaLabel = panel.title
    setTexts(this.head, "th", panel.head)
    children(this.body, panel.rows.length, () => make("tr", this.body)).forEach((row, index) => {
      const cells = panel.rows[index]
      row.classList.toggle("lit", index === panel.lit)
      children(row, cells.length, () => make("td", row)).forEach((cell, at) => {
        this.fillCell(cell, cells[at])
      })
    })
  }

  picture(theme) {
    return gridPicture(theme, [this.panel.head.map(text => ({ text, bold: true })), ...this.texts])
  }

  numbers() {
    return [this.panel.head, ...this.texts.map(row => row.map(plainNumber))]
  }

  get texts() {
    return this.panel.rows.map(row => row.map(cell => cell.text ?? cell))
  }

  fillCell(cell, content) {
    const { text = content, tone = "", label, command, value } = content
    cell.className = tone
    if (!command) {
      cell.querySelector("button")?.remove()
      return setText(cell, text)
    }
    if (!cell.querySelector("button")) cell.replaceChildren(makeButton(null, "", "", null, "small"))
    cell.firstChild.onclick = () => this.board.command(command, value)
    setLabel(cell.firstChild, label)
    setText(cell.firstChild, text)
  }
}

// A paragraph or a notice.
export class Paragraph {
  constructor(_, kind) {
    this.element = make("p", null, kind)
    if (kind === "notice") this.element.role = "status"
  }

  update({ kind, text, tone }) {
    this.element.className = `${kind} ${tone}`
    setText(this.element, text)
  }
}

export class Code {
  element = Object.assign(make("pre", null, "code"), { tabIndex: 0 })

  update({ pieces }) {
    if (this.element.textContent === pieces.join("")) return
    const piece = (text, at) => (text ? make(["span", "i", "b"][at % 3], null, "", text) : [])
    this.element.replaceChildren(...pieces.flatMap(piece))
  }
}

export class Notes extends Card {
  constructor(board) {
    super(board, "notes")
    this.formulas = make("div", this.element, "formulas")
    this.words = make("p", this.element)
  }

  update(panel) {
    super.update(panel)
    setText(this.words, panel.words)
    setTexts(this.formulas, "div", panel.formulas)
  }
}
