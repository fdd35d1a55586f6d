// Drives the page and the package in Chromium: $CHROMIUM, or `chromium` on PATH.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium, type Page } from "playwright-core";
import { Segmenter } from "segue";
import { formatWords, getTemporaryPath, runCommand, sampleLines } from "./support.ts";

const PAGE_URL = import.meta.resolve("segue/segue.html");
const candidates = process.env.PATH?.split(delimiter).map((directory) => join(directory, "chromium"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? candidates?.find(existsSync) });
after(() => browser.close());

/** Runs `body` on the page, and checks that it logs no error and requests nothing. */
async function withPage(body: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage();
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => /^(blob|file):/.test(request.url()) || problems.push(request.url()));
  await page.goto(PAGE_URL);
  await body(page);
  assert.deepEqual(problems, []);
  await page.close();
}

async function clickAndWait(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name }).click();
  await page.locator("#start:enabled").waitFor();
}

async function downloadFile(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  const path = getTemporaryPath(download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

test("a dropped file is segmented with progress, and the downloads agree with the command", () =>
  withPage(async (page) => {
    const text = `\ufeff${sampleLines.join("\r\n")}`;
    const dataTransfer = await page.evaluateHandle((contents) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([contents], "phones.txt"));
      const progress = document.querySelector("progress") as HTMLProgressElement;
      const recordValue = () => progress.value > 0 && document.body.classList.add("progressed");
      new MutationObserver(recordValue).observe(progress, { attributes: true });
      return transfer;
    }, text);
    await page.dispatchEvent("body", "drop", { dataTransfer });
    await page.locator("#spacing:has([value=spaced]:checked)").waitFor();
    await clickAndWait(page, "Find the words");
    assert.equal(await page.getAttribute("body", "class"), "progressed");
    assert.match(await page.locator(".word small").first().innerText(), /^\d+%$/);
    await page.locator("#page").fill("2");
    await page.keyboard.press("Enter");
    assert.equal(await page.getAttribute("#lines", "start"), "101");

    const words = readFileSync(await downloadFile(page, "Download the words"), "utf8")
      .trimEnd()
      .split("\n");
    const model = await downloadFile(page, "Download the model");
    assert.deepEqual(words, runCommand(["segment", "--frozen", `--load=${model}`], sampleLines));
    assert(words.join(" ").split(" ").length > 2 * words.length);
  }));

test("a corrected line is kept and taught", () =>
  withPage(async (page) => {
    await page.locator("#text").fill("ngalurrpinya\nrrpinyangalu");
    await page.getByLabel("Digraphs").fill("ng, ny, rr");
    await clickAndWait(page, "Find the words");
    const line = page.locator("li").first();
    await line.locator('.gap[value="1"]').click();
    for (let index = 1; index < 9; index++) {
      const gap = line.locator(`.gap[value="${index}"]`);
      if (((await gap.getAttribute("aria-pressed")) === "true") !== (index === 4)) await gap.click();
    }
    assert(await line.getByLabel("correct").isChecked());
    // The model is retrained first, since it lacks the correction.
    using model = Segmenter.load(readFileSync(await downloadFile(page, "Download the model")));
    assert.equal(formatWords(model.segment(["ng", "a", "l", "u"]).filter(({ isKnown }) => isKnown)), "ngalu");
    await clickAndWait(page, "Learn from my corrections");
    assert.equal(
      readFileSync(await downloadFile(page, "Download the words"), "utf8"),
      "ngalu rrpinya\nrrpinya ngalu\n",
    );
  }));

test("markup stays text, and errors are shown", () =>
  withPage(async (page) => {
    await clickAndWait(page, "Find the words");
    assert.match(await page.getByRole("alert").innerText(), /no symbols/);
    await page.locator("#text").fill('a <i>x</i> &amp; "b"');
    await page.locator("#spacing").selectOption("spaced");
    await clickAndWait(page, "Find the words");
    await page.getByLabel("correct").check();
    assert.equal(await page.locator(".words").textContent(), 'a<i>x</i>&amp;"b"');

    page.on("dialog", (dialog) => dialog.accept());
    const table = { name: "table.csv", mimeType: "text/csv", buffer: Buffer.from("<i>who</i>,text\nA,abc\n") };
    await page.getByLabel("Input file").setInputFiles(table);
    await page.locator("#spacing:has([value=unspaced]:checked)").waitFor();
    await clickAndWait(page, "Find the words");
    assert.match(await page.getByRole("alert").innerText(), /<i>who<\/i>/);
    assert.equal(await page.locator("i").count(), 0);
  }));

test("the package runs in a browser as an ES module", async () => {
  const page = await browser.newPage();
  // Requests are answered from dist/, so no server is needed.
  await page.route("**/*", (route) => {
    const name = basename(new URL(route.request().url()).pathname);
    return route.fulfill(name ? { path: join(import.meta.dirname, "../dist", name) } : { contentType: "text/html" });
  });
  await page.goto("http://localhost/");
  const words = await page.evaluate(`import("/index.js").then(({ Segmenter }) => new Segmenter().teach(["a", "bc"]))`);
  assert.deepEqual(words, new Segmenter().teach(["a", "bc"]));
});
