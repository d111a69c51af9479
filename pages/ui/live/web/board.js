// <theta-board>: unpacks each frame, updates its panels in place, and asks for the next.

const RETRY_SECONDS = 1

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
  commands = [] // Sent, but not yet confirmed.
  turn = 0 // Goes up whenever the feed being followed is out of date.
  framesDrawn = 0

  constructor() {
    super()
    const shadow = this.attachShadow({ mode: "open" })
    make("style", shadow, "", STYLE)
    this.root = new Group(this, "column")
    shadow.append(this.root.element)
  }

  // A frame from a run of the page.
  receive({ panels, done, feed }, send) {
    Object.assign(this, { done, send })
    this.commands = this.commands.filter(command => command.id > done)
    this.readTheme()
    this.draw(panels)
    this.turn++
    if (feed) this.follow(feed, this.turn)
  }

  // Keeps one frame on its way while the last is drawn, and never more.
  async follow(feed, turn) {
    const wanted = () => turn === this.turn && this.isConnected
    let asked = 0
    const ask = async seconds => {
      await new Promise(resolve => setTimeout(resolve, asked + 1000 * seconds - performance.now()))
      asked = performance.now()
      return wanted() ? fetchFrame(feed) : null
    }
    for (let coming = ask(0); coming;) {
      const frame = await coming
      coming = frame?.again === null ? null : ask(frame?.again ?? RETRY_SECONDS)
      await new Promise(requestAnimationFrame) // In a hidden tab this waits, and so does training.
      if (!wanted()) return
      if (frame) this.draw(frame.panels)
    }
    this.command("rest")
  }

  readTheme() {
    const style = getComputedStyle(this)
    this.theme = {
      rem: parseFloat(style.fontSize),
      font: style.fontFamily,
      text: style.color,
      dark: Number(style.color.match(/\d+/)) > 127, // The text is light.
      background: style.getPropertyValue("--st-background-color"),
    }
  }

  draw(panels) {
    this.root.update({ panels: [panels] })
    this.framesDrawn++
  }

  // Every command reruns the page, which answers with a new frame.
  command(name, value) {
    this.turn++
    this.commands.push({ id: (this.commands.at(-1)?.id ?? this.done) + 1, name, value })
    this.send({ time: performance.now(), commands: this.commands })
  }
}

// Nothing if the feed has been replaced, or the network has dropped.
async function fetchFrame(feed) {
  try {
    const response = await fetch(feed, { method: "POST" })
    return response.status === 200 ? unpack(new Uint8Array(await response.arrayBuffer())) : null
  } catch {
    return null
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

export default function ({ data, parentElement, setStateValue }) {
  if (!customElements.get("theta-board")) customElements.define("theta-board", Board)
  const board = parentElement.querySelector("theta-board") ?? make("theta-board", parentElement)
  board.receive(unpack(data), request => setStateValue("request", request))
}
