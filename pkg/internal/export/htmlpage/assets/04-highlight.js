// Syntax highlighting for Go.

const wordKinds = new Map(Object.entries({
  keyword: "break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var",
  builtin: "any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr",
  literal: "true false nil iota",
}).flatMap(([kind, words]) => words.split(" ").map(word => [word, kind])));

const goTokenPattern = /(\/\/[^\n]*|\/\*[^]*?\*\/)|(`[^`]*`|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(\d(?:[eEpP][+-]|[\w.])*)|[\p{L}_][\p{L}\p{N}_]*/gu;

// tokenizeGo returns each line of text as a list of [text, kind] tokens.
function tokenizeGo(text) {
  const source = text.replaceAll("\r\n", "\n");
  const lines = [[]];
  const appendToken = (token, kind) => token.split("\n").forEach((part, i) => {
    if (i > 0) lines.push([]);
    if (part) lines.at(-1).push([part, kind]);
  });
  let offset = 0;
  for (const match of source.matchAll(goTokenPattern)) {
    const [token, comment, string, number] = match;
    const end = match.index + token.length;
    const kind = comment ? "comment" : string ? "string" : number ? "literal" : wordKinds.get(token) ?? (source[end] === "(" && "call");
    if (!kind) continue;
    appendToken(source.slice(offset, match.index), "");
    appendToken(token, kind);
    offset = end;
  }
  appendToken(source.slice(offset), "");
  return lines;
}

const joinTokens = tokens => tokens.map(([text]) => text).join("");

// renderTokens returns the nodes of one line, and marks the columns from range.start up to range.end.
function renderTokens(tokens, range = { start: 0, end: 0 }) {
  const nodes = [];
  let offset = 0;
  for (const [text, kind] of tokens) {
    const [start, end] = [range.start, range.end].map(column => Math.max(column - offset, 0));
    for (const [part, classes] of [[text.slice(0, start), kind], [text.slice(start, end), `${kind} marked`], [text.slice(end), kind]]) {
      if (part) nodes.push(classes ? createElement("span", { class: classes }, part) : part);
    }
    offset += text.length;
  }
  return nodes;
}

// getMarkedRange returns the columns of line that lie in a location, without the indentation.
function getMarkedRange(line, tokens, { start, end }) {
  if (line < start.line || line > end.line) return undefined;
  const first = line === start.line ? start.column - 1 : /^\s*/.exec(tokens[0]?.[0] ?? "")[0].length;
  return { start: first, end: Math.max(first, line === end.line ? end.column - 1 : Infinity) };
}
