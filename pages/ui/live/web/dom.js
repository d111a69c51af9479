// Making elements. Text only ever goes in through textContent.

export function make(tag, parent, className = "", text = "") {
  const element = document.createElement(tag)
  if (className) element.className = className
  if (text) element.textContent = text
  return parent ? parent.appendChild(element) : element
}

export function makeButton(parent, text, label, onClick, className = "") {
  const button = make("button", parent, className, text)
  button.type = "button"
  if (label) setLabel(button, label)
  button.onclick = onClick
  return button
}

export const ICONS = {
  play: "M7 4v16l13-8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  step: "M5 5v14l10-7zM16 5h3v14h-3z",
  reset: "M12 2 6.5 6.5 12 11V7.7a5.3 5.3 0 1 1-5.3 5.3H4.3A7.7 7.7 0 1 0 12 5.3z",
  next: "M4 11h12l-5-5 1.5-1.5L20 12l-7.5 7.5L11 18l5-5H4z",
  back: "M20 11H8l5-5-1.5-1.5L4 12l7.5 7.5L13 18l-5-5h12z",
  dice: "M4 4h16v16H4zM7 7v3h3V7zM10.5 10.5v3h3v-3zM14 14v3h3v-3z",
  download: "M11 4h2v8.2l3-3 1.4 1.4L12 16l-5.4-5.4L8 9.2l3 3zM5 18h14v2H5z",
  check: "M9 16.2 4.8 12l-1.4 1.4L9 19 21 7l-1.4-1.4z",
}

export function makeIcon(name) {
  const svg = tag => document.createElementNS("http://www.w3.org/2000/svg", tag)
  const picture = Object.assign(svg("svg"), { ariaHidden: "true" })
  picture.setAttribute("viewBox", "0 0 24 24")
  picture.appendChild(svg("path")).setAttribute("d", ICONS[name])
  return picture
}

export function setLabel(element, label) {
  Object.assign(element, { title: label, ariaLabel: label })
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text
}

// Gives `parent` exactly `count` children, keeping those it has, so that focus is not lost.
export function children(parent, count, makeChild) {
  while (parent.children.length > count) parent.lastChild.remove()
  while (parent.children.length < count) makeChild(parent.children.length)
  return [...parent.children]
}

// Gives `parent` one child for each text.
export function setTexts(parent, tag, texts) {
  children(parent, texts.length, () => make(tag, parent)).forEach((child, index) => {
    setText(child, texts[index])
  })
}

export function setOptions(select, labels, values = [...labels.keys()]) {
  setTexts(select, "option", labels)
  Array.from(select.options).forEach((option, index) => {
    if (option.value !== String(values[index])) option.value = values[index]
  })
}

export function signed(value, digits = 2) {
  return String(Number(value.toFixed(digits))).replace("-", "−")
}
