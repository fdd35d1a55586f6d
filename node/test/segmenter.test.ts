import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { type ConfusionNetwork, convertCtc, describeOptions, EPSILON, readTranscript, Segmenter } from "segue";
import { corpus, formatWords, getTemporaryPath, runCommand } from "./support.ts";

const pushAll = (segmenter: Segmenter, lines: (string | string[])[]) =>
  lines.map((line) => formatWords(segmenter.push(line)));

test("words, spans, confidences and ids equal the command's", () => {
  using segmenter = new Segmenter();
  for (const [index, line] of runCommand(["segment", "--format=json"], corpus).entries()) {
    const record = JSON.parse(line);
    const words = segmenter.push(corpus[index]);
    assert.deepEqual(
      words.map(({ text, start, end, id }) => [text, [start, end], id]),
      record.words.map((text: string, word: number) => [text, record.spans[word], record.word_ids[word]]),
    );
    assert(words.every(({ confidence }, word) => Math.abs(Number(confidence) - record.confidences[word]) < 1e-3));
  }
});

test("a batch learner equals the command's", () => {
  using segmenter = new Segmenter({ learner: "gibbs", sweeps: 5, memoryLimit: "16M" });
  assert(segmenter.wantsAllSymbolsFirst);
  segmenter.addSymbols(corpus.flat());
  pushAll(segmenter, corpus);
  while (segmenter.sweep() > 0);
  const actual = corpus.map((line, number) => formatWords(segmenter.revise(number, line)));
  assert.deepEqual(actual, runCommand(["segment", "--learner=gibbs", "--sweeps=5", "--memory-limit=16M"], corpus));
});

test("text, blanks and integer names are read and spelled as by the command", () => {
  const text = ["น้ำดี\u200bดี น้ำ", "t͡ʃaːbo\u0303", "", "ดี12t͡ʃaː", "ดี12"];
  assert.deepEqual(pushAll(new Segmenter(), text), runCommand(["segment", "--chars"], text));
  const integers = [
    ["1", "<blk>", "12", "3"],
    ["1", "1", "23"],
    ["1", "12", "3"],
  ];
  assert.deepEqual(pushAll(new Segmenter(), integers), runCommand(["segment"], integers));
  assert.equal(new Segmenter({ inventory: "ng rr\na i vowel\n" }).push("ngarri").at(-1)?.end, 4);
});

test("the committed words of a stream equal one push", () => {
  const stream = corpus.flat();
  using segmenter = new Segmenter();
  const words = stream.flatMap((symbol, index) => {
    const committed = segmenter.feed([symbol]);
    assert(segmenter.partial().every(({ start }) => index - start < 32));
    return committed;
  });
  assert.deepEqual([...words, ...segmenter.endUtterance()], new Segmenter().push(stream));
  segmenter.feed(["k"]);
  segmenter.cancelUtterance();
  assert.deepEqual(segmenter.partial(), []);
  const expected = segmenter.segment(stream);
  segmenter.setLiveLearning(false);
  assert.deepEqual([...segmenter.feed(stream), ...segmenter.endUtterance()], expected);
});

test("confusion networks equal the command's", () => {
  const networks: ConfusionNetwork[] = corpus.map((line) => [
    [
      [EPSILON, 0.5],
      ["t", 0.25],
    ],
    ...line.map(
      (symbol) =>
        [
          [symbol, 0.75],
          ["ah", 0.25],
        ] as const,
    ),
  ]);
  const lines = networks.map((network) => network.map((slot) => `[ ${slot.flat().join(" ")} ]`));
  using segmenter = new Segmenter();
  const actual = networks.map((network) => formatWords(segmenter.pushNetwork(network)));
  assert.deepEqual(actual, runCommand(["segment", "--input-format=sausages"], lines));
});

test("CTC frames become slots with times", () => {
  const { network, frames } = convertCtc([1, 0, 0, 0, 0.75, 0.25, 0, 0.5, 0.25, 0.25, 0, 0.75], ["_", "a", "t"]);
  assert.deepEqual(frames, [
    [1, 3],
    [3, 4],
  ]);
  assert.deepEqual(network[1], [
    ["t", 0.75],
    [EPSILON, 0.25],
  ]);
  using segmenter = new Segmenter();
  segmenter.addWord("at", 5);
  assert.equal(formatWords(segmenter.segmentNetwork(network)), "at");
});

