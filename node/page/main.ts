// The page's controls and state.
import { renderLine } from "./line.ts";
import type { Line, Request, Response } from "./messages.ts";

declare const WORKER_SOURCE: string;
const LINES_PER_PAGE = 100;

const getElement = <T extends HTMLElement = HTMLInputElement>(id: string) => document.getElementById(id) as T;
const textInput = getElement<HTMLTextAreaElement>("text");
const progress = getElement<HTMLProgressElement>("progress");
const list = getElement<HTMLOListElement>("lines");
const worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" })));

let file: { name: string; bytes: Uint8Array } | undefined;
let lines: Line[] = [];
let model: Uint8Array<ArrayBuffer>;
let isModelStale = false;
let hasUnsavedCorrections = false;
let isModelDownloadPending = false;

function setBusy(isBusy: boolean): void {
  progress.hidden = !isBusy;
  progress.removeAttribute("value");
  list.inert = isBusy;
  for (const id of ["start", "teach", "download-text", "download-model"]) getElement(id).disabled = isBusy;
  if (isBusy) getElement("status").textContent = "Learning…";
  else renderStatus();
}

function sendRequest(request: Request): void {
  getElement("error").textContent = "";
  setBusy(true);
  worker.postMessage(request);
}

function renderStatus(): void {
  const wordCount = lines.reduce((sum, line) => sum + line.words.length, 0);
  const correctCount = lines.filter((line) => line.isCorrect).length;
  const summary = `Lines: ${lines.length}. Words: ${wordCount}. Lines marked correct: ${correctCount}.`;
  getElement("status").textContent = lines.length > 0 ? summary : "";
}

function renderPage(): void {
  const pageCount = Math.ceil(lines.length / LINES_PER_PAGE);
  const page = Math.min(Math.max(Math.floor(getElement("page").valueAsNumber) || 1, 1), pageCount);
  Object.assign(getElement("page"), { value: page, max: pageCount });
  getElement("page-count").textContent = String(pageCount);
  const handleEdit = () => {
    isModelStale = hasUnsavedCorrections = true;
    renderStatus();
  };
  const pageLines = lines.slice((page - 1) * LINES_PER_PAGE, page * LINES_PER_PAGE);
  list.start = (page - 1) * LINES_PER_PAGE + 1;
  list.replaceChildren(...pageLines.map((line) => renderLine(document.createElement("li"), line, handleEdit)));
  getElement("actions").hidden = getElement("legend").hidden = false;
}

function downloadFile(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Presets the visible choice: spaced symbols are short, and there are several on a line. */
function guessSpacing(): void {
  const sample = textInput.value.slice(0, 10_000).trim();
  const fields = sample.split(/\s+/);
  const isSpaced = fields.length > 2 * sample.split(/\n+/).length && fields.join("").length < 2.5 * fields.length;
  getElement("spacing").value = isSpaced ? "spaced" : "unspaced";
}

async function openFile(source: File | undefined): Promise<void> {
  if (!source) return;
  try {
    file = { name: source.name, bytes: await source.bytes() };
    // Unlike `text()`, this honors a UTF-16 byte order mark.
    const reader = new FileReader();
    reader.onload = () => {
      textInput.value = reader.result as string;
      guessSpacing();
    };
    reader.readAsText(source);
  } catch (error) {
    getElement("error").textContent = `Cannot read ${source.name}: ${(error as Error).message}`;
  }
}

worker.onmessage = ({ data }: MessageEvent<Response>) => {
  if (data.type === "progress") {
    progress.value = data.fraction;
    return;
  }
  if (data.type === "result") {
    ({ lines, model } = data);
    isModelStale = false;
    hasUnsavedCorrections &&= lines.some((line) => line.isCorrect);
    renderPage();
    if (isModelDownloadPending) downloadFile("model.segue", model);
  }
  getElement("error").textContent = data.type === "error" ? data.message : data.warnings.join("\n");
  isModelDownloadPending = false;
  setBusy(false);
};
worker.onerror = ({ message }) => {
  getElement("error").textContent = `The segmenter cannot run in this browser: ${message}`;
  setBusy(false);
};

textInput.oninput = (event) => {
  if (file || (event as InputEvent).inputType === "insertFromPaste") guessSpacing();
  file = undefined;
  getElement("file").value = "";
};
getElement("file").onchange = () => openFile(getElement("file").files?.[0]);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
  getElement("file").files = event.dataTransfer.files;
};
getElement("start").onclick = () => {
  if (hasUnsavedCorrections && !confirm("Start again, and discard your corrections?")) return;
  const source = {
    contents: file?.bytes ?? textInput.value,
    fileName: file?.name ?? "text",
    isUnspaced: getElement("spacing").value === "unspaced",
    digraphs: getElement("digraphs").value,
    tier: getElement("tier").value.trim(),
  };
  sendRequest({ source });
};
getElement("teach").onclick = () => sendRequest({ lines });
getElement("page").onchange = renderPage;
getElement("download-text").onclick = () => {
  downloadFile("words.txt", lines.map(({ words }) => `${words.map(({ text }) => text).join(" ")}\n`).join(""));
  hasUnsavedCorrections = false;
};
getElement("download-model").onclick = () => {
  isModelDownloadPending = isModelStale;
  if (isModelStale) sendRequest({ lines });
  else downloadFile("model.segue", model);
};
addEventListener("beforeunload", (event) => {
  if (hasUnsavedCorrections) event.preventDefault();
});
