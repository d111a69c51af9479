// The button that saves a panel. It does no work until it is pressed.
//
// The view supplies its `panel`, and one or both of `picture(theme)`, as in image.js, and
// `numbers()`, which returns a row of column names and then the rows.

import { make, makeButton, makeIcon } from "../dom.js"
import { csvOf } from "./csv.js"
import { imageOf } from "./image.js"

const LONGEST_NAME = 80
const FORMS = [
  ["picture", "Image (PNG)", "png", imageOf],
  ["numbers", "Numbers (CSV)", "csv", view => csvOf(view.numbers())],
]

export function addSaveButton(view) {
  const button = makeButton(view.element, "", "Save as image or CSV", null, "save")
  const menu = Object.assign(make("div", view.element, "save-menu"), { popover: "auto" })
  view.element.classList.add("saves")
  button.append(makeIcon("download"))
  button.popoverTargetElement = menu
  if (view.title) button.ariaDescribedByElements = [view.title]
  for (const [, label, suffix, produce] of FORMS.filter(([method]) => view[method])) {
    makeButton(menu, label, "", async () => {
      menu.hidePopover()
      button.focus()
      download(fileName(view.panel, suffix), await produce(view))
    })
  }
  const place = () => {
    const { right, top, bottom } = button.getBoundingClientRect()
    const isLow = bottom > 0.75 * innerHeight
    Object.assign(menu.style, { left: `${right}px`, top: `${isLow ? top : bottom}px` })
    menu.style.translate = isLow ? "-100% -100%" : "-100%"
  }
  menu.onbeforetoggle = ({ newState }) => {
    if (newState !== "open") return removeEventListener("scroll", place, true)
    place()
    addEventListener("scroll", place, true)
  }
}

// Such as "playground-cost.png".
function fileName({ title, caption = "" }, suffix) {
  const page = document.querySelector("h1")?.textContent ?? ""
  const words = `${page} ${title} ${caption}`.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  const name = [...words.join("-").normalize("NFKC")].slice(0, LONGEST_NAME).join("")
  return `${name || "figure"}.${suffix}`
}

function download(name, blob) {
  const href = URL.createObjectURL(blob)
  Object.assign(make("a"), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
