// A lesson's strip, and the panels that only it uses.

import { make, makeIcon, setText } from "../dom.js"
import { Slots } from "./groups.js"

const LOOK_SECONDS = 0.5
const TAGS = ["p", "ul", "ol", "li", "blockquote", "strong", "em", "code", "pre", "br", "a"]

class LessonStrip {
  constructor(board) {
    this.board = board
    this.element = Object.assign(make("section", null, "lesson"), { ariaLabel: "Lesson" })
    const top = make("div", this.element, "top")
    const heading = Object.assign(make("div", top, "where"), { ariaLive: "polite", tabIndex: -1 })
    this.place = make("span", heading, "badge")
    this.title = make("span", heading, "title")
    this.buttons = new Slots(board, top)
    this.body = new Slots(board, Object.assign(make("div", this.element, "body"), { tabIndex: 0 }))
  }

  update({ place, title, watching, file, panels: [buttons, ...body] }) {
    const moved = this.shown && this.shown !== place + title
    this.shown = place + title
    setText(this.place, place)
    setText(this.title, title)
    this.buttons.update([buttons])
    this.body.update(body)
    if (moved) this.body.parent.scrollTop = 0
    // The button that had the focus may be gone.
    if (moved && this.board.element.matches(":focus-within") === false) {
      this.place.parentElement.focus({ preventScroll: true })
    }
    if (file) save(file)
    // Python ticks a goal in the page's own frame. This only fetches the news.
    clearTimeout(this.timer)
    const look = () => this.board.dispatchEvent(new Event("stale"))
    if (watching) this.timer = setTimeout(look, 1000 * LOOK_SECONDS)
  }
}

function save({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }))
  Object.assign(make("a"), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

// Formatted text, as the tree that core/lessons/markdown.py makes.
class RichText {
  element = make("div", null, "rich")

  update({ content }) {
    const state = JSON.stringify(content)
    if (state !== this.state) this.element.replaceChildren(...content.map(build))
    this.state = state
  }
}

function build(item) {
  if (typeof item === "string") return item
  const [tag, href, ...inner] = item
  const element = make(TAGS.includes(tag) ? tag : "span")
  if (tag === "a") Object.assign(element, { href, target: "_blank", rel: "noopener noreferrer" })
  element.append(...inner.map(build))
  return element
}

class GoalLine {
  constructor(board) {
    this.board = board
    this.element = make("div", null, "goal")
    this.mark = Object.assign(make("span", this.element, "mark"), { role: "img" })
    this.mark.append(makeIcon("check"))
    const words = make("span", this.element)
    this.text = make("span", words)
    this.now = make("span", words, "now")
  }

  update({ text, met, now }) {
    setText(this.text, text)
    setText(this.now, now)
    this.element.classList.toggle("met", met)
    this.mark.ariaLabel = met ? "Met:" : "Not met yet:"
    if (met && this.met === false) this.cheer(text)
    this.met = met
  }

  // On a phone the strip is seldom on the screen at that moment.
  cheer(text) {
    const message = make("div", this.board.messages.parentElement, "notice right")
    message.textContent = `Goal met: ${text}`
    setTimeout(() => message.remove(), 3000)
  }
}

// It reports each letter, so that nothing typed is lost. Enter sends the command `submit`.
class TextInput {
  constructor(board) {
    this.board = board
    this.element = make("label", null, "input text")
    this.label = make("span", this.element, "heading")
  }

  makeControl({ name, several_lines, most }) {
    const control = make(several_lines ? "textarea" : "input", this.element)
    control.maxLength = most
    control.oninput = () => this.board.command(name, control.value, this)
    control.onkeydown = ({ key }) => {
      if (key === "Enter" && this.submit) this.board.command(this.submit)
    }
    this.hint = make("span", this.element, "hint")
    return control
  }

  update(panel) {
    // An old frame must not take back what has been typed since.
    const typing = this.control && (this.board.behind || this.control.matches(":focus"))
    this.control ??= this.makeControl(panel)
    this.submit = panel.submit
    this.element.classList.toggle("inline", Boolean(panel.inline))
    setText(this.label, panel.label)
    setText(this.hint, panel.hint ?? "")
    if (!typing && this.control.value !== panel.value) this.control.value = panel.value
  }
}

export const LESSON_VIEWS = { lesson: LessonStrip, rich: RichText, goal: GoalLine, text: TextInput }
