// A board draws the panels that Python describes, and updates them in place for each frame.
// It needs nothing from its page but the --st-* colours and fonts that board.css names.

import { children, make, makeButton, setText } from "./dom.js"
import { Camera } from "./panels/camera.js"
import { Confusion } from "./panels/confusion.js"
import { Fold, Framed, Group, Slots } from "./panels/groups.js"
import { Button, Choices, NumberInput, Select, Slider, Toggle } from "./panels/inputs.js"
import { LESSON_VIEWS } from "./panels/lesson.js"
import { Code, Notes, Paragraph, Table } from "./panels/text.js"
import { Transport } from "./panels/transport.js"
import { Diagram } from "./pictures/diagram.js"
import { Layers } from "./pictures/layers.js"
import { Pad } from "./pictures/pad.js"
import { Plot } from "./pictures/plot.js"
import { Figures } from "./pictures/workings.js"
import { SavedGallery, SavedShares, SavedWorkings } from "./saving/answers.js"
import { addSaveButton } from "./saving/button.js"
import { ChartCorner, ImagesCorner, StandIn } from "./saving/corners.js"

const read = async name => (await fetch(new URL(name, import.meta.url))).text()
const SHEETS = ["board.css", "controls.css", "pictures.css", "gallery.css", "lesson.css"]
const STYLE = (await Promise.all(SHEETS.map(read))).join("")
const LOST = "The connection to Theta Lab is lost, so nothing moves. Trying again…"

const VIEWS = {
  row: Group,
  column: Group,
  bar: Group,
  tiles: Group,
  card: Framed,
  fold: Fold,
  plot: Plot,
  diagram: Diagram,
  pad: Pad,
  layers: Layers,
  workings: SavedWorkings,
  figures: Figures,
  chart: ChartCorner,
  images: ImagesCorner,
  "stand-in": StandIn,
  table: Table,
  notes: Notes,
  paragraph: Paragraph,
  notice: Paragraph,
  code: Code,
  confusion: Confusion,
  gallery: SavedGallery,
  shares: SavedShares,
  camera: Camera,
  transport: Transport,
  slider: Slider,
  number: NumberInput,
  toggle: Toggle,
  select: Select,
  segments: Choices,
  thumbnails: Choices,
  several: Choices,
  button: Button,
  ...LESSON_VIEWS,
}

export class Board extends EventTarget {
  held = false // A hand is on a slider, a plot or an edge.
  dragging = false // On a plot or an edge, or on the slider that stands in for an edge.
  said = []

  // `command(name, value, stroke)` is called for each use of a control. A command with a `stroke`
  // makes the one before it needless, if that has the same.
  constructor(parent, command) {
    super()
    this.command = command
    this.element = Object.assign(make("theta-board", parent), { framesDrawn: 0 })
    const shadow = this.element.attachShadow({ mode: "open" })
    make("style", shadow, "", STYLE)
    this.root = new Slots(this, make("div", shadow, "column root"))
    const corner = Object.assign(make("div", shadow, "messages"), { role: "status" })
    this.lost = Object.assign(make("div", corner, "notice wrong"), { hidden: true })
    this.messages = make("div", corner, "column")
    // The page around it may take letters for shortcuts of its own.
    this.element.onkeydown = event => {
      if (event.key.length === 1) event.stopPropagation()
    }
    this.readTheme()
  }

  makeView(kind) {
    const view = new VIEWS[kind](this, kind)
    if ((view.picture || view.numbers) && VIEWS[kind].saves !== false) addSaveButton(view)
    return view
  }

  hold(dragging) {
    Object.assign(this, { held: true, dragging })
  }

  release() {
    if (!this.held) return
    this.held = this.dragging = false
    this.dispatchEvent(new Event("release"))
  }

  watchHand(slider, dragging = false) {
    const release = () => this.release()
    slider.onkeydown = ({ key }) => {
      if (key.startsWith("Arrow")) this.hold(dragging)
    }
    slider.onpointerdown = () => {
      if (slider.disabled) return
      this.hold(dragging)
      addEventListener("pointerup", release, { once: true })
    }
    slider.onkeyup = slider.onpointercancel = release
  }

  setLost(lost) {
    this.lost.hidden = !lost
    setText(this.lost, lost ? LOST : "")
  }

  // A frame's notices. They stay until they are closed, or a frame has others.
  say(texts) {
    if (String(texts) !== String(this.said)) this.announce(...texts)
    this.said = texts
  }

  announce(...texts) {
    const makeMessage = () => {
      const message = make("div", this.messages, "notice warning")
      make("span", message)
      makeButton(message, "Close", "", () => message.remove(), "small")
    }
    children(this.messages, texts.length, makeMessage).forEach((message, index) => {
      setText(message.firstChild, texts[index])
    })
  }

  readTheme() {
    const style = getComputedStyle(this.element)
    this.theme = {
      rem: parseFloat(style.fontSize),
      font: style.fontFamily,
      text: style.color,
      dark: Number(style.color.match(/\d+/)) > 127, // The text is light.
      background: style.getPropertyValue("--st-background-color"),
    }
    this.element.style.colorScheme = this.theme.dark ? "dark" : "light"
  }

  // A frame is `behind` if it was made before the last command was obeyed.
  draw(panel, behind = false) {
    this.behind = behind
    this.root.update([panel])
    this.element.framesDrawn++
  }
}

// The reverse of `pack` in labs/panels/packing.py.
export function unpack(bytes) {
  const start = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true)
  const types = { int8: Int8Array, float32: Float32Array }
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, start)), (_, value) => {
    if (!value?.array) return value
    const from = bytes.byteOffset + start + value.at
    return new types[value.array](bytes.buffer.slice(from, from + value.bytes))
  })
}
