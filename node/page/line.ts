// Displays and edits one line. The user's text reaches the document only as text nodes and attribute values.
import type { Line } from "./messages.ts";

function createElement<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Adds or removes the word boundary before symbol `index`. */
function toggleBoundary({ symbols, words }: Line, index: number): void {
  const createWord = (start: number, end: number) => ({
    start,
    end,
    text: symbols.slice(start, end).join(""),
    confidence: undefined,
  });
  const wordIndex = words.findIndex(({ end }) => end >= index);
  const { start, end } = words[wordIndex];
  if (end === index) words.splice(wordIndex, 2, createWord(start, words[wordIndex + 1].end));
  else words.splice(wordIndex, 1, createWord(start, index), createWord(index, end));
}

/** Fills `item` with the line's words, and calls `onChange` after each edit. */
export function renderLine(item: HTMLElement, line: Line, onChange: () => void): HTMLElement {
  const applyEdit = (isCorrect: boolean, focusSelector: string) => {
    line.isCorrect = isCorrect;
    renderLine(item, line, onChange).querySelector<HTMLElement>(focusSelector)?.focus();
    onChange();
  };
  const createGap = (index: number, isBoundary: boolean, disabled = false) =>
    createElement("button", {
      type: "button",
      className: "gap",
      value: String(index),
      disabled,
      ariaPressed: String(isBoundary),
      ariaLabel: `Word break between ${line.symbols[index - 1]} and ${line.symbols[index]}`,
      onclick: () => {
        toggleBoundary(line, index);
        applyEdit(true, `.gap[value="${index}"]`);
      },
    });

  const words = createElement("div", { className: "words", dir: "auto" });
  let previousEnd: number | undefined;
  for (const { start, end, confidence } of line.words) {
    // A pause between two words is a fixed boundary.
    if (previousEnd !== undefined) words.append(createGap(start, true, previousEnd < start));
    const word = createElement("span", { className: "word" }, line.symbols[start]);
    for (let index = start + 1; index < end; index++) word.append(createGap(index, false), line.symbols[index]);
    if (!line.isCorrect && confidence !== undefined) {
      word.style.setProperty("--uncertainty", String(1 - confidence));
      word.append(createElement("small", {}, `${Math.round(100 * confidence)}%`));
    }
    words.append(word);
    previousEnd = end;
  }
  const checkbox = createElement("input", {
    type: "checkbox",
    checked: line.isCorrect,
    onchange: () => applyEdit(checkbox.checked, "input"),
  });
  item.classList.toggle("corrected", line.isCorrect);
  item.replaceChildren(createElement("label", { hidden: line.words.length === 0 }, checkbox, " correct"), words);
  return item;
}
