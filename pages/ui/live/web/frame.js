// Hands each frame to the <theta-board> that board.js defines.
export default async function ({ data, parentElement, setStateValue }) {
  await customElements.whenDefined("theta-board")
  const board =
    parentElement.querySelector("theta-board") ??
    parentElement.appendChild(document.createElement("theta-board"))
  board.receive(data, request => setStateValue("request", request))
}
