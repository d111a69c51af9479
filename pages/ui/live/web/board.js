// <theta-board>: unpacks each frame, updates its panels in place, and asks for the next.

const RETRY_MILLISECONDS = 3000

class Group {
  constructor(board, kind) {
    this.board = board
    this.element = make("div", null, kind)
    this.views = []
  }

  update({ panels }) {
    for (const view of this.views.splice(panels.length)) view.element.remove()
    panels.forEach((panel, index) => {
      const old = this.views[index]
      if (old?.kind !== panel.kind) {
        const view = (this.views[index] = new VIEWS[panel.kind](this.board, panel.kind))
        view.kind = panel.kind
        old ? old.element.replaceWith(view.element) : this.element.append(view.element)
      }
      this.views[index].element.style.setProperty("--grow", panel.grow ?? 1)
      this.views[index].update(panel)
    })
  }
}

const VIEWS = {
  row: Group,
  column: Group,
  plot: Plot,
  diagram: Diagram,
  table: Table,
  notes: Notes,
  transport: Transport,
}

class Board extends HTMLElement {
  commands = [] // Sent, but not yet confirmed by a frame.
  asked = 0
  framesDrawn = 0

  constructor() {
    super()
    const shadow = this.attachShadow({ mode: "open" })
    make("style", shadow, "", STYLE)
    this.root = new Group(this, "column")
    shadow.append(this.root.element)
  }

  receive(bytes, send) {
    this.send = send
    clearTimeout(this.timer)
    cancelAnimationFrame(this.drawing)
    this.drawing = requestAnimationFrame(() => this.draw(unpack(bytes)))
  }

  draw({ panels, again, done }) {
    this.done = done
    this.commands = this.commands.filter(command => command.id > done)
    if (again !== null) this.askIn(this.asked + 1000 * again - performance.now())
    else if (this.commands.length) this.askIn(RETRY_MILLISECONDS)
    const style = getComputedStyle(this)
    this.theme = {
      rem: parseFloat(style.fontSize),
      font: style.fontFamily,
      text: style.color,
      background: style.getPropertyValue("--st-background-color"),
    }
    this.root.update({ panels: [panels] })
    this.framesDrawn++
  }

  command(name, value) {
    this.commands.push({ id: (this.commands.at(-1)?.id ?? this.done) + 1, name, value })
    this.ask()
  }

  ask() {
    if (!this.isConnected) return
    this.asked = performance.now()
    this.send({ time: this.asked, commands: this.commands })
    this.askIn(RETRY_MILLISECONDS)
  }

  askIn(milliseconds) {
    clearTimeout(this.timer)
    if (milliseconds <= 0) this.ask()
    else this.timer = setTimeout(() => this.ask(), milliseconds)
  }
}

// The reverse of `pack` in board.py.
function unpack(bytes) {
  const start = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true)
  const types = { int8: Int8Array, float32: Float32Array }
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, start)), (_, value) => {
    if (!value?.array) return value
    const from = bytes.byteOffset + start + value.at
    return new types[value.array](bytes.buffer.slice(from, from + value.bytes))
  })
}

export default function () {
  if (!customElements.get("theta-board")) customElements.define("theta-board", Board)
}