test("word lists and teaching equal the command's, and mark known words", () => {
  const [dictionary, gold] = [getTemporaryPath("cmudict"), getTemporaryPath("gold")];
  writeFileSync(dictionary, ";;; comment\nDOG  D AO1 G\nMOMMY  M AA1 M IY0\n");
  writeFileSync(gold, "l uh k ;eword hh ih r ;eword\n");
  using segmenter = new Segmenter();
  segmenter.addWordList(readFileSync(dictionary), { like: corpus[0], count: 3 });
  assert.equal(
    formatWords(
      segmenter.teach([
        ["l", "uh", "k"],
        ["hh", "ih", "r"],
      ]),
    ),
    "luhk hhihr",
  );
  const expected = runCommand(["segment", `--known-words=${dictionary}`, "--known-count=3", `--teach=${gold}`], corpus);
  assert.deepEqual(pushAll(segmenter, corpus), expected);
  const known = segmenter.identities().filter(({ isKnown }) => isKnown);
  assert.deepEqual(known.map(({ variants }) => variants[0].text).sort(), ["daog", "hhihr", "luhk", "maamiy"]);
  assert(segmenter.segment(["d", "ao", "g"])[0].isKnown);
});

test("snapshots pass both ways, and the lexicons agree", () => {
  const path = getTemporaryPath("model");
  runCommand(["segment", `--save=${path}`], corpus);
  using segmenter = Segmenter.load(readFileSync(path));
  const expected = runCommand(["lexicon", path]).map((row) => row.split("\t").slice(0, 2).join());
  assert.deepEqual(
    segmenter.lexicon().map(({ text, count }) => `${text},${count}`),
    expected,
  );
  pushAll(segmenter, corpus.slice(0, 50));
  writeFileSync(path, segmenter.save());
  const actual = corpus.map((line) => formatWords(segmenter.segment(line)));
  assert.deepEqual(actual, runCommand(["segment", "--frozen", `--load=${path}`], corpus));
});

test("files are read with their times and boundaries", () => {
  const { utterances } = readTranscript("rec 1 0.5 0.25 k\n", "phones.ctm");
  assert.deepEqual(utterances, [{ id: "rec", symbols: ["k"], boundaries: [], times: [[0.5, 0.75]] }]);
  const table = Buffer.from("\ufeffspeaker;text\r\nA;ab c\r\n", "utf16le");
  assert.deepEqual(readTranscript(table, "a.csv", { chars: true, column: "text" }).utterances[0].boundaries, [2]);
  assert.throws(() => readTranscript(table, "a.csv"), { code: "BAD_ARGUMENT", message: /speaker/ });
});

test("a bad call throws its cause and changes nothing", () => {
  using segmenter = new Segmenter({ symbols: ["a", "b"], maxUtterance: 50_000 });
  const before = segmenter.save();
  const cases: [() => unknown, string, RegExp][] = [
    [() => new Segmenter({ modle: "bigram" }), "BAD_CONFIG", /modle/],
    [() => new Segmenter({ memoryLimit: 100 }), "MEMORY_LIMIT", /100 bytes/],
    [() => Segmenter.load(before.subarray(0, -1)), "BAD_SNAPSHOT", /truncated/],
    [() => segmenter.push(["a", "z"]), "BAD_SYMBOL", /"z"/],
    [() => segmenter.push(["a\r"]), "BAD_SYMBOL", /white space/],
    [() => segmenter.push("a\0"), "BAD_ARGUMENT", /NUL/],
    [() => segmenter.push(Array(50_001).fill("a")), "TOO_LONG", /50001/],
    [() => segmenter.push("ab", { boundaries: [2 ** 32 + 1] }), "BAD_ARGUMENT", /integer/],
    [() => segmenter.addWord("ab", -1), "BAD_ARGUMENT", /count/],
    [() => segmenter.pushNetwork([[["a", 1]], [["b", Number.NaN]]]), "BAD_ARGUMENT", /slot 1/],
    [() => convertCtc([1, 0, 0], ["_", "a"]), "BAD_ARGUMENT", /whole rows/],
  ];
  for (const [action, code, message] of cases) assert.throws(action, { name: "SegueError", code, message });
  assert.throws(() => segmenter.push([1] as never), TypeError);
  assert.deepEqual(segmenter.save(), before);
  segmenter.free();
  for (const utterance of ["ab", ["a"], ["new"]]) assert.throws(() => segmenter.push(utterance), /freed/);
  assert.match(describeOptions().alpha, /concentration/);
});
