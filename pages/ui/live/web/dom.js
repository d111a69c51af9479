// Making elements. Text only ever goes in through textContent.

function make(tag, parent, className = "", text = "") {
  const element = document.createElement(tag)
  if (className) element.className = className
  if (text) element.textContent = text
  return parent ? parent.appendChild(element) : element
}

function makeButton(parent, text, label, onClick, className = "") {
  const button = make("button", parent, className, text)
  button.type = "button"
  if (label) button.title = button.ariaLabel = label
  button.onclick = onClick
  return button
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text
}

// Gives `parent` exactly `count` children, keeping those it has, so that focus is not lost.
function children(parent, count, makeChild) {
  while (parent.children.length > count) parent.lastChild.remove()
  while (parent.children.length < count) makeChild(parent.children.length)
  return [...parent.children]
}

function setOptions(select, labels, values = labels.map((_, index) => index)) {
  children(select, labels.length, () => make("option", select)).forEach((option, index) => {
    setText(option, labels[index])
    if (option.value !== String(values[index])) option.value = values[index]
  })
}

function signed(value, digits = 2) {
  return String(Number(value.toFixed(digits))).replace("-", "−")
}

// A panel with a title. `board` takes its commands and knows the theme.
class Card {
  constructor(board, kind) {
    this.board = board
    this.element = make("div", null, `card ${kind}`)
    this.top = make("div", this.element, "top")
    this.title = make("span", this.top, "title")
  }

  update(panel) {
    this.panel = panel
    setText(this.title, panel.title)
    this.element.style.setProperty("--height", panel.height ?? 0)
  }
}
