// Tables and formulas.

class Table extends Card {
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
    children(this.head, panel.head.length, () => make("th", this.head)).forEach((cell, index) =>
      setText(cell, panel.head[index]),
    )
    children(this.body, panel.rows.length, () => make("tr", this.body)).forEach((row, index) => {
      const cells = panel.rows[index]
      row.classList.toggle("lit", index === panel.lit)
      children(row, cells.length, () => make("td", row)).forEach((cell, at) =>
        this.fillCell(cell, cells[at]),
      )
    })
  }

  fillCell(cell, content) {
    const { text = content, tone = "", label, command, value } = content
    cell.className = tone
    if (!command) {
      cell.querySelector("button")?.remove()
      return setText(cell, text)
    }
    if (!cell.querySelector("button")) cell.replaceChildren(makeButton(null, "", "", null, "small"))
    const onclick = () => this.board.command(command, value)
    Object.assign(cell.firstChild, { title: label, ariaLabel: label, onclick })
    setText(cell.firstChild, text)
  }
}

class Notes extends Card {
  constructor(board) {
    super(board, "notes")
    this.formulas = make("div", this.element, "formulas")
    this.words = make("p", this.element)
  }

  update(panel) {
    super.update(panel)
    setText(this.words, panel.words)
    children(this.formulas, panel.formulas.length, () => make("div", this.formulas)).forEach(
      (line, index) => setText(line, panel.formulas[index]),
    )
  }
}
