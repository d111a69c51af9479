// One lab's board, which keeps its state while the visitor is on another page.

import { unpack } from "./board/board.js"
import { Conversation } from "./board/conversation.js"
import { call } from "./python.js"

const FIRST_FRAMES = JSON.parse(document.documentElement.dataset.firstFrames)

export class Lab {
  answered = false
  frame = null // The latest, packed.

  // `onLink(query, byHand)` is told of each new link, and `onAnswer()` of the first frame.
  constructor(page, parent, { onLink, onAnswer }) {
    Object.assign(this, { page, parent, onAnswer })
    this.conversation = new Conversation(parent, {
      ask: message => this.ask(message),
      onLink: query => onLink(query, this.conversation.given > this.givenOnOpening),
    })
    this.board = this.conversation.board
    addEventListener("theme", () => this.redraw())
  }

  async ask(message) {
    const bytes = await call("answer", this.page, message)
    this.frame = bytes
    if (!this.answered) {
      this.answered = true
      this.onAnswer()
    }
    this.board.element.classList.remove("waiting")
    return bytes
  }

  open(query) {
    if (!this.board.element.isConnected) this.parent.append(this.board.element)
    this.board.readTheme()
    this.conversation.open(query)
    this.givenOnOpening = this.conversation.given
    if (!this.answered) this.showFirstFrame(query)
  }

  // Off the page, a board asks for no frames, so its training rests.
  leave() {
    this.board.element.remove()
  }

  // Only a frame that was made for this very link. Any other link waits for Python.
  async showFirstFrame(query) {
    this.frame = null
    this.board.element.classList.add("waiting")
    const name = FIRST_FRAMES[`${this.page}?${query}`]
    const response = name && (await fetch(new URL(name, import.meta.url)).catch(() => null))
    const bytes = response?.ok && (await response.arrayBuffer())
    if (!bytes || this.answered || query !== this.conversation.link) return
    this.frame = new Uint8Array(bytes)
    this.board.element.classList.remove("waiting")
    this.redraw()
  }

  redraw() {
    if (!this.frame || !this.board.element.isConnected) return
    this.board.readTheme()
    this.board.draw(this.unpacked.panels)
  }

  get unpacked() {
    return unpack(this.frame)
  }
}
