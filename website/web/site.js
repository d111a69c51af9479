// Shows the page that the address names, and keeps the address in step with its lab.

import { Lab } from "./lab.js"
import { Strip } from "./lesson.js"
import { openShare } from "./share.js"

const part = id => document.getElementById(id)
const tabs = [...document.querySelectorAll("nav a")]
const labs = new Map()
let page = null
const strip = new Strip(part("lesson"), { onMove, onLinks })

// Some hosts leave out ".html", and all leave out "index.html".
function tabOf({ pathname }) {
  const bare = path => path.replace(/\.html$/, "").replace(/\/index$/, "/")
  return tabs.find(tab => bare(tab.pathname) === bare(pathname))
}

function show() {
  const tab = tabOf(location) ?? tabs[0]
  if (page !== tab.dataset.page) labs.get(page)?.leave()
  page = tab.dataset.page
  for (const each of tabs) each.ariaCurrent = each === tab ? "page" : null
  document.title = `${tab.textContent} · Theta Lab`
  document.querySelector("h1").textContent = page === "home" ? "Theta Lab" : tab.textContent
  part("home").hidden = page !== "home"
  part("lab").hidden = page === "home"
  document.querySelector("dialog").close()
  showSettings()
  strip.show(page, location.search.slice(1))
  if (page !== "home") labOf(page).open(location.search.slice(1))
  showLoading()
}

function showSettings() {
  const settings = new URLSearchParams(location.search)
  const presenting = settings.get("present") === "1"
  document.documentElement.classList.toggle("presenting", presenting)
  part("present").lastChild.textContent = presenting ? "Normal size" : "Present"
  // A visitor who comes back to a page finds it as they left it.
  for (const link of document.querySelectorAll(`a[data-page="${page}"]`)) {
    link.search = location.search
  }
}

function showLoading() {
  part("loading").hidden = labs.get(page)?.answered ?? true
}

function labOf(name) {
  const onLink = (query, byHand) => {
    if (name !== page) return
    // When the lab only tidies a link, a new entry would make Back lead here again.
    history[byHand ? "pushState" : "replaceState"](null, "", address(location, query))
    showSettings()
    strip.conversation.refresh() // It keeps the step's page as it now stands.
  }
  const host = { onLink, onAnswer: showLoading }
  if (!labs.has(name)) labs.set(name, new Lab(name, part("lab"), host))
  return labs.get(name)
}

function onMove(to, query, byHand) {
  if (to === page && !byHand && page !== "home") return // The lab tidies its own link.
  const target = address(to === page ? location : tabs.find(t => t.dataset.page === to), query)
  if (to === page && !byHand && target === location.href) return
  if (target !== location.href) history[byHand ? "pushState" : "replaceState"](null, "", target)
  show()
}

// A page that a lesson has let go of opens with the visitor's own settings again.
function onLinks(links) {
  for (const link of document.querySelectorAll("a[data-page]")) {
    const inLesson = new URLSearchParams(link.search).has("lesson")
    if (inLesson && link.dataset.page !== page) link.search = links[link.dataset.page]
  }
}

function address({ href }, search) {
  return Object.assign(new URL(href), { search }).href
}

// Goes to a link's page and settings, with some of them changed. Null removes one.
function go(link, changes) {
  const settings = new URLSearchParams(link.search)
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) settings.delete(name)
    else settings.set(name, value)
  }
  const target = address(link, String(settings).replaceAll("%2C", ","))
  if (target !== location.href) history.pushState(null, "", target)
  show()
}

const isPresenting = () => document.documentElement.classList.contains("presenting")

document.onclick = event => {
  const link = event.target.closest("a")
  const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey
  if (!link || !tabOf(link) || elsewhere) return
  event.preventDefault()
  go(link, { present: isPresenting() ? 1 : null })
  scrollTo(0, 0)
}
part("present").onclick = () => go(location, { present: isPresenting() ? null : 1 })
part("share").onclick = () => openShare(page)
addEventListener("popstate", show)
show()
document.fonts.ready.then(() => labs.get(page)?.redraw()) // A canvas keeps the font it was drawn in.
