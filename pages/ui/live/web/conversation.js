// A board's exchange with a lab: one message goes out, and one frame comes back.
//
// The host supplies `ask(text)`, which promises the bytes of `Lab.answer(text)` and rejects if the
// lab cannot be reached, and `onLink(query)`, which is called when the lab's link has changed and
// the hand is at rest.

import { Board, unpack } from "./board.js"

const MOST_COMMANDS = 64 // In one message, as in labs/lab.py.
const RETRY_SECONDS = 1

export class Conversation {
  commands = [] // Not yet sent.
  given = 0 // How many commands there have been.
  link = null // The one that the host knows of.

  constructor(parent, { ask, onLink }) {
    Object.assign(this, { ask, onLink })
    this.board = new Board(parent, (...command) => this.command(...command))
    this.board.addEventListener("release", () => this.refresh())
    this.board.addEventListener("stale", () => this.refresh())
  }

  // Of the commands that wait in a row with the same `stroke`, only the latest is sent.
  command(name, value = "", stroke = null) {
    if (stroke && this.commands.at(-1)?.stroke === stroke) this.commands.pop()
    this.commands.push({ name, text: String(value), stroke })
    this.given++
    this.refresh()
  }

  // Gives the lab the settings of a query string, as after Back.
  open(link) {
    this.link = this.opening = link.replace(/^\?/, "")
    this.commands = []
    this.given++
    this.refresh()
  }

  // Asks for a frame, and for more while the lab moves or there are commands.
  async refresh() {
    this.wanted = true
    if (this.talking) return
    this.talking = true
    while (this.wanted && this.board.element.isConnected) await this.exchange()
    this.talking = false
  }

  async exchange() {
    const commands = this.commands.splice(0, MOST_COMMANDS).map(({ name, text }) => [name, text])
    const message = { commands, link: this.opening, dragging: this.board.dragging }
    const [given, asked] = [this.given - this.commands.length, performance.now()]
    this.opening = undefined
    this.wanted = this.commands.length > 0
    const bytes = await this.ask(JSON.stringify(message)).catch(() => null)
    this.board.setLost(!bytes)
    if (!bytes) {
      await sleep(1000 * RETRY_SECONDS)
      Object.assign(this, { commands: [], wanted: true })
      return
    }
    const frame = unpack(bytes)
    this.wanted ||= frame.moving
    // The next frame is made while this one is drawn. In a hidden tab both wait.
    await this.drawn
    this.drawn = new Promise(requestAnimationFrame).then(() => this.show(frame, given))
    const rest = asked + 1000 * (frame.wait ?? 0) - performance.now()
    if (rest > 0) await sleep(rest)
  }

  // Draws a frame, which may be one that came with the page.
  show(frame, given = this.given) {
    const behind = given < this.given
    this.board.draw(frame.panels, behind)
    this.board.say(frame.notices)
    if (behind || this.board.held || frame.link === this.link) return
    this.link = frame.link
    this.onLink(frame.link)
  }
}

export function sleep(milliseconds) {
  return new Promise(resolve => setTimeout(resolve, milliseconds))
}
