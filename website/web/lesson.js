// The lesson strip's board, and keeping its progress in this browser. The rest is Python.

import { Lab } from "./lab.js"
import { call } from "./python.js"

// Several sites may share one host.
const KEY = `thetalab-lessons:${new URL(".", location.href).pathname}`
const { withStorage } = globalThis // From start.js.
const UNKEPT = "This browser keeps nothing for this site, so a reload would lose your answers."

export class Strip extends Lab {
  // `onMove(page, query, byHand)` is told where to go, and `onLinks` of each page's own link.
  constructor(parent, { onMove, onLinks }) {
    const onLink = (link, byHand) => {
      const parts = new URLSearchParams(link)
      onMove(parts.get("page"), parts.get("query"), byHand)
    }
    super("lesson", parent, { onLink, onAnswer: () => {} })
    this.onLinks = onLinks
    this.restore()
    addEventListener("storage", ({ key }) => key === KEY && this.restore()) // From another tab.
  }

  async restore() {
    const bytes = await call("restore", withStorage(storage => storage.getItem(KEY)) ?? "")
    const { progress, notice } = JSON.parse(new TextDecoder().decode(bytes))
    this.kept = progress
    if (notice) this.board.announce(notice)
    if (this.answered) this.conversation.refresh()
  }

  show(page, query) {
    this.parent.classList.toggle("open", new URLSearchParams(query).has("lesson"))
    this.open(String(new URLSearchParams({ page, query })))
  }

  async ask(message) {
    const bytes = await super.ask(message)
    const { links, progress } = this.unpacked
    this.onLinks(links)
    if (progress === this.kept) return bytes
    this.kept = progress
    const stored = withStorage(storage => storage.setItem(KEY, progress) ?? true)
    if (!stored && !this.warned) this.board.announce(UNKEPT)
    this.warned ||= !stored
    return bytes
  }
}
